// Runs each block on symbols, and uses none of the allocator's intervals. A register holds a
// symbol, and so does a temporary; a copy passes one on, and any other write makes a new one. Each
// read must find the temporary's symbol in its register, and so must the end of the block.
#include <algorithm>

#include "amdgpu/codegen/allocate.h"
#include "amdgpu/codegen/intervals.h"

namespace wk::amdgpu {
namespace {

using Symbol = uint64_t;

class Checker {
 public:
  Checker(const MachineFunction& function, const Liveness& liveness, const Allocation& allocation,
          const Frame& frame, const Target& target)
      : function_(function),
        liveness_(liveness),
        allocation_(allocation),
        frame_(frame),
        target_(target),
        values_(find_values(function, liveness)),
        temps_(function.temps.size()),
        next_symbol_(function.temps.size()) {}

  void check_block(uint32_t block) {
    block_ = block;
    for (auto& bank : registers_) bank.fill(kUntouched);
    for (const Instruction& instruction : function_.code(function_.blocks[block])) run(instruction);
    for (const uint32_t temp : liveness_.live_out(block)) read(temp);
  }

 private:
  static constexpr Symbol kUntouched = ~Symbol{0};

  struct Held {
    Symbol symbol = 0;
    uint32_t block = ~uint32_t{0};
  };

  Symbol& register_of(Operand x, unsigned i) {
    return registers_[static_cast<size_t>(bank_of(x))][allocation_.physical_of(slice(x, i)).value];
  }

  // On entry, a temporary holds the symbol that is numbered like its value.
  Symbol read(uint32_t temp) {
    if (function_.temps[temp].is_filler) return temp;
    const Symbol symbol = temps_[temp].block == block_ ? temps_[temp].symbol : values_[temp];
    Symbol& held =
        registers_[static_cast<size_t>(function_.temps[temp].bank)][allocation_.registers[temp]];
    if (held == kUntouched) held = symbol;
    if (held != symbol) bug("temporary {} is not in its register in block {}", temp, block_);
    return symbol;
  }

  void check_shape(Operand x) const {
    if (!is_temp(x)) return;
    const unsigned first = allocation_.registers[x.value];
    for (unsigned i = 0; i < x.dwords; ++i) {
      if (allocation_.registers[x.value + i] == first + i &&
          first % tuple_alignment(bank_of(x), x.dwords, target_) == 0)
        continue;
      bug("the tuple at temporary {} is not in aligned, consecutive registers", x.value);
    }
  }

  void run(const Instruction& instruction) {
    std::vector<Symbol> copied;
    for_each_source(function_, instruction, [&](const Operand& source) {
      check_shape(source);
      each_temp([&](uint32_t temp) { copied.push_back(read(temp)); })(source);
    });
    if (instruction.op != Op::p_copy || instruction.src[0].kind != instruction.dst[0].kind)
      copied.clear();
    if (instruction.op == Op::p_call) {
      for (const Bank bank : {Bank::scalar, Bank::vector}) {
        for (unsigned number = 0; number < 256; ++number) {
          if (frame_.call_clobbers[instruction.offset][bank][number])
            register_of(physical(bank, number), 0) = next_symbol_++;
        }
      }
    }
    for_each_result(function_, instruction, [&](const Operand& result) {
      if (result.kind == Operand::Kind::agpr) return;
      check_shape(result);
      for (unsigned i = 0; i < result.dwords; ++i) {
        if (is_temp(result) && function_.temps[result.value + i].is_filler) continue;
        const Symbol symbol = register_of(result, i) = copied.empty() ? next_symbol_++ : copied[i];
        if (is_temp(result)) temps_[result.value + i] = {symbol, block_};
      }
    });
  }

  const MachineFunction& function_;
  const Liveness& liveness_;
  const Allocation& allocation_;
  const Frame& frame_;
  const Target& target_;
  std::vector<uint32_t> values_;
  std::vector<Held> temps_;
  std::array<std::array<Symbol, 256>, 2> registers_{};
  Symbol next_symbol_;
  uint32_t block_ = 0;
};

}  // namespace

void check_allocation(const MachineFunction& function, const Liveness& liveness,
                      const Allocation& allocation, const Frame& frame, const Target& target) {
  Checker checker(function, liveness, allocation, frame, target);
  for (uint32_t block = 0; block < function.blocks.size(); ++block) checker.check_block(block);
}

}  // namespace wk::amdgpu
