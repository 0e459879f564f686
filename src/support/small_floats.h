// The 16-bit float formats, as bit patterns. Narrowing rounds once, to nearest even; a float
// converts to double exactly, so one function serves both.
#pragma once

#include <bit>
#include <cstdint>

namespace wk {

// A signalling NaN comes out quiet, as it does from a conversion instruction.
float half_to_float(uint16_t bits);
uint16_t to_half(double number);
uint16_t to_half_toward_zero(double number);

inline float bfloat_to_float(uint16_t bits) { return std::bit_cast<float>(uint32_t{bits} << 16); }
uint16_t to_bfloat(double number);

}  // namespace wk
