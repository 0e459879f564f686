// Integer helpers for bit fields, sizes and flag sets.
#pragma once

#include <cstdint>
#include <type_traits>

namespace wk {

constexpr uint64_t low_bits(unsigned count) {
  return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1;
}

// `width` is 1 to 64.
constexpr int64_t sign_extend(uint64_t bits, unsigned width) {
  return static_cast<int64_t>(bits << (64 - width)) >> (64 - width);
}

constexpr bool fits_signed(int64_t number, unsigned width) {
  return sign_extend(number, width) == number;
}

template <class T>
constexpr T divide_up(T number, std::type_identity_t<T> divisor) {
  return (number + divisor - 1) / divisor;
}

template <class T>
constexpr T align_up(T number, std::type_identity_t<T> alignment) {
  return divide_up(number, alignment) * alignment;
}

// A set of the members of an enumeration, which are numbered from zero.
template <class Enum, class Bits = uint32_t>
class EnumSet {
 public:
  constexpr EnumSet() = default;
  template <class... Rest>
  constexpr EnumSet(Enum first, Rest... rest)  // NOLINT(google-explicit-constructor)
      : bits_((bit(first) | ... | bit(rest))) {}

  static constexpr EnumSet from_bits(Bits bits) {
    EnumSet set;
    set.bits_ = bits;
    return set;
  }

  constexpr Bits bits() const { return bits_; }
  constexpr bool empty() const { return bits_ == 0; }
  constexpr bool has(Enum member) const { return (bits_ & bit(member)) != 0; }
  constexpr bool has_any(EnumSet other) const { return (bits_ & other.bits_) != 0; }
  constexpr bool has_all(EnumSet other) const { return (bits_ & other.bits_) == other.bits_; }
  constexpr void set(Enum member, bool present = true) {
    *this = present ? *this | member : *this - member;
  }

  constexpr EnumSet operator|(EnumSet other) const { return from_bits(bits_ | other.bits_); }
  constexpr EnumSet operator&(EnumSet other) const { return from_bits(bits_ & other.bits_); }
  constexpr EnumSet operator-(EnumSet other) const { return from_bits(bits_ & ~other.bits_); }
  constexpr EnumSet& operator|=(EnumSet other) { return *this = *this | other; }
  constexpr bool operator==(const EnumSet&) const = default;

 private:
  static constexpr Bits bit(Enum member) { return Bits{1} << static_cast<unsigned>(member); }

  Bits bits_ = 0;
};

}  // namespace wk
