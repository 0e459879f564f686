#include "ir/op.h"

namespace wk::ir {

std::string_view name_of(Op op) {
  static constexpr std::string_view kNames[] = {
#define WK_OP(name, spelling, ...) sizeof(spelling) > 1 ? spelling : #name,
#include "ir/ops.def"
#undef WK_OP
  };
  return kNames[static_cast<unsigned>(op)];
}

Predicate inverse(Predicate predicate) {
  using enum Predicate;
  const auto code = static_cast<unsigned>(predicate);
  if (predicate <= f_true) return static_cast<Predicate>(code ^ 15);
  constexpr Predicate kInverse[] = {ne, eq, ule, ult, uge, ugt, sle, slt, sge, sgt};
  return kInverse[code - static_cast<unsigned>(eq)];
}

Predicate swapped(Predicate predicate) {
  using enum Predicate;
  const auto code = static_cast<unsigned>(predicate);
  if (predicate <= f_true) {
    return static_cast<Predicate>((code & 9) | (code & 2) << 1 | (code & 4) >> 1);
  }
  constexpr Predicate kSwapped[] = {eq, ne, ult, ule, ugt, uge, slt, sle, sgt, sge};
  return kSwapped[code - static_cast<unsigned>(eq)];
}

}  // namespace wk::ir
