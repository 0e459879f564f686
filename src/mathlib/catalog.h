// Every function of the library, by its names.
#pragma once

#include <optional>
#include <string_view>

#include "mathlib/expr.h"

namespace wk::mathlib {

struct Entry {
  std::string_view name;  // For f64.
  // A letter for the result, then one for each parameter: r real, c complex, i i32, l i64, v void,
  // and p for a pointer, which is not used.
  std::string_view shape;
  Exprs (*write)(const Exprs& arguments);  // A complex number is two of them.
  std::string_view single_name;            // For f32, unless it is the name and an f.
  bool needs_double = false;               // Even for f32.

  // `arguments` leaves out the pointers.
  Exprs operator()(Exprs arguments, ir::Type real) const;
};

struct Match {
  const Entry& entry;
  ir::Type real;
};

std::optional<Match> find_entry(std::string_view name);

}  // namespace wk::mathlib
