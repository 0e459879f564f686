// Recognizes `x = x op y`, as reductions and atomic updates are written.
#pragma once

#include <functional>

#include "fir/reduction.h"
#include "fir/view.h"

namespace wk::fir {

struct UpdateForm {
  Operator how;
  Value old;  // With the operator's identity in its place, the result is `y`.
};

class UpdateFinder : View {
 public:
  UpdateFinder(const View& view, const Table<Value, uint32_t>& uses) : View(view), uses_(uses) {}

  // Whether `result` updates `old`, which nothing else uses.
  std::optional<UpdateForm> of_value(Value result, Value old) const;
  // Whether a store writes an update of what was loaded from its address.
  std::optional<UpdateForm> of_store(const OpInfo& store) const;

 private:
  using IsOld = std::function<bool(Value)>;
  struct Path {
    std::optional<Operator> how;
    Value old;
  };

  std::optional<UpdateForm> find(Value result, const IsOld& is_old) const;
  std::optional<Path> follow(Value value, uint32_t uses, const IsOld& is_old, int& budget) const;
  std::optional<Path> follow_choice(const OpInfo& select, const IsOld& is_old, int& budget) const;
  std::optional<Operator> operator_of(const OpInfo& op) const;
  bool are_equal(Value left, Value right, int& budget) const;

  const Table<Value, uint32_t>& uses_;
};

}  // namespace wk::fir
