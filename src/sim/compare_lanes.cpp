// Comparisons and class tests. Their opcodes spell out the condition and the type.
#include <algorithm>
#include <array>

#include "sim/lanewise.h"

namespace wk::sim {
namespace {

// In the order of the sets of relations that they stand for.
constexpr std::array<std::string_view, 16> kConditions{"f",   "lt",  "eq",  "le",  "gt",  "lg",
                                                       "ge",  "o",   "u",   "nge", "nlg", "ngt",
                                                       "nle", "neq", "nlt", "t"};

// "lt" of "v_cmpx_lt_f32"
std::string_view condition_of(std::string_view opcode) {
  opcode = opcode.substr(0, opcode.rfind('_'));
  return opcode.substr(opcode.rfind('_') + 1);
}

template <class T>
constexpr LaneOperation compare() {
  return lanewise<bool, T, T, Setting>(
      [](auto a, auto b, u32 relations) { return (relation(a, b) & relations) != 0; });
}

// The second source has a bit for each class: signalling and quiet NaN, then -∞ up to +∞.
template <class Bits, unsigned kFractionBits>
constexpr LaneOperation test_class() {
  using Classes = std::conditional_t<sizeof(Bits) == 2, u16, u32>;
  return lanewise<bool, Bits, Classes>([](auto bits, u32 classes) {
    constexpr Bits kSign = Bits{1} << (8 * sizeof(Bits) - 1);
    constexpr Bits kLeastNormal = Bits{1} << kFractionBits;
    constexpr Bits kInfinity = kSign - kLeastNormal;
    const Bits magnitude = bits & ~kSign;
    const unsigned rank = (magnitude != 0) + (magnitude >= kLeastNormal) + (magnitude == kInfinity);
    unsigned index = (bits & kSign) != 0 ? 5 - rank : 6 + rank;
    if (magnitude > kInfinity) index = magnitude >> (kFractionBits - 1) & 1;
    return (classes >> index & 1) != 0;
  });
}

}  // namespace

uint32_t relations_of(std::string_view opcode) {
  const std::string_view condition = condition_of(opcode);
  if (condition == "ne") return kLess | kGreater;
  return std::ranges::find(kConditions, condition) - kConditions.begin();
}

LaneOperation compare_operation(std::string_view opcode) {
  if (!opcode.substr(1).starts_with("_cmp")) return {};
  const std::string_view type = opcode.substr(opcode.rfind('_') + 1);
  const bool is_class = condition_of(opcode) == "class";
  if (type == "f16") return is_class ? test_class<u16, 10>() : compare<f16>();
  if (type == "f32") return is_class ? test_class<u32, 23>() : compare<f32>();
  if (type == "f64") return is_class ? test_class<u64, 52>() : compare<f64>();
  if (type == "i16") return compare<i16>();
  if (type == "u16") return compare<u16>();
  if (type == "i32") return compare<i32>();
  if (type == "u32") return compare<u32>();
  return type == "i64" ? compare<i64>() : compare<u64>();
}

}  // namespace wk::sim
