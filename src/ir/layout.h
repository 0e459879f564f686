// A module's aggregate types, and where its data layout puts things in memory.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "ir/type.h"
#include "support/error.h"

namespace wk::ir {

class Layout {
 public:
  static constexpr unsigned kMaxNesting = 256;
  static constexpr uint64_t kMaxTypeBytes = uint64_t{1} << 48;

  Layout();  // With AMDGPU's data layout.
  Layout(Layout&&) noexcept;
  Layout& operator=(Layout&&) noexcept;
  ~Layout();

  // Takes LLVM's data layout string. It comes before the first aggregate.
  void set_data_layout(std::string_view text, Location location);
  const std::string& data_layout() const;

  // Equal shapes give equal types. Beyond the limits above they fail, with no location. Any thread
  // may ask, so the order of aggregates must not reach the output.
  Type array(Type element, uint64_t length);
  Type structure(std::span<const Type> members, bool packed = false);

  // For aggregates and vectors alike.
  uint64_t member_count(Type type) const;
  Type member(Type type, uint64_t index) const;
  uint64_t member_offset(Type type, uint64_t index) const;
  bool is_packed(Type structure) const;

  // Calls `visit(type, byte offset)` for each scalar or vector inside `type`.
  template <class Visitor>
  void for_each_leaf(Type type, uint64_t offset, const Visitor& visit) const {
    if (!type.is_aggregate()) {
      if (!type.is_void()) visit(type, offset);
      return;
    }
    for (uint64_t i = 0, end = alloc_size(type) == 0 ? 0 : member_count(type); i < end; ++i) {
      for_each_leaf(member(type, i), offset + member_offset(type, i), visit);
    }
  }

  unsigned pointer_bits(AddressSpace space) const;
  unsigned index_bits(AddressSpace space) const;
  AddressSpace stack_space() const;
  bool is_integral(AddressSpace space) const;  // Whether a pointer is just its bits.
  // Of a scalar, or of a vector's element.
  unsigned scalar_bits(Type type) const {
    return type.is_pointer() ? pointer_bits(type.address_space()) : type.width();
  }
  uint64_t store_size(Type type) const;  // The bytes that a store writes.
  uint64_t alloc_size(Type type) const;  // The distance between array elements.
  uint64_t alignment(Type type) const;

  std::string name_of(Type type) const;  // As LLVM spells it; cut short if it is very long.

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace wk::ir
