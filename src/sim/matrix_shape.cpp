#include "sim/matrix_shape.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace wk::sim {
namespace {

using Element = MatrixShape::Element;

struct ElementInfo {
  std::string_view name;
  unsigned bits;
};

// In the order of Element.
constexpr auto kElements = std::to_array<ElementInfo>({{"f64", 64},
                                                       {"f32", 32},
                                                       {"xf32", 32},
                                                       {"i32", 32},
                                                       {"f16", 16},
                                                       {"bf16", 16},
                                                       {"fp8", 8},
                                                       {"bf8", 8},
                                                       {"i8", 8},
                                                       {"iu8", 8},
                                                       {"iu4", 4}});

// Each of these takes its word from the start of `rest`, and an underscore after it.
bool take(std::string_view& rest, std::string_view word) {
  if (!rest.starts_with(word)) return false;
  rest.remove_prefix(word.size() + (rest.substr(word.size()).starts_with('_') ? 1 : 0));
  return true;
}

bool take_element(std::string_view& rest, Element& element) {
  const auto* found = std::ranges::find_if(
      kElements, [&](const ElementInfo& each) { return take(rest, each.name); });
  if (found != kElements.end()) element = static_cast<Element>(found - kElements.begin());
  return found != kElements.end();
}

bool take_number(std::string_view& rest, std::string_view suffix, uint8_t& number) {
  const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), number);
  rest.remove_prefix(end - rest.data());
  return error == std::errc() && take(rest, suffix);
}

}  // namespace

unsigned MatrixShape::bits(Element element) { return kElements[static_cast<size_t>(element)].bits; }

MatrixShape MatrixShape::named(std::string_view opcode) {
  MatrixShape shape;
  const bool is_mfma = take(opcode, "v_mfma");
  if (!(is_mfma || take(opcode, "v_wmma")) || !take_element(opcode, shape.sums) ||
      !take_number(opcode, "x", shape.m) || !take_number(opcode, "x", shape.m) ||
      !take_number(opcode, "", shape.k)) {
    return {};
  }
  take_number(opcode, "b", shape.blocks);
  if (!take_element(opcode, shape.a)) return {};
  if (!take_element(opcode, shape.b)) shape.b = shape.a;
  // The oldest names leave the blocks out. Each lane then holds two values of a row.
  if (is_mfma && shape.a == Element::bf16 && shape.k == 2) shape.blocks = 64 / shape.m;
  return shape;
}

}  // namespace wk::sim
