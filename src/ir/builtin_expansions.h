// AMD's fixed-function arithmetic, written with plain operations. It follows the pseudocode in the
// instruction set manuals, and so it runs on every processor and on the interpreter.
#pragma once

#include "ir/builtins.h"

namespace wk::ir {

// Replaces a portable builtin, drops a hint, and leaves any other alone. The caller resolves the
// replacements.
void expand_builtin(Body& body, Value call);

// The same for a whole function.
void expand_builtins(Body& body);

}  // namespace wk::ir
