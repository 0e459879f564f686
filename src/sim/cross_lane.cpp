// Instructions that move data between lanes.
#include "sim/cross_lane.h"

#include <bit>
#include <cstring>
#include <optional>

#include "sim/bit_math.h"
#include "sim/fault.h"
#include "sim/units.h"

namespace wk::sim {
namespace {

using isa::Op;

unsigned within_quad(unsigned lane, unsigned selectors) {
  return (lane & ~3U) | (selectors >> 2 * (lane % 4) & 3);
}

// None if the lane that the control names is beyond the row or the wave.
std::optional<unsigned> dpp_source(unsigned control, unsigned lane) {
  const unsigned row = lane & ~15U;
  const unsigned column = lane % 16;
  const unsigned amount = control % 16;
  const auto only_if = [](bool exists, unsigned source) {
    return exists ? std::optional(source) : std::nullopt;
  };
  if (control < 0x100) return within_quad(lane, control);
  switch (control & ~15U) {
    case 0x100: return only_if(column + amount < 16, lane + amount);
    case 0x110: return only_if(column >= amount, lane - amount);
    case 0x120: return row | (column - amount) % 16;
    case 0x150: return row | amount;
    case 0x160: return lane ^ amount;
    default: break;
  }
  switch (control) {
    case 0x130: return only_if(lane < 63, lane + 1);
    case 0x134: return (lane + 1) % 64;
    case 0x138: return only_if(lane > 0, lane - 1);
    case 0x13c: return (lane - 1) % 64;
    case 0x140: return lane ^ 15;
    case 0x141: return lane ^ 7;
    case 0x142: return only_if(row > 0, row - 1);
    case 0x143: return only_if(lane >= 32, 31);
    default: wave_fault("{:#x} is no DPP control", control);
  }
}

const Row& source_row(Wave& wave, const Step& step, size_t source) {
  const isa::Operand& operand = step.instruction.src[source];
  if (!is_vector(operand)) wave_fault("source {} must be a VGPR", source);
  return *wave.rows(operand);
}

void read_lane(Wave& wave, const Step& step) {
  const unsigned lane =
      step.instruction.src[1] ? wave.read(step, 1) % wave.size : wave.first_active_lane();
  wave.write(step.instruction.dst[0], source_row(wave, step, 0)[lane]);
}

void write_lane(Wave& wave, const Step& step) {
  (*wave.rows(step.instruction.dst[0]))[wave.read(step, 1) % wave.size] = wave.read(step, 0);
}

// Each active lane gets `values` from the lane that `source_of` names; an inactive one gives zero.
void gather(Wave& wave, const Step& step, Row values, uint64_t readable, auto source_of) {
  Row& result = *wave.rows(step.instruction.dst[0]);
  for (const unsigned lane : LanesOf(wave.exec())) {
    const unsigned source = source_of(lane);
    result[lane] = has_lane(readable, source) ? values[source] : 0;
  }
}

void permute_in_rows(Wave& wave, const Step& step) {
  const auto& sources = step.instruction.src;
  const bool reads_inactive = sources[0].modifiers.has(isa::Modifier::op_sel);
  const bool writes_zeros = sources[1].modifiers.has(isa::Modifier::op_sel);
  const unsigned other_row = contains(step.name, "x16") ? 16 : 0;
  const Row values = source_row(wave, step, 0);
  Row& result = *wave.rows(step.instruction.dst[0]);
  for (const unsigned lane : LanesOf(wave.exec())) {
    const uint64_t column = is_vector(sources[1])
                                ? source_row(wave, step, 1)[lane]
                                : join(wave.read(step, 1), wave.read(step, 2)) >> 4 * (lane % 16);
    const unsigned source = ((lane & ~15U) ^ other_row) | column % 16;
    if (reads_inactive || has_lane(wave.exec(), source)) {
      result[lane] = values[source];
    } else if (writes_zeros) {
      result[lane] = 0;
    }
  }
}

void exchange_halves(Wave& wave, const Step& step) {
  if (wave.size == 32) return;
  gather(wave, step, source_row(wave, step, 0), wave.all_lanes,
         [](unsigned lane) { return lane ^ 32; });
}

// Exchanges each odd run of lanes in the result with the even run before it in the source.
template <unsigned kRun>
void swap_runs(Wave& wave, const Step& step) {
  Row& odd = *wave.rows(step.instruction.dst[0]);
  Row& even = *wave.rows(step.instruction.src[0]);
  const Row old_odd = odd;
  const Row old_even = even;
  for (const unsigned lane : LanesOf(wave.exec())) {
    const bool is_odd = (lane & kRun) != 0;
    (is_odd ? odd : even)[lane] = (is_odd ? old_even : old_odd)[lane ^ kRun];
  }
}

void swap_registers(Wave& wave, const Step& step) {
  const isa::Operand& left = step.instruction.dst[0];
  const isa::Operand& right = step.instruction.src[0];
  const auto shift = [](const isa::Operand& half) {
    return half.modifiers.has(isa::Modifier::op_sel) ? 16 : 0;
  };
  const uint32_t mask = step.op() == Op::v_swap_b16 ? 0xffff : UINT32_MAX;
  for (const unsigned lane : LanesOf(wave.exec())) {
    uint32_t& a = (*wave.rows(left))[lane];
    uint32_t& b = (*wave.rows(right))[lane];
    const uint32_t difference = (a >> shift(left) ^ b >> shift(right)) & mask;
    a ^= difference << shift(left);
    b ^= difference << shift(right);
  }
}

unsigned swizzled(unsigned pattern, unsigned lane) {
  const unsigned mask = pattern % 32;
  const unsigned middle = pattern >> 5 & 31;
  if (pattern >= 0xe000) return reverse_bits(lane) >> 27 >> std::popcount(mask) | (lane & mask);
  if (pattern >= 0xc000)
    return (lane & mask) | (((pattern & 0x400) != 0 ? lane - middle : lane + middle) & ~mask);
  if (pattern >= 0x8000) return within_quad(lane, pattern);
  return ((lane & mask) | middle) ^ pattern >> 10;
}

void swizzle(Wave& wave, const Step& step) {
  const unsigned pattern = step.instruction.offset & 0xffff;
  gather(wave, step, source_row(wave, step, 0), wave.exec(),
         [&](unsigned lane) { return (lane & 32) | swizzled(pattern, lane) % 32; });
  wave.counters.issue(step);
}

// The lane that a byte address names. gfx10 and gfx11 permute each half of a wave64 alone.
unsigned addressed_lane(Wave& wave, const Step& step, unsigned lane) {
  const Generation generation = wave.target.generation();
  const unsigned span =
      generation == Generation::gfx10 || generation == Generation::gfx11 ? 32 : wave.size;
  return (lane & ~(span - 1)) |
         (source_row(wave, step, 0)[lane] + step.instruction.offset) / 4 % span;
}

void permute_backward(Wave& wave, const Step& step) {
  const uint64_t readable = step.op() == Op::ds_bpermute_fi_b32 ? wave.all_lanes : wave.exec();
  gather(wave, step, source_row(wave, step, 1), readable,
         [&](unsigned lane) { return addressed_lane(wave, step, lane); });
  wave.counters.issue(step);
}

void permute_forward(Wave& wave, const Step& step) {
  Row sent{};
  for (const unsigned lane : LanesOf(wave.exec()))
    sent[addressed_lane(wave, step, lane)] = source_row(wave, step, 1)[lane];
  gather(wave, step, sent, wave.all_lanes, [](unsigned lane) { return lane; });
  wave.counters.issue(step);
}

}  // namespace

uint64_t apply_dpp(Wave& wave, const Step& step, Row* moved) {
  const isa::Instruction& instruction = step.instruction;
  const bool is_dpp8 = instruction.encoding == isa::Encoding::dpp8 ||
                       instruction.encoding == isa::Encoding::vop3_dpp8;
  auto dpp = std::bit_cast<isa::DppControl>(instruction.offset);
  if (is_dpp8)
    dpp = {.bound_ctrl = true,
           .fetch_inactive = (instruction.offset >> isa::kDpp8FetchInactive & 1) != 0};
  const uint64_t readable = dpp.fetch_inactive ? wave.all_lanes : wave.exec();
  const Row* values = &source_row(wave, step, 0);

  uint64_t written = 0;
  for (unsigned lane = 0; lane < wave.size; ++lane) {
    const std::optional<unsigned> source =
        is_dpp8 ? (lane & ~7U) | (instruction.offset >> 3 * (lane % 8) & 7)
                : dpp_source(dpp.control, lane);
    const bool is_valid = source && has_lane(readable, *source);
    for (size_t dword = 0; dword < instruction.src[0].dwords; ++dword) {
      moved[dword][lane] = is_valid ? values[dword][*source] : 0;
    }
    if ((is_valid || dpp.bound_ctrl) && has_lane(dpp.row_mask, lane / 16) &&
        has_lane(dpp.bank_mask, lane / 4 % 4)) {
      written |= uint64_t{1} << lane;
    }
  }
  return written & wave.exec();
}

Executor bind_cross_lane(Step& step, const Target& /*target*/) {
  using enum Op;
  switch (step.op()) {
    case v_readlane_b32:
    case v_readfirstlane_b32: return read_lane;
    case v_writelane_b32: return write_lane;
    case v_permlane16_b32:
    case v_permlanex16_b32:
    case v_permlane16_var_b32:
    case v_permlanex16_var_b32: return permute_in_rows;
    case v_permlane64_b32: return exchange_halves;
    case v_permlane16_swap_b32: return swap_runs<16>;
    case v_permlane32_swap_b32: return swap_runs<32>;
    case v_swap_b16:
    case v_swap_b32: return swap_registers;
    case ds_swizzle_b32: return swizzle;
    case ds_bpermute_b32:
    case ds_bpermute_fi_b32: return permute_backward;
    case ds_permute_b32: return permute_forward;
    default: return nullptr;
  }
}

}  // namespace wk::sim
