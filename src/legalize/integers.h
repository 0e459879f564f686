// Integer operations of up to 64 bits, in terms of legal ones.
//
// An integer narrower than its container, an i32 or an i64, has junk in the upper bits.
#pragma once

#include "legalize/folder.h"
#include "target/target.h"

namespace wk::legalize {

// The operands and the result are `width` bits wide. Gives nothing for another kind of operation.
Term lower_integer(ir::Op op, unsigned width, std::span<const Term> operands, ir::Flags flags,
                   const Target& target);
Term compare_integers(ir::Predicate predicate, unsigned width, Term a, Term b);

// These take whole containers.
Term multiply_high(Term a, Term b, bool is_signed);
Term absolute(Term x);
Term divide(ir::Op op, Term dividend, Term divisor, ir::Flags flags);  // Or takes the remainder.

}  // namespace wk::legalize
