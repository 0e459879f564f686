// Integers of more than 64 bits, as i64 limbs. The lowest comes first, and the last may end in
// junk.
#pragma once

#include <vector>

#include "legalize/folder.h"
#include "target/target.h"

namespace wk::legalize {

using Limbs = std::vector<Term>;

// Empty if the operation is not one of these.
Limbs lower_wide_integer(ir::Op op, unsigned width, std::span<const Limbs> operands,
                         const Target& target);
Term compare_wide_integers(ir::Predicate predicate, unsigned width, Limbs a, Limbs b);

// Replaces the junk, and adds limbs up to `count`.
Limbs extend_limbs(Limbs limbs, unsigned width, size_t count, bool is_signed);

}  // namespace wk::legalize
