// Rewrites loads or stores that cover one range of memory as a single access.
#pragma once

#include <span>

#include "ir/body.h"
#include "ir/layout.h"

namespace wk::opt {

struct Piece {
  ir::Value access;
  uint32_t offset;  // In bytes, from the start of the range.
};

struct Merge {
  std::span<const Piece> pieces;  // Sorted by offset. Only loads may overlap.
  Piece anchor;                   // The new access takes its place.
  uint32_t bytes;
  unsigned align_log2;
};

ir::Type accessed_type(const ir::Body& body, ir::Value access);

// Gives the new access. The loads' users see it after Body::resolve_replacements().
ir::Value merge_accesses(const ir::Layout& layout, ir::Body& body, const Merge& merge);

}  // namespace wk::opt
