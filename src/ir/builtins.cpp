#include "ir/builtins.h"

namespace wk::ir {

const BuiltinInfo& info(Builtin builtin) {
  static constexpr BuiltinInfo kInfo[] = {
#define WK_BUILTIN(name, spelling, kind, types, overloads, ...) \
  {spelling, BuiltinKind::kind, types, overloads},
#include "ir/builtins.def"
#undef WK_BUILTIN
  };
  return kInfo[static_cast<size_t>(builtin)];
}

}  // namespace wk::ir
