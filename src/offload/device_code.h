// Turns a loop's functions, and all that they call, into one kernel for a GPU.
#pragma once

#include "ir/link.h"
#include "offload/regions.h"

namespace wk::offload {

// The kernel calls a procedure that none of the libraries defines.
struct MissingProcedure : Error {
  using Error::Error;
};

// Fills in the plan, but for its modules. Fails with the reason if the loop must stay on the host.
ir::Module make_kernel(const Unit& unit, const UnitLoop& loop,
                       std::span<ir::Library* const> libraries, const KnownVariables& variables,
                       launch::Plan& plan);

inline constexpr unsigned kGroupSize = 256;

}  // namespace wk::offload
