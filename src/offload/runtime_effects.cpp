#include "offload/runtime_effects.h"

namespace wk::offload {
namespace {

using enum Effect;

struct Row {
  std::string_view prefix;
  Effect first;
  Effect rest;
};

// The first row that matches counts. A function with an array result takes its descriptor first.
constexpr Row kRows[] = {
    {"ioInputNamelist", everything, everything},
    {"ioOutputNamelist", everything, everything},
    {"ioOutput", reads, reads},
    {"ioBeginExternal", reads, reads},
    {"ioBeginUnformatted", reads, reads},
    {"AllocatableAllocateSource", none, reads},
    {"PointerAllocateSource", none, reads},
    {"Allocatable", none, none},
    {"Pointer", none, none},
    {"MoveAlloc", none, none},
    {"Size", none, none},
    {"Shape", none, none},
    {"Lbound", writes, none},
    {"Ubound", writes, none},
    {"Is", none, none},
    {"ClassIs", none, none},
    {"SameTypeAs", none, none},
    {"ExtendsTypeOf", none, none},
    {"CopyAndUpdateDescriptor", none, none},
    {"Destroy", none, none},
    {"Assign", writes, reads},
    {"Copy", writes, reads},
    {"Matmul", writes, reads},
    {"Transpose", writes, reads},
    {"Reshape", writes, reads},
    {"Spread", writes, reads},
    {"Cshift", writes, reads},
    {"Eoshift", writes, reads},
    {"Pack", writes, reads},
    {"Unpack", writes, reads},
    {"Transfer", writes, reads},
    {"Cpp", writes, reads},
    {"Stop", reads, reads},
    // Their results are values, or arrays that they allocate.
    {"Sum", reads, reads},
    {"Product", reads, reads},
    {"Max", reads, reads},
    {"Min", reads, reads},
    {"Findloc", reads, reads},
    {"Norm2", reads, reads},
    {"DotProduct", reads, reads},
    {"All", reads, reads},
    {"Any", reads, reads},
    {"Count", reads, reads},
};

}  // namespace

Effect effect_of(std::string_view function, size_t position) {
  constexpr std::string_view kPrefix = "_FortranA";
  if (!function.starts_with(kPrefix)) return writes;
  for (const Row& row : kRows) {
    if (function.substr(kPrefix.size()).starts_with(row.prefix))
      return position == 0 ? row.first : row.rest;
  }
  return writes;
}

}  // namespace wk::offload
