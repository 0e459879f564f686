// Merges neighbouring loads, or neighbouring stores, into wider accesses.
//
// A block is cut into stretches at everything that orders memory: calls, fences, barriers, and
// volatile or atomic accesses. In a stretch, accesses at constant distances from each other form a
// family. Each access may move as far as the nearest one that may alias it, a load up and a store
// down. A family is sorted by offset, and neighbours that can meet at one place become one access.
// Their elements have one size, and may mix integers, floats and pointers. On the way, a repeated
// load is read once, and a store that the next one overwrites is dropped.
//
// Keeps: the blocks. The addresses that are no longer used stay behind as dead code.
// Cost:  O(n log n) in a stretch's accesses; each search has a named bound.
#pragma once

#include "ir/module.h"
#include "target/target.h"

namespace wk::opt {

void vectorize_memory(const ir::Module& module, ir::Function& function, const Target& target);

}  // namespace wk::opt
