// Turns a switch into two-way branches.
#pragma once

#include "ir/body.h"

namespace wk::legalize {

// A binary search over the runs of cases, which ends in short chains of tests.
void lower_switch(ir::Body& body, ir::Value terminator);

}  // namespace wk::legalize
