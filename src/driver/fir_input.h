// The commands, for an input of FIR.
#pragma once

#include <string>
#include <string_view>

#include "driver/options.h"
#include "fir/fir.h"

namespace wk::driver {

// `format` is what --format gave. Without it, the file's name decides.
bool is_fir(const Source& source, std::string_view format);

// Parses and verifies.
fir::Program read_fir(const Source& source, std::string_view format);

// LLVM IR for the host.
std::string compile_fir(const fir::Program& program, const CompileOptions& options);

}  // namespace wk::driver
