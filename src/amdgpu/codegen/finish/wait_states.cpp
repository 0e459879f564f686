// Pads with s_nop where gfx6 to gfx9 need instructions between a write and a use.
//
// The clock counts instructions. An event is stamped with the time at which it stops mattering to
// anyone; a consumer that needs fewer wait states than that subtracts the difference.
#include <bit>

#include "amdgpu/codegen/finish/matrix_timing.h"
#include "amdgpu/codegen/finish/passes.h"
#include "amdgpu/codegen/finish/paths.h"
#include "amdgpu/codegen/finish/scoreboard.h"
#include "amdgpu/isa/operands.h"

namespace wk::amdgpu {
namespace {

using namespace isa;
using enum Generation;

enum class Event : uint8_t {
  valu_write,
  salu_write,
  transcendental_write,
  partial_write,
  dot_write,
  wide_store_read,
  // These are not about registers: their slots are other numbers.
  setreg,      // By hardware register.
  dot_opcode,  // By distance from kFirstDot.
  f64_mfma,
  vector_skip,
  // The timing of an MFMA varies, so these have no fixed duration.
  mfma_result_to_valu,
  mfma_result_to_memory,
  mfma_result_to_same_sums,
  mfma_reads_sums,
  // For results of 2, 4, 8, 16 and 32 registers, in the slot of the first.
  mfma_result_tuple,
  count = mfma_result_tuple + 5,
};

constexpr unsigned kScalarWriteStates = 5;
constexpr unsigned kVectorWriteStates = 2;
constexpr unsigned kAgprWriteStates = 3;  // On gfx908.
constexpr unsigned kDescriptorStates = 4;
constexpr unsigned kLaneSelectStates = 4;
constexpr unsigned kExecWriteStates = 4;
constexpr unsigned kDotStates = 3;
constexpr unsigned kSetregStates = 2;
constexpr unsigned kModeRegister = 1;
constexpr unsigned kVectorSkipBit = 28;
constexpr Slots kOnlySlot{0, 1};

// Opcodes are sorted by name.
constexpr Op kFirstDot = Op::v_dot2_bf16_bf16;
constexpr Op kLastDot = Op::v_dot8c_i32_i4;
constexpr bool is_scaled_conversion(Op op) {
  return op >= Op::v_cvt_scalef32_2xpk16_bf6_f32 && op <= Op::v_cvt_scalef32_sr_pk_fp4_f32;
}

constexpr Slots slot(unsigned number) { return {number, number + 1}; }
constexpr unsigned dot_number(Op op) {
  return static_cast<unsigned>(op) - static_cast<unsigned>(kFirstDot);
}
constexpr Event tuple_event(unsigned dwords) {
  return static_cast<Event>(static_cast<unsigned>(Event::mfma_result_tuple) +
                            std::countr_zero(dwords) - 1);
}

bool is_setreg(Op op) { return op == Op::s_setreg_b32 || op == Op::s_setreg_imm32_b32; }
Slots hardware_register_of(const Instruction& instruction) { return slot(instruction.offset & 63); }

bool sets_vector_skip(const Instruction& setreg) {
  const unsigned first_bit = setreg.offset >> 6 & 31;
  const unsigned width = (setreg.offset >> 11) + 1;
  return (setreg.offset & 63) == kModeRegister && first_bit <= kVectorSkipBit &&
         kVectorSkipBit < first_bit + width;
}

// Whether the result goes elsewhere than the low bits of its register.
bool writes_part(const Instruction& instruction) {
  const Operand& result = instruction.dst[0];
  return result.select != SdwaSelect::dword || result.modifiers.has(Modifier::op_sel) ||
         instruction.op == Op::v_fma_mixhi_f16 || selects_result_byte(instruction.op) ||
         is_scaled_conversion(instruction.op);
}

class WaitStatePass {
 public:
  using Snapshot = std::vector<Scoreboard<Event>::Mark>;

  WaitStatePass(const Target& target, Scoreboard<Event>& board)
      : target_(target),
        generation_(target.generation()),
        forwards_late_(target.has(Feature::forwarding_hazards)),
        has_matrix_core_(target.has(Feature::agprs)),
        is_first_matrix_core_(has_matrix_core_ && !target.has(Feature::unified_vgpr_file)),
        board_(board) {}

  void resume(const Snapshot& snapshot) {
    now_ = 0;
    rare_events_end_ = 0;
    board_.resume(snapshot, [&](Event event, uint32_t urgency) {
      note_end(event, urgency);
      return urgency;
    });
  }
  bool merge_into(Snapshot& snapshot) {
    return board_.merge_into(
        snapshot, [&](Event, uint32_t stamp) { return stamp > now_ ? stamp - now_ : 0; });
  }
  void start_function() {}

