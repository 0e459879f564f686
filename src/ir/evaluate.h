// What each pure operation computes, on values of any type.
//
// A value is held in 64-bit words. A scalar is zero-extended, with its lowest word first; a vector
// is its lanes, each in words of its own; an aggregate is its bytes in memory.
#pragma once

#include <cstdint>
#include <span>

#include "ir/body.h"
#include "ir/layout.h"

namespace wk::ir {

using Words = std::span<uint64_t>;
using ConstWords = std::span<const uint64_t>;

uint64_t word_count(const Layout& layout, Type type);

// `bytes` has the type's store size.
void load_words(const Layout& layout, Type type, const uint8_t* bytes, Words value);
void store_words(const Layout& layout, Type type, ConstWords value, uint8_t* bytes);

struct FloatMode {
  bool flushes_f32 = false;
  bool flushes_f16_f64 = false;
};

// False if the result depends on more than the operands, as an address or a work-item's id does.
// What is undefined comes out as zero.
bool evaluate(const Layout& layout, const Body& body, Value value,
              std::span<const ConstWords> operands, FloatMode mode, Words result);

}  // namespace wk::ir
