// SPIR-V as an input: a binary, or the text of MLIR's dialect.
#pragma once

#include "driver/options.h"
#include "ir/module.h"
#include "spirv/format/binary.h"
#include "support/source.h"

namespace wk::driver {

// `format` is what the user said that the input is, if anything.
bool is_spirv(const Source& source, std::string_view format);

// Parses, verifies, and sets the options' specialization constants.
spirv::Binary read_spirv(const Source& source, const CompileOptions& options);

// Verified IR for the options' AMD target.
ir::Module import_spirv(const spirv::Binary& binary, const CompileOptions& options);

}  // namespace wk::driver
