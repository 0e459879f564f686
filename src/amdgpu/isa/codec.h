// Between instructions, machine words and assembly text.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "amdgpu/isa/instruction.h"

namespace wk::isa {

// Appends the words of code[0], and of code[1] too if they are a VOPD pair, and returns how many
// instructions that was. A branch's `offset` is its distance in dwords from the next instruction.
unsigned encode(std::span<const Instruction> code, const Target& target,
                std::vector<uint32_t>& words);

struct Decoded {
  unsigned dwords = 0;  // Zero if the words are no instruction that we know.
  Instruction instruction;
  Instruction dual_y;  // Only if `instruction` is the x half of a VOPD.
};

Decoded decode(std::span<const uint32_t> words, const Target& target);

// Appends one line, without its newline, as llvm-mc reads it. `code` is as for encode().
unsigned print(std::span<const Instruction> code, const Target& target, std::string& text);

}  // namespace wk::isa