  void visit(Bundle bundle, bool /*is_last*/, const Inserter& insert) {
    const Instruction& instruction = bundle[0];
    ready_ = now_;
    check(instruction);
    while (now_ < ready_) {
      const uint32_t states = std::min(ready_ - now_, longest_nop());
      insert({.op = Op::s_nop, .offset = static_cast<int32_t>(states - 1)});
      now_ += states;
    }
    now_ += instruction.op == Op::s_nop ? (instruction.offset & (longest_nop() - 1)) + 1 : 1;
    record(instruction);
  }

 private:
  uint32_t longest_nop() const { return has_matrix_core_ ? 16 : 8; }

  // Most instructions need only look at ALU writes.
  bool has_rare_events() const { return rare_events_end_ > now_; }
  void note_end(Event event, uint32_t end) {
    if (event > Event::salu_write) rare_events_end_ = std::max(rare_events_end_, end);
  }

  void start(Event event, Slots slots, unsigned states) {
    if (states == 0) return;
    board_.record(event, slots, now_ + states);
    note_end(event, now_ + states);
  }
  // Waits until the event is over, but for its last `slack` states.
  void outlast(Event event, Slots slots, unsigned slack = 0) {
    const uint32_t end = board_.latest(event, slots);
    if (end > ready_ + slack) ready_ = end - slack;
  }
  void after_valu_write(Slots slots, unsigned states) {
    outlast(Event::valu_write, slots, duration_of_valu_write(slots) - states);
  }
  static unsigned duration_of_valu_write(Slots slots) {
    return slots.is_scalar()               ? kScalarWriteStates
           : slots.first >= kFirstAgprSlot ? kAgprWriteStates
                                           : kVectorWriteStates;
  }
  template <size_t kCount>
  void outlast(Event event, const std::array<Operand, kCount>& operands) {
    for_each_register(operands, [&](Slots slots) { outlast(event, slots); });
  }

  void check(const Instruction& instruction) {
    const OpInfo& op = info(instruction.op);
    if (is_valu(op.format)) {
      check_valu(instruction, op);
    } else if (op.format == Format::smem) {
      if (generation_ == gfx6) check_smrd(instruction);
    } else if (is_salu(op.format)) {
      check_salu(instruction);
    } else {
      check_vector_memory(instruction, op);
    }
    const bool reads_m0 = op.traits.has(Trait::reads_m0) || instruction.flags.has(Flag::gds);
    const bool sends = op.format == Format::sopp || instruction.flags.has(Flag::gds);
    if (reads_m0 && (generation_ == gfx9 || (generation_ == gfx8 && sends)))
      outlast(Event::salu_write, kM0Slots);
  }

  void check_smrd(const Instruction& instruction) {
    const bool has_descriptor = instruction.src[0].dwords == 4;
    for_each_register(instruction.src, [&](Slots slots) {
      after_valu_write(slots, kDescriptorStates);
      if (has_descriptor) outlast(Event::salu_write, slots);
    });
  }

  void check_salu(const Instruction& instruction) {
    const Op op = instruction.op;
    if (op == Op::s_getreg_b32 || is_setreg(op)) {
      outlast(Event::setreg, hardware_register_of(instruction),
              is_setreg(op) && generation_ <= gfx7 ? 1 : 0);
    } else if (op == Op::s_rfe_b64) {
      outlast(Event::setreg, {0, 64}, 1);
    } else if (is_call(op) || is_return(op)) {
      // The other function knows none of this. The jump is one state, and a callee's wait another.
      const uint32_t slack = is_call(op) ? 2 : 1;
      ready_ = std::max(ready_ + slack, board_.latest_of_all()) - slack;
    }
  }

  void check_vector_memory(const Instruction& instruction, const OpInfo& op) {
    if (op.format != Format::ds) {
      after_valu_write(kExecSlots, kScalarWriteStates);
      for_each_register(instruction.src, [&](Slots slots) {
        if (slots.is_scalar()) after_valu_write(slots, kScalarWriteStates);
      });
    }
    if (!has_rare_events()) return;
    outlast(Event::vector_skip, kOnlySlot);
    if (!has_matrix_core_) return;
    outlast(Event::dot_write, instruction.src);
    outlast(Event::mfma_result_to_memory, instruction.src);
    check_matrix_overwrite(instruction);
    // On gfx90a an f64 MFMA hides the VALU write before it from the usual interlock.
    if (!forwards_late_ && board_.latest(Event::f64_mfma, kOnlySlot) > now_)
      outlast(Event::valu_write, instruction.src);
  }

