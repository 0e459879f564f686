// The algebraic identities of legal form.
#pragma once

#include "legalize/folder.h"

namespace wk::legalize {

// A simpler equal of a pure operation, or nothing. A commutative one has its constant second.
Term simplify(ir::Op op, ir::Type type, std::span<const Term> operands, uint64_t imm);

}  // namespace wk::legalize
