// LLVM's data layout string, parsed: the sizes and alignments of scalars and vectors.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ir/type.h"
#include "support/error.h"

namespace wk::ir {

class DataLayout {
 public:
  struct Pointer {
    uint16_t bits = 0;  // 0 if the string does not list the address space.
    uint16_t index_bits = 0;
    uint16_t alignment = 0;
    bool is_integral = true;
  };

  DataLayout(std::string_view text, Location location);

  const std::string& text() const { return text_; }
  const Pointer& pointer(AddressSpace space) const {
    const auto index = static_cast<size_t>(space);
    return pointers_[index < pointers_.size() ? index : 0];
  }
  AddressSpace stack_space() const { return stack_space_; }
  unsigned structure_alignment() const { return structure_alignment_; }
  // Of a scalar or a vector.
  uint64_t bits(Type type) const;
  uint64_t alignment(Type type) const;

 private:
  struct Rule {
    uint32_t bits;
    uint32_t alignment;
  };

  bool apply(std::string_view item, std::vector<uint16_t>& fields);  // Which it overwrites.
  Pointer& listed_pointer(unsigned space);

  std::string text_;
  std::vector<Pointer> pointers_{{64, 64, 8}};                             // By address space.
  std::vector<Rule> integers_{{1, 1}, {8, 1}, {16, 2}, {32, 4}, {64, 4}};  // Each sorted by size.
  std::vector<Rule> floats_;
  std::vector<Rule> vectors_;
  AddressSpace stack_space_ = AddressSpace::flat;
  unsigned structure_alignment_ = 1;
};

}  // namespace wk::ir
