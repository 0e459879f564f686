// Gives the operations of legal form that Vulkan lacks, or computes too loosely, their meaning in
// terms of those that every device computes alike.
#pragma once

#include "legalize/folder.h"

namespace wk::spirv {

using legalize::Term;

// The immediate of an operation that stands for the device's own instruction, as loose as it is.
inline constexpr uint64_t kNative = 1;

// The legalize::Rewrite of this back end.
Term rewrite_for_vulkan(legalize::Folder& folder, ir::Op op, ir::Type type,
                        std::span<const Term> operands, uint64_t imm);

// fma, fdiv, trig_preop and the conversions of halves are too long to repeat, so each is a function
// of the module.
bool is_routine(const ir::Body& body, ir::Value v);
std::vector<ir::Type> routine_parameters(ir::Op op, ir::Type result);
Term define_routine(ir::Op op, std::span<const Term> operands);

}  // namespace wk::spirv
