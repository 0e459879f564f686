#include "sim/float8.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "sim/chip.h"

namespace wk::sim {
namespace {

constexpr unsigned kSign = 0x80;
constexpr unsigned kNan = 0x7f;
constexpr unsigned kBf8Infinity = 0x7c;

int fraction_bits(Float8 format) { return format.is_bf8 ? 2 : 3; }
int least_exponent(Float8 format) { return (format.is_bf8 ? -14 : -6) - (format.is_fnuz ? 1 : 0); }
// The first magnitude that is no finite number.
unsigned overflow(Float8 format) {
  return format.is_fnuz ? kSign : format.is_bf8 ? kBf8Infinity : kNan;
}

}  // namespace

bool Float8::has_unsigned_zero(const Target& target) { return chip_of(target) == Chip::gfx942; }

double Float8::decode(uint8_t bits) const {
  const unsigned magnitude = bits & ~kSign;
  double number = std::numeric_limits<double>::quiet_NaN();
  if (magnitude < overflow(*this) && (!is_fnuz || bits != kSign)) {
    const int width = fraction_bits(*this);
    const unsigned scale = std::max(magnitude >> width, 1U) - 1;
    number = std::ldexp(magnitude - (scale << width),
                        static_cast<int>(scale) + least_exponent(*this) - width);
  } else if (is_bf8 && magnitude == kBf8Infinity) {
    number = std::numeric_limits<double>::infinity();
  }
  return (bits & kSign) != 0 ? -number : number;
}

uint8_t Float8::encode(double number) const {
  const unsigned sign = std::signbit(number) ? kSign : 0;
  if (std::isnan(number)) return is_fnuz ? kSign : sign | kNan;
  constexpr double kBeyondAll = 0x1p20;
  const double size = std::min(std::abs(number), kBeyondAll);
  const int width = fraction_bits(*this);
  const int exponent = std::max(std::ilogb(size), least_exponent(*this));
  // The significand's leading bit, and any carry from rounding, add to the exponent field.
  const auto significand = static_cast<unsigned>(roundeven(std::ldexp(size, width - exponent)));
  const unsigned magnitude =
      std::min(((exponent - least_exponent(*this)) << width) + significand, overflow(*this));
  return is_fnuz && magnitude == 0 ? 0 : sign | magnitude;
}

}  // namespace wk::sim