  void check_valu(const Instruction& instruction, const OpInfo& op) {
    for (unsigned i = 0; i < instruction.src.size(); ++i) {
      if (instruction.src[i].kind == Operand::Kind::sgpr)
        check_scalar_source(instruction.src[i], op.src[i]);
    }
    switch (instruction.op) {
      case Op::v_div_fmas_f32:
      case Op::v_div_fmas_f64: after_valu_write(kVccSlots, kLaneSelectStates); break;
      case Op::v_readlane_b32:
      case Op::v_writelane_b32:
      case Op::v_readfirstlane_b32: check_lane_access(instruction); break;
      case Op::v_accvgpr_read_b32:
      case Op::v_accvgpr_write_b32:
        if (is_first_matrix_core_) check_fresh_sources(instruction);
        break;
      default:
        if (op.traits.has_any({Trait::matrix, Trait::permutes_lanes}))
          check_fresh_sources(instruction);
    }
    if (is_dpp(instruction.encoding)) {
      after_valu_write(kExecSlots, kScalarWriteStates);
      const auto check_vgpr = [&](Slots slots) {
        if (slots.is_vector()) after_valu_write(slots, kVectorWriteStates);
      };
      for_each_register(instruction.src, check_vgpr);
      for_each_register(instruction.dst, check_vgpr);  // Lanes without a source keep their value.
    }
    if (has_rare_events()) check_rare_events(instruction, op);
  }

  void check_scalar_source(const Operand& source, OperandType type) {
    if (source.value == kVccz) return after_valu_write(kVccSlots, kScalarWriteStates);
    if (source.value == kExecz) return after_valu_write(kExecSlots, kScalarWriteStates);
    const Slots slots = slots_of(source);
    if (forwards_late_) return after_valu_write(slots, 2);
    if (type != OperandType::lane_mask && slots.overlaps(kVccSlots)) after_valu_write(slots, 1);
  }

  void check_lane_access(const Instruction& instruction) {
    after_valu_write(slots_of(instruction.src[1]), kLaneSelectStates);
    if (!forwards_late_) return;
    after_valu_write(kExecSlots, kExecWriteStates);
    if (instruction.op != Op::v_writelane_b32) after_valu_write(slots_of(instruction.src[0]), 1);
  }

  // For the instructions that no VALU result is forwarded to.
  void check_fresh_sources(const Instruction& instruction) {
    after_valu_write(kExecSlots, kExecWriteStates);
    for_each_register(instruction.src, [&](Slots slots) {
      if (slots.is_scalar()) return;
      after_valu_write(slots,
                       is_first_matrix_core_ ? duration_of_valu_write(slots) : kVectorWriteStates);
    });
  }

  void check_rare_events(const Instruction& instruction, const OpInfo& op) {
    outlast(Event::vector_skip, kOnlySlot);
    outlast(Event::wide_store_read, instruction.dst);
    if (forwards_late_) {
      if (!op.traits.has(Trait::transcendental))
        outlast(Event::transcendental_write, instruction.src);
      outlast(Event::partial_write, instruction.src);
      outlast(Event::partial_write, instruction.dst);
    }
    if (!has_matrix_core_) return;
    if (op.traits.has(Trait::matrix)) return check_mfma(instruction, op);
    outlast(Event::mfma_result_to_valu, instruction.src);
    if (instruction.op == Op::v_fma_f64 || instruction.op == Op::v_fmac_f64)
      outlast(Event::f64_mfma, kOnlySlot);
    // A chain of one dot opcode accumulates at full speed.
    const bool is_chained = op.traits.has(Trait::dot_product) && !follows_other_dot(instruction.op);
    for (unsigned i = 0; i < (is_chained ? 2 : instruction.src.size()); ++i)
      outlast(Event::dot_write, slots_of(instruction.src[i]));
    if (!is_chained) outlast(Event::dot_write, instruction.dst);
    check_matrix_overwrite(instruction);
  }

  bool follows_other_dot(Op op) const {
    return board_.latest(Event::dot_opcode, {0, dot_number(op)}) > now_ ||
           board_.latest(Event::dot_opcode, {dot_number(op) + 1, dot_number(kLastDot) + 1}) > now_;
  }

  void check_matrix_overwrite(const Instruction& instruction) {
    outlast(Event::mfma_result_to_valu, instruction.dst);
    outlast(Event::mfma_reads_sums, instruction.dst);
  }

