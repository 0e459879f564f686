// What a memory instruction does at each address, whichever memory that is in.
#pragma once

#include <cstdint>
#include <string_view>

namespace wk::sim {

struct MemoryOperation {
  enum class Kind : uint8_t { none, load, store, atomic };
  enum class Element : uint8_t { unsigned_integer, signed_integer, floating, two_f16, two_bf16 };
  enum class Part : uint8_t { whole, low_half, high_half };  // Of the data register.
  enum class Update : uint8_t {
    add,
    subtract,
    reverse_subtract,
    subtract_clamped,
    subtract_if_enough,
    minimum,
    maximum,
    bit_and,
    bit_or,
    bit_xor,
    mask_or,
    increment,
    decrement,
    wrap,
    swap,
    swap_if_second_equal,
    swap_if_first_equal,
  };

  // Opcode names are regular enough to say it all. The kind is `none` for one that we lack.
  static MemoryOperation named(std::string_view opcode);

  bool is_float_atomic() const { return kind == Kind::atomic && element >= Element::floating; }
  // What an atomic stores.
  uint64_t updated(uint64_t old, uint64_t first, uint64_t second) const;

  Kind kind = Kind::none;
  Element element = Element::unsigned_integer;
  Part part = Part::whole;
  Update update = Update::swap;
  uint8_t bytes = 0;
};

}  // namespace wk::sim
