#include "amdgpu/isa/constants.h"

#include <array>

namespace wk::isa {
namespace {

using enum OperandType;

// The bits of 0.5, 1, 2, 4 and 1/(2π) in one floating-point format.
struct FloatConstants {
  unsigned width;
  std::array<uint64_t, 5> magnitudes;

  constexpr uint64_t bits(unsigned code) const {
    const unsigned index = code - kInlineHalf;
    return magnitudes[index / 2] | uint64_t{index % 2} << (width - 1);
  }
};

constexpr FloatConstants kHalves{16, {0x3800, 0x3c00, 0x4000, 0x4400, 0x3118}};
constexpr FloatConstants kBfloats{16, {0x3f00, 0x3f80, 0x4000, 0x4080, 0x3e22}};
constexpr FloatConstants kSingles{32, {0x3f000000, 0x3f800000, 0x40000000, 0x40800000, 0x3e22f983}};
constexpr FloatConstants kDoubles{64,
                                  {0x3fe0000000000000, 0x3ff0000000000000, 0x4000000000000000,
                                   0x4010000000000000, 0x3fc45f306dc9c882}};

// Packed floats get the constant in their low half only, and 16-bit integers get an f32.
const FloatConstants& floats_for(OperandType type) {
  switch (type) {
    case f16:
    case v2f16: return kHalves;
    case bf16:
    case v2bf16: return kBfloats;
    case b64:
    case f64:
    case lane_mask: return kDoubles;
    default: return kSingles;
  }
}

unsigned width_of(OperandType type) {
  if (is_16_bit(type)) return 16;
  return type == b64 || type == f64 || type == lane_mask ? 64 : 32;
}

}  // namespace

std::optional<Operand> inline_constant(uint64_t bits, OperandType type, const Target& target) {
  if (type == v2f32 && bits > UINT32_MAX) return std::nullopt;
  const bool is_mask = type == lane_mask;
  const unsigned width = is_mask ? target.wave_size() : width_of(type);
  const unsigned dwords = divide_up(width, 32);
  const int64_t number = sign_extend(bits, width);
  if (number >= -16 && number <= 64) return inline_integer(static_cast<int>(number), dwords);
  if (is_mask) return std::nullopt;

  const FloatConstants& floats = floats_for(type);
  const unsigned end = kInlineInverseTwoPi + (target.has(Feature::inverse_two_pi) ? 1 : 0);
  for (unsigned code = kInlineHalf; code < end; ++code) {
    if (floats.bits(code) == (bits & low_bits(width))) {
      return Operand::make(Operand::Kind::inline_constant, code, dwords);
    }
  }
  return std::nullopt;
}

uint64_t constant_bits(Operand operand, OperandType type) {
  const uint64_t value = operand.value;
  const uint64_t mask = low_bits(width_of(type));
  if (operand.kind != Operand::Kind::inline_constant)
    return type == f64 ? value << 32 : value & mask;
  if (value >= kInlineHalf) return floats_for(type).bits(value) & mask;
  return (value < kInlineMinusOne ? value - kInlineZero : kInlineMinusOne - 1 - value) & mask;
}

}  // namespace wk::isa