  void check_mfma(const Instruction& instruction, const OpInfo& op) {
    outlast(Event::dot_write, instruction.src);
    const bool is_sparse = op.traits.has(Trait::accumulates);
    for (unsigned i = 0; i < (is_sparse ? 3 : 2); ++i)
      outlast(Event::mfma_result_to_valu, slots_of(instruction.src[i]));

    const Slots sums = slots_of(is_sparse ? instruction.dst[0] : instruction.src[2]);
    if (sums.empty()) return;
    outlast(Event::mfma_result_to_same_sums, sums);
    for (unsigned dwords = 2; dwords <= 32; dwords *= 2) {
      const bool has_same_size = dwords == sums.end - sums.first;
      const unsigned first_overlapping = sums.first - std::min(sums.first, dwords - 1);
      outlast(tuple_event(dwords), {first_overlapping, sums.first});
      outlast(tuple_event(dwords), {sums.first + (has_same_size ? 1 : 0), sums.end});
    }
  }

  void record(const Instruction& instruction) {
    const OpInfo& op = info(instruction.op);
    if (op.traits.has(Trait::matrix)) return record_mfma(instruction);
    if (is_valu(op.format)) return record_valu(instruction, op);
    if (is_salu(op.format)) return record_salu(instruction);
    const Operand& data = instruction.src[1];
    // An SGPR in soffset is worth one state. The manuals say two on gfx942; later LLVM does not.
    const bool is_delayed =
        op.format == Format::mubuf && instruction.src[3].kind == Operand::Kind::sgpr;
    if (is_vector_memory(op.format) && data.dwords > 2 && generation_ >= gfx7) {
      start(Event::wide_store_read, slots_of(data),
            (forwards_late_ ? 2 : 1) - (is_delayed ? 1 : 0));
    }
  }

  void record_salu(const Instruction& instruction) {
    if (is_setreg(instruction.op))
      start(Event::setreg, hardware_register_of(instruction), kSetregStates);
    if (instruction.op == Op::s_setvskip ||
        (is_setreg(instruction.op) && sets_vector_skip(instruction))) {
      start(Event::vector_skip, kOnlySlot, kSetregStates);
    }
    const Slots result = slots_of(instruction.dst[0]);
    if (generation_ == gfx6) start(Event::salu_write, result, kDescriptorStates);
    if (result.overlaps(kM0Slots)) start(Event::salu_write, kM0Slots, 1);
  }

  void record_valu(const Instruction& instruction, const OpInfo& op) {
    for_each_register(instruction.dst, [&](Slots slots) {
      start(Event::valu_write, slots, duration_of_valu_write(slots));
    });
    if (op.traits.has(Trait::writes_exec)) start(Event::valu_write, kExecSlots, kScalarWriteStates);
    if (!has_matrix_core_) return;
    const Slots result = slots_of(instruction.dst[0]);
    if (forwards_late_ && op.traits.has(Trait::transcendental))
      start(Event::transcendental_write, result, 1);
    if (forwards_late_ && writes_part(instruction)) start(Event::partial_write, result, 1);
    if (is_first_matrix_core_) {
      if (instruction.op == Op::v_accvgpr_read_b32)
        start(Event::mfma_result_to_memory, result, kVectorWriteStates);
    } else if (op.traits.has(Trait::dot_product)) {
      start(Event::dot_write, result, kDotStates);
      start(Event::dot_opcode, slot(dot_number(instruction.op)), kDotStates);
    }
  }

  void record_mfma(const Instruction& instruction) {
    const MatrixTiming timing = matrix_timing(instruction.op, target_);
    const Slots result = slots_of(instruction.dst[0]);
    start(Event::mfma_result_to_valu, result, timing.result_to_valu);
    start(Event::mfma_result_to_memory, result, timing.result_to_memory);
    start(Event::mfma_result_to_same_sums, result, timing.result_to_same_sums);
    start(tuple_event(instruction.dst[0].dwords), slot(result.first),
          timing.result_to_overlapping_sums);
    start(Event::mfma_reads_sums, slots_of(instruction.src[2]), timing.sums_to_overwrite);
    if (timing.is_f64) start(Event::f64_mfma, kOnlySlot, kVectorWriteStates);
  }

  const Target& target_;
  Generation generation_;
  bool forwards_late_;
  bool has_matrix_core_;
  bool is_first_matrix_core_;  // gfx908, whose moves to and from AGPRs go through that core.

  Scoreboard<Event>& board_;
  uint32_t now_ = 0;
  uint32_t ready_ = 0;  // When the instruction being checked may issue.
  uint32_t rare_events_end_ = 0;
};

}  // namespace

void insert_wait_states(Code& code, const Target& target) {
  thread_local Scoreboard<Event> board;
  WaitStatePass pass(target, board);
  insert_along_paths(code, pass);
}

}  // namespace wk::amdgpu
