// A SPIR-V module as its words, with an index of its instructions, ids and decorations.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "spirv/format/grammar.h"
#include "support/error.h"

namespace wk::spirv {

// Whatever a garbled module says, reading through this stays inside the instruction.
struct Instruction {
  spv::Op opcode = spv::OpNop;
  Id type = 0;
  Id result = 0;
  Location location;
  std::span<const uint32_t> operands;  // Those after the type and the result.

  uint32_t operator[](size_t index) const { return index < operands.size() ? operands[index] : 0; }
  size_t size() const { return operands.size(); }
  std::span<const uint32_t> from(size_t index) const {
    return operands.subspan(std::min(index, size()));
  }
  uint64_t wide(size_t index) const { return (*this)[index] | uint64_t{(*this)[index + 1]} << 32; }
  std::string_view string(size_t index) const;
  std::string_view name() const { return find_instruction(opcode)->name; }
};

// SPV_KHR_bfloat16 is newer than the grammar. It puts the encoding 0 after a float's width.
inline bool is_bfloat(const Instruction& type) {
  return type.opcode == spv::OpTypeFloat && type.size() == 2 && type[0] == 16 && type[1] == 0;
}

constexpr size_t word_count(std::string_view string) { return string.size() / 4 + 1; }

class Binary {
 public:
  static constexpr size_t kHeaderWords = 5;
  static constexpr Id kMaxBound = 4'194'304;  // One of the specification's universal limits.
  static constexpr uint32_t kNoMember = ~uint32_t{0};

  // Checks the header, the instructions' lengths and opcodes, and that no id is defined twice. An
  // instruction's location is its place in the bytes, unless `origins` lists where each came from.
  explicit Binary(std::vector<uint32_t> words, std::span<const Location> origins = {});
  explicit Binary(std::string_view bytes);
  Binary(Binary&&) = default;
  Binary& operator=(Binary&&) = default;

  std::span<const uint32_t> words() const { return words_; }
  std::string_view bytes() const;
  uint32_t version() const { return words_[1]; }
  Id bound() const { return words_[3]; }
  std::span<const Instruction> instructions() const { return std::span(instructions_).subspan(1); }

  // An OpNop if nothing defines the id.
  const Instruction& operator[](Id id) const {
    return instructions_[id < definitions_.size() ? definitions_[id] : 0];
  }
  const Instruction& type_of(Id value) const { return (*this)[(*this)[value].type]; }
  // The components' type if `type` is a vector, else `type` itself.
  const Instruction& scalar_of(Id type) const;
  uint32_t lanes_of(Id type) const;

  // Its first parameter, or zero if it has none.
  std::optional<uint32_t> decoration(Id target, spv::Decoration kind,
                                     uint32_t member = kNoMember) const;
  // The bits of a scalar constant, or of a specialization constant's default.
  std::optional<uint64_t> constant(Id id) const;
  // Changes that default.
  void set_constant(Id id, uint64_t bits);

 private:
  struct Decoration {
    Id target;
    uint32_t member;
    uint32_t kind;
    uint32_t parameter;

    auto operator<=>(const Decoration&) const = default;
  };

  void check_header() const;
  void add_instruction(std::span<const uint32_t> words, Location location);

  std::vector<uint32_t> words_;
  std::vector<Instruction> instructions_{1};
  std::vector<uint32_t> definitions_;
  std::vector<Decoration> decorations_;  // Sorted.
  std::vector<bool> is_decorated_;
};

}  // namespace wk::spirv
