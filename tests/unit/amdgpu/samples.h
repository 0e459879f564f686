// Instructions that cover a target's opcodes and encodings.
#pragma once

#include <vector>

#include "amdgpu/isa/instruction.h"

namespace wk::test {

// One instruction, or the halves of a VOPD.
using Sample = std::vector<isa::Instruction>;

// A valid instruction for each opcode, with different registers in its operands.
std::vector<Sample> sample_of_every_opcode(const Target& target);

// Valid instructions in the VOP3, SDWA, DPP and VOPD encodings, where the target has them.
std::vector<Sample> sample_of_every_encoding(const Target& target);

// What the decoder makes of the samples with a few random bits flipped. Many break operand rules.
std::vector<Sample> mutate(const std::vector<Sample>& samples, unsigned tries_each,
                           const Target& target);

}  // namespace wk::test
