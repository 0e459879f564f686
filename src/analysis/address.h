// Splits addresses into a base, scaled indices and a constant, to tell how far apart two are.
//
// An index is taken apart only where no step can wrap, as its flags or its low bits show. Each
// pointer is split once, and every search has a fixed depth.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "ir/body.h"
#include "ir/layout.h"

namespace wk::analysis {

// The ways to widen an index that give its value in an address. Both do if it is not negative,
// and there are none if it is wide enough already.
enum class Extension : uint8_t { sign, zero };
using Extensions = EnumSet<Extension, uint8_t>;

// extend(value + addend) * scale
struct IndexTerm {
  ir::Value value;
  Extensions extensions;
  uint64_t scale = 0;
  uint64_t addend = 0;    // A constant that stays inside, because adding it may wrap.
  uint64_t headroom = 0;  // This much is known to add to the value without wrapping.
};

struct Address {
  ir::Value base;                    // None for a number, such as null.
  unsigned bits = 64;                // Distances wrap at this width.
  std::span<const IndexTerm> terms;  // Sorted by value.
  uint64_t offset = 0;
  uint64_t shape = 0;  // A hash, which is equal wherever distance() has an answer.
};

class Addresses {
 public:
  Addresses(const ir::Layout& layout, const ir::Body& body) : layout_(layout), body_(body) {}

  Address of(ir::Value pointer) { return split(pointer, 0); }
  // `to` minus `from`, in bytes. It holds where both addresses are accessed.
  std::optional<int64_t> distance(const Address& from, const Address& to) {
    return distance(from, to, 0);
  }

 private:
  Address split(ir::Value pointer, unsigned depth);
  Address split_anew(ir::Value pointer, unsigned depth);
  Address whole(ir::Value pointer) const;
  std::optional<Address> add_index(Address address, ir::Value ptr_add);
  std::optional<int64_t> distance(const Address& from, const Address& to, unsigned depth);
  std::optional<int64_t> distance_between_choices(ir::Value from, ir::Value to, unsigned depth);

  const ir::Layout& layout_;
  const ir::Body& body_;
  Table<ir::Value, uint32_t> known_;  // Positions in `addresses_`, plus one.
  std::vector<Address> addresses_;
  Arena terms_;
};

}  // namespace wk::analysis
