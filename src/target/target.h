// AMD processors, and a target: one processor with its settings.
//
// Passes ask for a feature or a limit, never for a chip's name.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "support/bits.h"

namespace wk {

enum class Generation : uint8_t { gfx6 = 6, gfx7, gfx8, gfx9, gfx10, gfx11, gfx12 };

// Whether an instruction exists is a question for isa::is_available(), not a feature.
enum class Feature : uint8_t {
  flat_addressing,
  flat_for_global,           // Without global_*, reach global memory by flat_*, not buffer_*.
  global_instructions,       // global_*
  scratch_instructions,      // Private memory goes through scratch_*, not buffer_*.
  architected_flat_scratch,  // The hardware sets up FLAT_SCRATCH.
  aperture_registers,        // src_shared_base and src_private_base
  packed_workitem_ids,       // v0 holds x, y and z.
  workgroup_ids_in_ttmp,
  unaligned_global_access,
  unaligned_local_access,
  unaligned_scratch_access,
  half_arithmetic,  // 16-bit VALU instructions
  packed_half,
  packed_f32,
  fast_fma_f32,
  inverse_two_pi,  // 1/(2π) is an inline constant.
  vop3_literal,
  sdwa,
  dpp,
  dual_issue,  // VOPD
  agprs,
  aligned_vgpr_tuples,
  lds_needs_m0,
  xnack,    // Accesses may be replayed: the setting is on or "any".
  sramecc,  // The setting is on or "any".
  cu_mode,
  threadgroup_split,
  // Errata.
  ds_negative_base_bug,
  mad64_overlap_bug,
  misaligned_lds_bug,
  fixed_sgpr_count_bug,
  sixteen_initial_sgprs_bug,
};
using Features = EnumSet<Feature, uint64_t>;

// The values are those of the ELF header's flags.
enum class Setting : uint8_t { unsupported, any, off, on };

struct Processor {
  std::string_view name;
  Generation generation;
  uint8_t elf_mach;
  Features features;
  uint8_t named_sgprs;   // s0 up to this one, without VCC.
  uint16_t vgpr_file;    // Per lane of a SIMD, in the default wave size.
  uint8_t vgpr_granule;  // In the default wave size.
  uint8_t max_waves;     // Per SIMD.
  uint32_t max_lds_bytes;
};

std::span<const Processor> processors();

struct OffsetRange {
  int32_t min = 0;
  int32_t max = 0;

  constexpr bool contains(int64_t offset) const { return offset >= min && offset <= max; }
};

enum class Addressing : uint8_t { scalar, buffer, flat, global, scratch, local };

class Target {
 public:
  // `id` is like "gfx90a:xnack-" or "tahiti"; `features` is llc's -mattr list. Fails on an
  // unknown processor or feature.
  static Target parse(std::string_view id, std::string_view features = {});
  static Target from_elf_flags(uint32_t flags, unsigned wave_size);

  const Processor& processor() const { return *processor_; }
  std::string_view name() const { return processor_->name; }
  Generation generation() const { return processor_->generation; }
  bool has(Feature feature) const { return features_.has(feature); }
  unsigned wave_size() const { return wave_size_; }
  unsigned lane_mask_dwords() const { return wave_size_ / 32; }
  std::string id() const;  // "gfx90a:sramecc+:xnack-"
  uint32_t elf_flags() const;

  // Distinct SGPRs and literals that one VALU instruction may read.
  unsigned constant_bus_limit() const { return generation() >= Generation::gfx10 ? 2 : 1; }

  // The immediate offsets, in bytes, that work on this chip. Scalar ones are multiples of four.
  OffsetRange offset_range(Addressing addressing) const;

  // Waves per SIMD. `sgprs` includes the hidden tail.
  unsigned occupancy(unsigned vgprs, unsigned sgprs, unsigned lds_bytes, unsigned group_size) const;
  // The most VGPRs, up to 256, that still allow this many waves per SIMD.
  unsigned vgprs_for_waves(unsigned waves) const;
  // The waves per SIMD that one group of this many work-items needs.
  unsigned waves_for_group(unsigned group_size) const;
  // The SGPRs that the hardware keeps after the named ones.
  unsigned hidden_sgprs(bool uses_vcc, bool uses_flat_scratch) const;

 private:
  const Processor* processor_ = nullptr;
  Features features_;
  uint8_t wave_size_ = 64;
  Setting xnack_ = Setting::unsupported;
  Setting sramecc_ = Setting::unsupported;
};

}  // namespace wk
