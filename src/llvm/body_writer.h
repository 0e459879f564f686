// Writes a function's blocks and instructions.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "llvm/alias_scopes.h"
#include "llvm/spelling.h"

namespace wk::llvm {

class BodyWriter {
 public:
  // The declarations of the intrinsics that the body calls are added to `intrinsics`.
  BodyWriter(Speller& spell, const ir::Function& function, std::set<std::string>& intrinsics,
             AliasScopes& scopes);

  const std::string& name(ir::Value value) const { return names_[value]; }
  std::string write();

 private:
  using Edge = std::pair<uint32_t, uint32_t>;

  std::string operand(ir::Value value);
  std::string typed(ir::Value value);
  std::vector<std::string> typed_operands(ir::Value value);
  std::string temporary(std::string_view text);

  void write_instruction(ir::Value value);
  std::string instruction(ir::Value value);
  std::string operation(ir::Value value);
  std::string build(ir::Value value);
  std::string high_product(ir::Value value);
  std::string allocation(ir::Value value);
  std::string access(ir::Value value);
  std::string phi(ir::Value value);
  std::string terminator(ir::Value value);
  std::string call(ir::Value value);
  std::string inline_asm(ir::Value value);
  std::string intrinsic(ir::Value value);

  Speller& spell_;
  const ir::Body& body_;
  std::set<std::string>& intrinsics_;
  AliasScopes& scopes_;
  Table<ir::Value, std::string> names_;  // Empty for a constant that is written in place.
  Table<ir::BlockId, uint32_t> labels_;
  std::vector<ir::Value> computed_constants_;
  std::vector<Edge> edges_;  // Sorted.
  unsigned temporaries_ = 0;
  std::string text_;
};

}  // namespace wk::llvm
