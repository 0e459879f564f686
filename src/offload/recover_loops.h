// Finds the DO CONCURRENT loops that Flang wrote as plain branches.
//
// It does so when the body has EXIT, DO WHILE, SELECT CASE and the like. What gives such a loop
// away is its index, a variable with no unique name:
//
//   before:  counter = trips; index = lower; br header
//   header:  br counter > 0, body, exit
//   latch:   counter -= 1; index += step; br header
#pragma once

#include "offload/procedure.h"

namespace wk::offload {

// Adds them to the notes, which stay in the order of outer loops first.
void recover_loops(Procedure& procedure);

}  // namespace wk::offload
