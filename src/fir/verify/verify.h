// Checks a module of FIR, and fails at the first operation that breaks a rule.
#pragma once

#include "fir/view.h"

namespace wk::fir {

void verify(const View& view);

}  // namespace wk::fir
