#include "amdgpu/codegen/finish/insertions.h"
#include <algorithm>
#include <utility>

namespace wk::amdgpu {
namespace {

using isa::Instruction;
using isa::Op;
using isa::Operand;

// A symbol's addend holds the distance from its s_getpc_b64, so it grows with what comes between.
void adjust_references(std::span<const Insertion> insertions, Code& code) {
  auto next = insertions.begin();
  int64_t inserted_bytes = 0;
  for (uint32_t index = 0; index < code.instructions.size(); ++index) {
    for (; next != insertions.end() && next->index == index; ++next) inserted_bytes += 4;
    Instruction& instruction = code.instructions[index];
    if (instruction.op == Op::s_getpc_b64) inserted_bytes = 0;
    if (inserted_bytes == 0 ||
        (instruction.op != Op::s_add_u32 && instruction.op != Op::s_addc_u32))
      continue;
    for (Operand& operand : instruction.src) {
      if (operand.kind != Operand::Kind::symbol) continue;
      Reference reference = code.references[operand.value];  // Others may share the original.
      reference.addend += inserted_bytes;
      operand.value = code.references.size();
      code.references.push_back(reference);
    }
  }
}

}  // namespace

std::vector<Insertion>& fresh_insertions() {
  thread_local std::vector<Insertion> insertions;
  insertions.clear();
  return insertions;
}

void insert_all(std::span<const Insertion> insertions, Code& code, Pseudos pseudos) {
  if (insertions.empty() && pseudos == Pseudos::keep) return;
  if (!code.references.empty()) adjust_references(insertions, code);

  thread_local std::vector<Instruction> storage;
  std::vector<Instruction>& result = storage;
  result.clear();
  result.reserve(code.instructions.size() + insertions.size());
  auto next = insertions.begin();
  uint32_t index = 0;
  const auto copy_run = [&](uint32_t end) {
    const auto is_dropped = [](const Instruction& instruction) {
      return instruction.op == Op::p_wait || instruction.op == Op::p_barrier;
    };
    const Instruction* last = code.instructions.data() + end;
    for (const Instruction* first = code.instructions.data() + std::exchange(index, end);
         first != last;) {
      const Instruction* stop =
          pseudos == Pseudos::keep ? last : std::find_if(first, last, is_dropped);
      result.insert(result.end(), first, stop);
      first = stop == last ? last : stop + 1;
    }
  };
  const auto copy_until = [&](uint32_t end) {
    for (; next != insertions.end() && next->index < end; ++next) {
      copy_run(next->index);
      result.push_back(next->instruction);
    }
    copy_run(end);
  };
  for (uint32_t& start : code.block_starts) {
    copy_until(start);
    start = result.size();
  }
  copy_until(code.instructions.size());
  code.instructions.swap(result);
}

}  // namespace wk::amdgpu
