// How LLVM writes a module's types, names, constants and signatures.
#pragma once

#include <tsl/robin_map.h>

#include <string>

#include "ir/module.h"
#include "llvm/text.h"

namespace wk::llvm {

std::string quoted(std::string_view text);
std::string spell_name(char sigil, std::string_view name);
// These come with a space before each word, or are empty.
void write_flags(Text& out, ir::Op op, ir::Flags flags);
std::string spell_convention(ir::CallingConvention convention);
std::string spell_address_space(AddressSpace space);
std::string spell_float(ir::Type type, uint64_t bits);

// Whether LLVM 22 still has this operation as a constant expression.
bool is_constant_operation(ir::Op op);

class Speller {
 public:
  explicit Speller(const ir::Module& module)
      : module_(module), layout_(module.layout), globals_(module.globals.size()) {}

  const ir::Module& module() const { return module_; }
  // These two last as long as the speller.
  std::string_view type(ir::Type type) {
    const auto known = types_.find(type.raw());
    return known != types_.end() ? known->second : add_type(type);
  }
  std::string_view global(ir::GlobalId id);
  // Counts in the order of asking.
  size_t number_of(ir::Type aggregate) {
    return numbers_.try_emplace(aggregate.raw(), numbers_.size()).first->second;
  }
  // What the names that type() has given out stand for.
  std::string_view type_definitions() const { return definitions_.view(); }

  void constant(Text& out, const ir::Body& body, ir::Value value);
  void attributes(Text& out, const ir::Parameter& parameter);

  // An operation's words after its flags. `operand(i)` writes one with its type.
  template <class WriteOperand>
  void operation_operands(Text& out, const ir::Body& body, ir::Value value,
                          const WriteOperand& operand) {
    using enum ir::Op;
    const ir::Op op = body.op(value);
    const uint64_t imm = body.imm(value);
    if (op == ptr_add) imm == 1 ? out << "i8, " : out << '[' << imm << " x i8], ";
    for (size_t i = 0; i < body.operands(value).size(); ++i) {
      out.comma(i);
      operand(i);
    }
    if (op >= trunc && op <= addrspacecast) out << " to " << type(body.type(value));
    if (op == extractvalue || op == insertvalue) out << ", " << imm;
  }

 private:
  // The low bits of a vector type are those of its element, and the table would use only those.
  struct TypeHash {
    size_t operator()(uint32_t bits) const { return bits * 0x9e3779b97f4a7c15 >> 32; }
  };

  std::string_view kept(std::string_view text);
  std::string_view add_type(ir::Type type);
  template <class WriteMember>
  void composite(Text& out, ir::Type type, const WriteMember& member) const;
  void scalar(Text& out, ir::Type type, uint64_t bits);
  void from_bytes(Text& out, ir::Type type, std::span<const uint8_t> bytes);

  const ir::Module& module_;
  const ir::Layout& layout_;
  tsl::robin_map<uint32_t, std::string_view, TypeHash> types_;
  tsl::robin_map<uint32_t, size_t, TypeHash> numbers_;
  Table<ir::GlobalId, std::string_view> globals_;
  Arena names_;
  Text definitions_;
  unsigned structure_count_ = 0;
};

}  // namespace wk::llvm
