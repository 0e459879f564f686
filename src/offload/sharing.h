// Decides whether a nest's iterations can run at once, and which variables each must own.
//
// Fortran lets an iteration use a variable of unspecified locality as a temporary, or be the only
// one to write it. A private copy that is merged back where it has changed serves both.
#pragma once

#include "offload/nest.h"

namespace wk::offload {

// A variable from outside that each thread has a copy of.
struct Copy {
  enum class Kind : uint8_t {
    blank,    // Nothing comes in or goes out.
    input,    // It starts with the variable's value.
    changed,  // And what a thread changes goes back.
    reduced,
  };

  Value variable;
  Kind kind;
  fir::Operator how{};
};

// An array that all threads update atomically.
struct SharedReduction {
  std::vector<Value> stores;  // Those that are not yet atomic are made so.
  Value variable;  // If given, a host thread works on a copy, and adds that in at its end.
  fir::Operator how;
};

struct Sharing {
  std::string refusal;  // Why the iterations must run in order. If not empty, the rest is void.
  std::vector<Copy> copies;
  std::vector<SharedReduction> shared_reductions;
  size_t fastest_dimension = 0;
};

// `may_hide_updates`: the source may have atomic directives that Flang took for comments.
Sharing decide_sharing(const Nest& nest, bool may_hide_updates);

}  // namespace wk::offload
