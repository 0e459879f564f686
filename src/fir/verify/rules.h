// The rules of single operations, beyond the constraints in their rows. Each function passes over
// the operations that are not its own.
#pragma once

#include "fir/view.h"

namespace wk::fir {

// Regions, branches, calls and a module's top level.
void check_control(const View& view, const OpInfo& op);
// Allocation, access, declarations and descriptors.
void check_memory(const View& view, const OpInfo& op);
// Shapes, paths into aggregates, constants and conversions.
void check_values(const View& view, const OpInfo& op);

// What each set of rules builds on.
class Rules : protected View {
 public:
  Rules(const View& view, const OpInfo& op) : View(view), op_(op) {}

 protected:
  void need(bool condition, std::string_view reason) const { require(op_, condition, reason); }
  Type input(unsigned group = 0) const { return type_of(op_.operand(group)); }
  Type output() const { return type_of(op_.result()); }

  const OpInfo& op_;
};

// Whether two lists of values or of types have the same types.
template <class Left, class Right>
bool have_same_types(const View& view, const Left& left, const Right& right) {
  const auto type = [&view](auto item) {
    if constexpr (std::is_same_v<decltype(item), Type>) {
      return item;
    } else {
      return view.type_of(item);
    }
  };
  if (left.size() != right.size()) return false;
  for (size_t i = 0; i < left.size(); ++i) {
    if (type(left[i]) != type(right[i])) return false;
  }
  return true;
}

}  // namespace wk::fir
