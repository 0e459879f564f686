// Writes alias classes as LLVM's scoped metadata. Unlike type-based metadata, scopes stay true when
// a function is inlined twice with its arguments swapped.
#pragma once

#include <string>
#include <vector>

#include "ir/module.h"

namespace wk::llvm {

class AliasScopes {
 public:
  static constexpr std::string_view kDeclaration =
      "declare void @llvm.experimental.noalias.scope.decl(metadata)\n";

  // Gives the instructions that open the function's scopes.
  std::string start_function(const ir::AliasClasses& aliasing);
  // What follows an instruction of the current function.
  std::string_view marks(ir::Value access) const;
  const std::string& definitions() const { return definitions_; }

 private:
  uint32_t define(std::string_view operands, bool is_distinct);

  const ir::AliasClasses* aliasing_ = nullptr;
  std::vector<std::string> marks_;  // By class.
  std::string definitions_;
  uint32_t next_node_ = 1;  // The module's flags are node 0.
};

}  // namespace wk::llvm
