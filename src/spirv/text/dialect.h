// Reads the spirv dialect's types and custom forms into MLIR's tables.
#pragma once

#include "mlir/module.h"
#include "spirv/format/grammar.h"
#include "support/source.h"

namespace wk::spirv {

// The dialect's types. `members` are the element or the members.
enum TypeKind : uint8_t {
  kPointer = mlir::kind::first_of_dialect,  // numbers: the storage class.
  kArray,         // numbers: the length, the stride. name: the length's symbol.
  kRuntimeArray,  // numbers: zero, the stride.
  kMatrix,        // numbers: the columns.
  kStructure,  // numbers: for each decoration its member (or -1), its kind and its value (or -1).
};

// An operation's kind is its row in spellings().
mlir::Module parse_dialect(const Source& source);

// `text` is one name, or for a mask several with '|' between.
uint32_t enumerant_named(Kind kind, std::string_view text, Location location);

}  // namespace wk::spirv
