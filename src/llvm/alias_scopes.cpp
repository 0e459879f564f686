#include "llvm/alias_scopes.h"

#include <fmt/format.h>

namespace wk::llvm {

// A distinct node names itself first.
uint32_t AliasScopes::define(std::string_view operands, bool is_distinct) {
  const uint32_t node = next_node_++;
  definitions_ += is_distinct ? fmt::format("!{0} = distinct !{{!{0}{1}}}\n", node, operands)
                              : fmt::format("!{} = !{{{}}}\n", node, operands);
  return node;
}

std::string AliasScopes::start_function(const ir::AliasClasses& aliasing) {
  aliasing_ = &aliasing;
  const std::vector<uint64_t>& disjoint = aliasing.disjoint;
  marks_.assign(disjoint.size(), "");
  if (disjoint.empty()) return "";
  const std::string domain = fmt::format(", !{}", define("", /*is_distinct=*/true));
  std::vector<std::string> scopes(disjoint.size());
  for (size_t i = 0; i < disjoint.size(); ++i) {
    if (disjoint[i] != 0) scopes[i] = fmt::format("!{}", define(domain, /*is_distinct=*/true));
  }
  std::string openings;
  for (size_t i = 0; i < disjoint.size(); ++i) {
    if (disjoint[i] == 0) continue;
    std::vector<std::string_view> others;
    for (uint64_t bits = disjoint[i]; bits != 0; bits &= bits - 1) {
      others.push_back(scopes[std::countr_zero(bits)]);
    }
    const uint32_t own = define(scopes[i], /*is_distinct=*/false);
    marks_[i] = fmt::format(", !alias.scope !{}, !noalias !{}", own,
                            define(fmt::to_string(fmt::join(others, ", ")), /*is_distinct=*/false));
    openings +=
        fmt::format("  call void @llvm.experimental.noalias.scope.decl(metadata !{})\n", own);
  }
  return openings;
}

std::string_view AliasScopes::marks(ir::Value access) const {
  if (access.id >= aliasing_->classes.size()) return "";
  return marks_[aliasing_->classes[access]];
}

}  // namespace wk::llvm
