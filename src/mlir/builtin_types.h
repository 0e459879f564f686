// The names of MLIR's own types, for the parser and the printer.
#pragma once

#include <string_view>

#include "mlir/module.h"

namespace wk::mlir {

// By kind. An integer's and a function's spellings have no fixed word.
inline constexpr std::string_view kTypeWords[kind::opaque] = {
    "",     "index", "f16",     "bf16",  "f32", "f64",    "f80",
    "f128", "none",  "complex", "tuple", "",    "vector", "tensor"};

// By Signedness.
inline constexpr std::string_view kIntegerPrefixes[] = {"i", "si", "ui"};

}  // namespace wk::mlir
