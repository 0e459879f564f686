// Checks the number and the sorts of an operation's operands and results against its row.
#pragma once

#include <optional>
#include <vector>

#include "fir/view.h"

namespace wk::fir {

struct Constraint;

class Constraints {
 public:
  explicit Constraints(const View& view) : view_(view), rows_(kOps.size()) {}

  void check(const OpInfo& op);

 private:
  struct Row {
    std::vector<const Constraint*> operands;
    std::vector<const Constraint*> results;
  };

  void check(const OpInfo& op, const Constraint& constraint, Value value, bool is_result) const;

  const View& view_;
  std::vector<std::optional<Row>> rows_;
};

}  // namespace wk::fir
