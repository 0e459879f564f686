#include "sim/memory_operation.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <optional>
#include <utility>

#include "sim/float_math.h"
#include "support/bits.h"
#include "support/small_floats.h"

namespace wk::sim {
namespace {

using Update = MemoryOperation::Update;

// The first that a name contains decides.
constexpr auto kUpdates = std::to_array<std::pair<std::string_view, Update>>({
    {"_cond_sub_", Update::subtract_if_enough},
    {"_sub_clamp_", Update::subtract_clamped},
    {"_csub_", Update::subtract_clamped},
    {"_rsub_", Update::reverse_subtract},
    {"_sub_", Update::subtract},
    {"_add_", Update::add},
    {"_min_", Update::minimum},
    {"_max_", Update::maximum},
    {"_and_", Update::bit_and},
    {"_or_", Update::bit_or},
    {"_xor_", Update::bit_xor},
    {"_mskor_", Update::mask_or},
    {"_inc_", Update::increment},
    {"_dec_", Update::decrement},
    {"_wrap_", Update::wrap},
    {"_swap_", Update::swap},
    {"_storexchg_", Update::swap},
    {"_cmpswap_", Update::swap_if_second_equal},
    {"_cmpstore_", Update::swap_if_second_equal},
    {"_cmpst_", Update::swap_if_first_equal},
});

// The letters and the width of a word such as "_u8" or "_bf16".
std::optional<std::pair<std::string_view, unsigned>> data_type(std::string_view opcode) {
  for (const std::string_view letters : {"_b", "_u", "_i", "_f", "_bf"}) {
    const size_t start = opcode.rfind(letters);
    if (start == std::string_view::npos) continue;
    unsigned bits = 0;
    std::from_chars(opcode.data() + start + letters.size(), opcode.data() + opcode.size(), bits);
    if (bits != 0) return std::pair(letters.substr(1), bits);
  }
  return std::nullopt;
}

template <class Float, class Bits>
Bits update_float(Update update, Bits old_bits, Bits first_bits, Bits second_bits) {
  const auto old = std::bit_cast<Float>(old_bits);
  const auto first = std::bit_cast<Float>(first_bits);
  switch (update) {
    case Update::add: return std::bit_cast<Bits>(old + first);
    case Update::minimum: return std::bit_cast<Bits>(min_number(old, first));
    case Update::maximum: return std::bit_cast<Bits>(max_number(old, first));
    case Update::swap_if_first_equal: return old == first ? second_bits : old_bits;
    default: return old == std::bit_cast<Float>(second_bits) ? first_bits : old_bits;
  }
}

uint32_t add_pairs(uint32_t left, uint32_t right, float (*widen)(uint16_t),
                   uint16_t (*narrow)(double)) {
  const auto sum = [&](unsigned shift) -> uint32_t {
    return narrow(double{widen(left >> shift)} + widen(right >> shift));
  };
  return sum(0) | sum(16) << 16;
}

}  // namespace

MemoryOperation MemoryOperation::named(std::string_view opcode) {
  const auto has = [&](std::string_view part) {
    return opcode.find(part) != std::string_view::npos;
  };
  const auto type = data_type(opcode);
  if (!type || has("_tr_") || has("_ordered_")) return {};
  const auto [letters, bits] = *type;

  MemoryOperation operation{.bytes = static_cast<uint8_t>(bits / 8)};
  if (letters == "i") operation.element = Element::signed_integer;
  if (letters == "f") operation.element = Element::floating;
  if (has("_pk_")) {
    operation.element = letters == "f" ? Element::two_f16 : Element::two_bf16;
    operation.bytes = 4;
  }
  if (has("_d16")) operation.part = has("_d16_hi") ? Part::high_half : Part::low_half;

  const auto* update = std::ranges::find_if(kUpdates, [&](auto row) { return has(row.first); });
  if (update != kUpdates.end()) {
    operation.kind = Kind::atomic;
    operation.update = update->second;
  } else if (has("_load_") || has("_store_")) {
    operation.kind = has("_load_") ? Kind::load : Kind::store;
  }
  return operation;
}

uint64_t MemoryOperation::updated(uint64_t old, uint64_t first, uint64_t second) const {
  if (element == Element::two_f16) return add_pairs(old, first, half_to_float, to_half);
  if (element == Element::two_bf16) return add_pairs(old, first, bfloat_to_float, to_bfloat);
  if (element == Element::floating) {
    return bytes == 4 ? update_float<float, uint32_t>(update, old, first, second)
                      : update_float<double, uint64_t>(update, old, first, second);
  }
  const bool is_less = element == Element::signed_integer
                           ? sign_extend(old, 8 * bytes) < sign_extend(first, 8 * bytes)
                           : old < first;
  switch (update) {
    case Update::add: return old + first;
    case Update::subtract: return old - first;
    case Update::reverse_subtract: return first - old;
    case Update::subtract_clamped: return is_less ? 0 : old - first;
    case Update::subtract_if_enough: return is_less ? old : old - first;
    case Update::minimum: return is_less ? old : first;
    case Update::maximum: return is_less ? first : old;
    case Update::bit_and: return old & first;
    case Update::bit_or: return old | first;
    case Update::bit_xor: return old ^ first;
    case Update::mask_or: return (old & ~first) | second;
    case Update::increment: return is_less ? old + 1 : 0;
    case Update::decrement: return old == 0 || old > first ? first : old - 1;
    case Update::wrap: return is_less ? old + second : old - first;
    case Update::swap: return first;
    case Update::swap_if_second_equal: return old == second ? first : old;
    case Update::swap_if_first_equal: return old == first ? second : old;
  }
  return old;
}

}  // namespace wk::sim
