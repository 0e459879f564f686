// Gives each cycle with several entries a single one.
#pragma once

#include "ir/cfg.h"

namespace wk::legalize {

// Every edge to an entry goes to a new header, which switches on the entry's number. Only the
// outermost such cycles change, so the caller repeats this until the graph is reducible.
void merge_cycle_entries(ir::Body& body, const ir::Cfg& cfg);

}  // namespace wk::legalize
