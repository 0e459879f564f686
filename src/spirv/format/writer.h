// Assembles a module from instructions that are added in any order of their sections.
#pragma once

#include <array>
#include <initializer_list>
#include <span>
#include <string_view>
#include <vector>

#include "spirv/format/binary.h"

namespace wk::spirv {

// A parameter type that takes a braced list or any contiguous container.
struct Words : std::span<const uint32_t> {
  using span::span;
  // NOLINTBEGIN(google-explicit-constructor)
  Words(std::initializer_list<uint32_t> words) : span(words.begin(), words.size()) {}
  Words(span words) : span(words) {}
  // NOLINTEND(google-explicit-constructor)
};

// In the order of a module. The last two hold the function that is being written.
enum class Section : uint8_t {
  capabilities,
  extensions,
  imports,
  memory_model,
  entry_points,
  execution_modes,
  strings,
  names,
  processes,
  annotations,
  globals,
  functions,
  variables,
  code,
};

// Where an instruction outside of functions belongs; `functions` for any other.
Section section_of(spv::Op opcode);

void append_string(std::vector<uint32_t>& words, std::string_view text);

class Writer {
 public:
  Writer() = default;
  // Continues a module. `keeps` says which of its instructions stay.
  Writer(const Binary& binary, bool (*keeps)(const Instruction&));

  Id new_id() { return bound_++; }
  // Once this is called, the binary remembers where each instruction came from.
  void set_origin(Location origin) { origin_ = origin; }

  // `head` is the type and the result, where the instruction has them.
  void add(Section section, spv::Op opcode, Words head, Words operands = {});
  void add_named(spv::Op opcode, Words before, std::string_view text, Words after = {});
  void require(spv::Capability capability);
  void decorate(Id target, spv::Decoration decoration, Words parameters = {});
  Id glsl_set();

  // Equal types are one id, and so are equal constants. `type` is zero for a type.
  Id intern(spv::Op opcode, Id type, Words operands);
  Id declare(spv::Op opcode, Id type, Words operands);  // A new id, whatever exists.
  Id type(spv::Op opcode, Words operands = {}) { return intern(opcode, 0, operands); }
  Id integer_type(uint32_t width) { return type(spv::OpTypeInt, {width, 0}); }
  Id pointer_type(spv::StorageClass storage, Id pointee) {
    return type(spv::OpTypePointer, {storage, pointee});
  }
  Id u32(uint32_t number) { return intern(spv::OpConstant, integer_type(32), {number}); }

  // These write one function at a time. The first label follows the parameters.
  void begin_function(Id id, Id result, Words parameter_types, Words parameters,
                      uint32_t control = spv::FunctionControlMaskNone);
  Id variable(Id pointee);
  Id value(spv::Op opcode, Id type, Words operands);
  Id glsl(uint32_t number, Id type, Words operands);
  void statement(spv::Op opcode, Words operands = {}) { add(Section::code, opcode, operands); }
  void label(Id id) { statement(spv::OpLabel, {id}); }
  Id entry_label() const { return entry_label_; }
  void end_function();

  std::vector<uint32_t> words(uint32_t version) const;
  Binary finish(uint32_t version) const;

 private:
  struct Stream {
    std::vector<uint32_t> words;
    std::vector<Location> origins;
  };
  struct Interned {
    uint32_t offset = 0;  // Of its first word among the globals.
    Id id = 0;
  };

  Stream& stream(Section section) { return streams_[static_cast<size_t>(section)]; }
  Interned& slot_for(spv::Op opcode, Id type, Words operands);
  void grow_table();

  std::array<Stream, static_cast<size_t>(Section::code) + 1> streams_;
  std::vector<Interned> interned_ = std::vector<Interned>(256);  // Open addressing.
  size_t interned_count_ = 0;
  Id bound_ = 1;
  Id glsl_set_ = 0;
  Id entry_label_ = 0;
  Location origin_;
};

}  // namespace wk::spirv
