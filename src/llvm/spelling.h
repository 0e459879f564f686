// How LLVM writes a module's types, names, constants and signatures.
#pragma once

#include <map>
#include <string>

#include "ir/module.h"

namespace wk::llvm {

std::string quoted(std::string_view text);
std::string with_commas(std::span<const std::string> items);
std::string spell_name(char sigil, std::string_view name);
// These come with a space before each word, or are empty.
std::string spell_flags(ir::Op op, ir::Flags flags);
std::string spell_convention(ir::CallingConvention convention);
std::string spell_address_space(AddressSpace space);
std::string spell_float(ir::Type type, uint64_t bits);

// Whether LLVM 22 still has this operation as a constant expression.
bool is_constant_operation(ir::Op op);

class Speller {
 public:
  explicit Speller(const ir::Module& module) : module_(module), layout_(module.layout) {}

  const ir::Module& module() const { return module_; }
  std::string type(ir::Type type);
  // What the names that type() has given out stand for.
  const std::string& type_definitions() const { return definitions_; }

  std::string constant(const ir::Body& body, ir::Value value);
  std::string typed_constant(const ir::Body& body, ir::Value value);
  std::string attributes(const ir::Parameter& parameter);

  // An operation's words after its flags, given its operands with their types.
  std::string operation_operands(const ir::Body& body, ir::Value value,
                                 std::span<const std::string> operands);

 private:
  std::string composite(ir::Type type, std::span<const std::string> members) const;
  std::string scalar(ir::Type type, uint64_t bits);
  std::string from_bytes(ir::Type type, std::span<const uint8_t> bytes);

  const ir::Module& module_;
  const ir::Layout& layout_;
  std::map<uint32_t, std::string> scalars_;
  std::map<uint32_t, std::string> aggregates_;
  std::string definitions_;
};

}  // namespace wk::llvm
