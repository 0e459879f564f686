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

// Processors that have the same opcodes, named after the first of them.
enum class InstructionSet : uint8_t {
  gfx6,
  gfx7,
  gfx8,
  gfx9_generic,
  gfx900,
  gfx904,
  gfx906,
  gfx908,
  gfx90a,
  gfx9_4_generic,
  gfx942,
  gfx950,
  gfx1010,
  gfx1011,
  gfx1030,
  gfx1100,
  gfx1150,
  gfx1200,
};
inline constexpr size_t kInstructionSetCount = static_cast<size_t>(InstructionSet::gfx1200) + 1;

// Whether an instruction exists is a question for isa::is_available(), not a feature.
enum class Feature : uint8_t {
  portable,  // Not a chip but any Vulkan device, whose driver makes the machine code.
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
  bfloat_conversion,  // One instruction rounds two floats to bfloats.
  inverse_two_pi,     // 1/(2π) is an inline constant.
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
  unified_vgpr_file,  // AGPRs follow the VGPRs in one file, and memory instructions reach them.
  scope_cache_bits,   // sc0, sc1 and nt, in place of glc and slc.
  l2_writeback,       // The L2 is not coherent with the host unless written back and invalidated.
  barrier_backs_off,  // s_barrier needs no drained counters.
  register_halves,    // Assembly names a 16-bit operand v0.l or v0.h.
  resultless_float_atomics,  // Its floating-point global atomics cannot return the old value.
                             // Errata.
  ds_negative_base_bug,
  mad64_overlap_bug,
  misaligned_lds_bug,
  fixed_sgpr_count_bug,
  sixteen_initial_sgprs_bug,
  flat_offset_bug,
  branch_offset_bug,     // A branch must not jump 0x3f dwords.
  scalar_write_hazards,  // Writes of SGPRs and EXEC may overtake earlier reads by other units.
  lds_branch_hazard,
  permlane_hazard,
  forwarding_hazards,  // VALU results need wait states in more cases.
  transcendental_use_hazard,
  shift64_high_register_bug,
  float8_vop1_bug,   // v_cvt_f32_fp8 and v_cvt_f32_bf8 are reliable only with SDWA.
  ignored_trap_bug,  // s_trap 2 may do nothing.
};
using Features = EnumSet<Feature, uint64_t>;

// What every kernel must declare under Feature::fixed_sgpr_count_bug.
inline constexpr unsigned kFixedSgprCount = 96;

// The values are those of the ELF header's flags.
enum class Setting : uint8_t { unsupported, any, off, on };

struct Processor {
  char name[16];  // NOLINT(*-avoid-c-arrays): a pointer would need a relocation at start-up.
  Generation generation;
  uint8_t elf_mach;
  Features features;
  uint8_t named_sgprs;   // s0 up to this one, without VCC.
  uint16_t vgpr_file;    // Per lane of a SIMD, in the default wave size.
  uint8_t vgpr_granule;  // In the default wave size.
  uint8_t max_waves;     // Per SIMD.
  uint32_t max_lds_bytes;
  InstructionSet instruction_set;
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
  Target() = default;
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
  Setting xnack() const { return xnack_; }

  bool passes_queue_to_traps() const {
    return generation() <= Generation::gfx8 && !has(Feature::portable);
  }

  // Distinct SGPRs and literals that one VALU instruction may read.
  unsigned constant_bus_limit() const { return generation() >= Generation::gfx10 ? 2 : 1; }

  // The immediate offsets, in bytes, that work on this chip. Scalar ones are multiples of four.
  OffsetRange offset_range(Addressing addressing) const;

  // Waves per SIMD. `sgprs` includes the hidden tail.
  unsigned occupancy(unsigned vgprs, unsigned sgprs, unsigned lds_bytes, unsigned group_size) const;
  // The most VGPRs, up to 256, that still allow this many waves per SIMD.
  unsigned vgprs_for_waves(unsigned waves) const;
  // The fewest VGPRs, AGPRs included, that keep a SIMD to this many waves, or all that a wave has.
  unsigned vgprs_to_limit_waves(unsigned waves) const;
  // The waves per SIMD that one group of this many work-items needs.
  unsigned waves_for_group(unsigned group_size) const;
  // The SGPRs that the hardware keeps after the named ones.
  unsigned hidden_sgprs(bool uses_vcc, bool uses_flat_scratch) const;
  // The SGPRs that a function may be given.
  unsigned usable_sgprs() const;

 private:
  explicit Target(const Processor& processor);
  void set_feature(std::string_view feature, bool enabled);
  void set_wave_size(unsigned lanes);
  void set_mode(Feature feature, Setting setting);
  unsigned vgpr_file() const;
  unsigned vgpr_granule() const;
  unsigned simds_per_group() const;

  const Processor* processor_ = nullptr;
  Features features_;
  uint8_t wave_size_ = 64;
  Setting xnack_ = Setting::unsupported;
  Setting sramecc_ = Setting::unsupported;
};

}  // namespace wk
