// From input to output, memory to memory. The command line and the C API are thin layers on this.
#pragma once

#include <map>
#include <span>
#include <string>

#include "amdgpu/object/program.h"
#include "driver/options.h"
#include "ir/module.h"
#include "support/source.h"
#include "target/target.h"

namespace wk::driver {

// Says what a file is, where a syntax error at its first byte would not.
void refuse_other_formats(const Source& source);

// Parses and verifies LLVM IR, or imports SPIR-V.
ir::Module read_alone(const Source& source, const CompileOptions& options);
// The same, then links it for its target.
ir::Module read_module(const Source& source, const CompileOptions& options);

// Says what cannot be seen at the error's place: a no-break space, or the source line that debug
// information gives for it.
void note_origin(const Source& source, Error& error);

// The options' target; without one, the module's own; without that, gfx1100.
Target choose_target(const ir::Module& module, const CompileOptions& options);

void run_passes(ir::Module& module, std::span<const std::string> passes,
                const CompileOptions& options);

struct Compilation {
  std::string output;
  std::string report;  // A table of each kernel's resources, if it was asked for.
  std::map<std::string, std::vector<amdgpu::Symbol::Origin>> origins;  // By function; the same.
};

// Uses up the module's function bodies.
Compilation compile(ir::Module& module, const CompileOptions& options);
// The same from the input. SPIR-V that stays SPIR-V is only checked and specialized.
Compilation compile(const Source& source, const CompileOptions& options);

}  // namespace wk::driver
