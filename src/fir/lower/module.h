// Lowers a verified module of FIR.
#pragma once

#include "fir/view.h"
#include "ir/module.h"

namespace wk::fir {

struct Notes;

ir::Module lower_module(const View& view, Notes* notes);

}  // namespace wk::fir
