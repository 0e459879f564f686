// The predicates of comparisons, in the order that MLIR numbers them.
#pragma once

#include <span>
#include <string_view>

#include "ir/op.h"

namespace wk::fir {

struct NamedPredicate {
  std::string_view word;
  ir::Predicate predicate;
};

// `comparison` is icmp or fcmp.
inline std::span<const NamedPredicate> predicates_of(ir::Op comparison) {
  using enum ir::Predicate;
  static constexpr NamedPredicate kOfIntegers[] = {
      {"eq", eq},   {"ne", ne},   {"slt", slt}, {"sle", sle}, {"sgt", sgt},
      {"sge", sge}, {"ult", ult}, {"ule", ule}, {"ugt", ugt}, {"uge", uge}};
  static constexpr NamedPredicate kOfReals[] = {
      {"false", f_false}, {"oeq", f_oeq}, {"ogt", f_ogt}, {"oge", f_oge},
      {"olt", f_olt},     {"ole", f_ole}, {"one", f_one}, {"ord", f_ord},
      {"ueq", f_ueq},     {"ugt", f_ugt}, {"uge", f_uge}, {"ult", f_ult},
      {"ule", f_ule},     {"une", f_une}, {"uno", f_uno}, {"true", f_true}};
  if (comparison == ir::Op::icmp) return kOfIntegers;
  return kOfReals;
}

}  // namespace wk::fir
