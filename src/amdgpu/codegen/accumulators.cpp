#include "amdgpu/codegen/accumulators.h"

#include "amdgpu/codegen/machine.h"

namespace wk::amdgpu {

void multiply_in_agprs(Instruction mfma, Code& code) {
  std::vector<Instruction>& out = code.instructions;
  const Operand sums = mfma.dst[0];
  const Operand agprs = Operand::make(Operand::Kind::agpr, 0, sums.dwords);
  // Whether the block so far ends by moving these very sums out.
  const auto are_still_there = [&] {
    if (out.size() - code.block_starts.back() <= sums.dwords) return false;
    const Instruction& last = out.back();
    return last.op == Op::v_accvgpr_read_b32 && last.dst[0] == slice(sums, sums.dwords - 1) &&
           out[out.size() - sums.dwords - 1].dst[0] == agprs;
  };
  if (are_still_there()) {
    out.resize(out.size() - sums.dwords);
  } else {
    for (unsigned i = 0; i < sums.dwords; ++i)
      out.push_back(
          {.op = Op::v_accvgpr_write_b32, .dst = {slice(agprs, i)}, .src = {slice(sums, i)}});
  }
  mfma.dst[0] = mfma.src[2] = agprs;
  out.push_back(mfma);
  for (unsigned i = 0; i < sums.dwords; ++i)
    out.push_back(
        {.op = Op::v_accvgpr_read_b32, .dst = {slice(sums, i)}, .src = {slice(agprs, i)}});
}

}  // namespace wk::amdgpu
