// A target's offset ranges, and how its registers and LDS limit the waves in flight.
#include <algorithm>

#include "target/target.h"

namespace wk {
namespace {

using enum Generation;

constexpr OffsetRange signed_bits(unsigned width, int32_t step = 1) {
  return {-(1 << (width - 1)), (1 << (width - 1)) - step};
}
constexpr OffsetRange unsigned_bits(unsigned width, int32_t step = 1) {
  return {0, (1 << width) - step};
}

OffsetRange scalar_offsets(Generation generation) {
  switch (generation) {
    case gfx6: return unsigned_bits(10, 4);
    case gfx7: return {0, INT32_MAX - 3};  // With a literal.
    case gfx8: return unsigned_bits(20, 4);
    case gfx12: return signed_bits(24, 4);
    default: return signed_bits(21, 4);
  }
}

OffsetRange global_offsets(Generation generation) {
  if (generation < gfx9) return {};
  return signed_bits(generation == gfx12 ? 24 : generation == gfx10 ? 12 : 13);
}

unsigned waves_for_sgprs(unsigned sgprs, Generation generation) {
  if (generation >= gfx10) return ~0U;
  if (generation >= gfx8) return sgprs <= 80 ? 10 : sgprs <= 88 ? 9 : sgprs <= 100 ? 8 : 7;
  return std::max(5U, 512 / align_up(std::max(sgprs, 1U), 8));
}

}  // namespace

OffsetRange Target::offset_range(Addressing addressing) const {
  const OffsetRange global = global_offsets(generation());
  const OffsetRange forwards{0, global.max};
  switch (addressing) {
    case Addressing::scalar: return scalar_offsets(generation());
    case Addressing::buffer: return unsigned_bits(generation() == gfx12 ? 23 : 12);
    case Addressing::local: return unsigned_bits(16);
    case Addressing::global: return global;
    case Addressing::flat:
      if (has(Feature::flat_offset_bug)) return {};
      return generation() == gfx12 ? global : forwards;
    // Negative ones fail on gfx9, and on gfx10.1 unless aligned.
    case Addressing::scratch:
      return generation() == gfx9 || has(Feature::flat_offset_bug) ? forwards : global;
  }
  return {};
}

// A wave of twice the default size takes two registers for each that it names.
unsigned Target::vgpr_file() const {
  return processor_->vgpr_file / (generation() >= gfx10 ? lane_mask_dwords() : 1);
}
unsigned Target::vgpr_granule() const {
  return processor_->vgpr_granule / (generation() >= gfx10 ? lane_mask_dwords() : 1);
}

unsigned Target::simds_per_group() const { return has(Feature::cu_mode) ? 2 : 4; }

unsigned Target::occupancy(unsigned vgprs, unsigned sgprs, unsigned lds_bytes,
                           unsigned group_size) const {
  const unsigned units = generation() >= gfx10 && !has(Feature::cu_mode) ? 2 : 1;
  const unsigned group_waves = divide_up(std::max(group_size, 1U), wave_size());
  unsigned groups = processor_->max_waves * simds_per_group() / group_waves;
  if (group_waves > 1) groups = std::min(groups, 16 * units);  // Each needs a barrier.
  if (lds_bytes > 0) {
    const unsigned block = generation() == gfx6                ? 256
                           : processor_->max_lds_bytes > 65536 ? 1280
                                                               : 512;
    groups = std::min(groups, processor_->max_lds_bytes * units / align_up(lds_bytes, block));
  }
  return std::max(1U, std::min({divide_up(groups * group_waves, simds_per_group()),
                                vgpr_file() / align_up(std::max(vgprs, 1U), vgpr_granule()),
                                waves_for_sgprs(sgprs, generation())}));
}

unsigned Target::vgprs_for_waves(unsigned waves) const {
  return std::min(256U, vgpr_file() / std::max(waves, 1U) / vgpr_granule() * vgpr_granule());
}

unsigned Target::vgprs_to_limit_waves(unsigned waves) const {
  if (waves >= processor_->max_waves) return 0;
  const unsigned most_in_a_wave = has(Feature::unified_vgpr_file) ? 512 : 256;
  waves = std::max(waves, vgpr_file() / align_up(most_in_a_wave, vgpr_granule()));
  return vgpr_file() / (waves + 1) / vgpr_granule() * vgpr_granule() + 1;
}

unsigned Target::waves_for_group(unsigned group_size) const {
  return divide_up(divide_up(group_size, wave_size()), simds_per_group());
}

unsigned Target::hidden_sgprs(bool uses_vcc, bool uses_flat_scratch) const {
  if (generation() < gfx10) {
    if (uses_flat_scratch || has(Feature::architected_flat_scratch)) {
      if (generation() >= gfx7) return generation() >= gfx8 ? 6 : 4;
    }
    if (has(Feature::xnack)) return 4;
  }
  return uses_vcc ? 2 : 0;
}

unsigned Target::usable_sgprs() const {
  // Before gfx8, LLVM's assembler counts the hidden ones against the named ones.
  const unsigned hidden = generation() < Generation::gfx8 ? hidden_sgprs(true, true) : 0;
  return processor().named_sgprs - hidden;
}

}  // namespace wk
