// Every processor, as a member of a family. The ELF numbers are EF_AMDGPU_MACH.
#include <algorithm>
#include <array>

#include "target/target.h"

namespace wk {
namespace {

using enum Feature;
using Set = InstructionSet;

constexpr uint32_t kKiB = 1024;
constexpr unsigned kLongestHiddenTail = 6;

constexpr Features kSinceGfx7{flat_addressing, flat_for_global, unaligned_global_access};
constexpr Features kSinceGfx8 = kSinceGfx7 | Features{half_arithmetic, inverse_two_pi, sdwa, dpp};
constexpr Features kSinceGfx9 =
    kSinceGfx8 | Features{global_instructions,      aperture_registers, unaligned_local_access,
                          unaligned_scratch_access, packed_half,        fast_fma_f32};
constexpr Features kSinceGfx10 = kSinceGfx9 | Features{vop3_literal, barrier_backs_off};
constexpr Features kArchitectedScratch{scratch_instructions, architected_flat_scratch};
constexpr Features kSinceGfx11 = (kSinceGfx10 - sdwa) | kArchitectedScratch |
                                 Features{packed_workitem_ids, dual_issue, permlane_hazard};

constexpr Features kCdna2 = kSinceGfx9 | Features{xnack,
                                                  sramecc,
                                                  agprs,
                                                  unified_vgpr_file,
                                                  aligned_vgpr_tuples,
                                                  packed_f32,
                                                  packed_workitem_ids,
                                                  l2_writeback,
                                                  barrier_backs_off};
constexpr Features kCdna3 =
    kCdna2 | kArchitectedScratch | Features{scope_cache_bits, forwarding_hazards};
constexpr Features kRdna1Errata{misaligned_lds_bug,   flat_offset_bug,   branch_offset_bug,
                                scalar_write_hazards, lds_branch_hazard, permlane_hazard};
constexpr Features kRdna3Errata{mad64_overlap_bug, ignored_trap_bug, transcendental_use_hazard};

constexpr Processor with_vgprs(Processor family, uint16_t file, uint8_t granule, uint8_t waves) {
  family.vgpr_file = file;
  family.vgpr_granule = granule;
  family.max_waves = waves;
  return family;
}

// Each family leaves the name and the ELF number to its members.
constexpr Processor family(Generation generation, Set set, Features features) {
  const bool is_rdna = generation >= Generation::gfx10;
  Processor family{.generation = generation, .features = features, .instruction_set = set};
  family.named_sgprs = is_rdna ? 106 : generation >= Generation::gfx8 ? 102 : 104;
  family.max_lds_bytes = (set == Set::gfx6 ? 32 : set == Set::gfx950 ? 160 : 64) * kKiB;
  return with_vgprs(family, 256, 4, 10);
}

constexpr Processor gcn5(Set set) { return family(Generation::gfx9, set, kSinceGfx9 | xnack); }
constexpr Processor cdna(Set set, Features features) {
  return with_vgprs(family(Generation::gfx9, set, features), 512, 8, 8);
}
constexpr Processor rdna1(Set set) {
  return with_vgprs(family(Generation::gfx10, set, kSinceGfx10 | kRdna1Errata | xnack), 1024, 8,
                    20);
}
constexpr Processor later_rdna(Generation generation, Set set, Features features) {
  return with_vgprs(family(generation, set, features), 1024, 16, 16);
}
constexpr Processor with_large_file(const Processor& family) {
  return with_vgprs(family, 1536, 24, 16);
}

constexpr Processor kGfx6 =
    family(Generation::gfx6, Set::gfx6, {lds_needs_m0, ds_negative_base_bug});
constexpr Processor kGfx7 = family(Generation::gfx7, Set::gfx7, kSinceGfx7 | lds_needs_m0);
constexpr Processor kGfx8 = family(Generation::gfx8, Set::gfx8, kSinceGfx8 | lds_needs_m0);
constexpr Processor kRdna2 = later_rdna(Generation::gfx10, Set::gfx1030, kSinceGfx10);
constexpr Processor kRdna3 =
    later_rdna(Generation::gfx11, Set::gfx1100, kSinceGfx11 | kRdna3Errata | register_halves);
constexpr Processor kRdna35 =
    later_rdna(Generation::gfx11, Set::gfx1150, kSinceGfx11 | register_halves);
constexpr Processor kRdna4 =
    later_rdna(Generation::gfx12, Set::gfx1200, kSinceGfx11 | workgroup_ids_in_ttmp);

constexpr Processor member(std::string_view name, uint8_t elf_mach, Processor family,
                           Features extra = {}) {
  std::ranges::copy(name, std::begin(family.name));
  family.elf_mach = elf_mach;
  family.features |= extra;
  if (extra.has(fixed_sgpr_count_bug)) family.named_sgprs = kFixedSgprCount - kLongestHiddenTail;
  return family;
}

constexpr std::array kProcessors{
    member("gfx600", 0x20, kGfx6, fast_fma_f32),
    member("gfx601", 0x21, kGfx6),
    member("gfx602", 0x3a, kGfx6),
    member("gfx700", 0x22, kGfx7),
    member("gfx701", 0x23, kGfx7, fast_fma_f32),
    member("gfx702", 0x24, kGfx7, fast_fma_f32),
    member("gfx703", 0x25, kGfx7),
    member("gfx704", 0x26, kGfx7),
    member("gfx705", 0x3b, kGfx7),
    member("gfx801", 0x28, kGfx8, {fast_fma_f32, xnack}),
    member("gfx802", 0x29, kGfx8, fixed_sgpr_count_bug),
    member("gfx803", 0x2a, kGfx8),
    member("gfx805", 0x3c, kGfx8, fixed_sgpr_count_bug),
    member("gfx810", 0x2b, kGfx8, xnack),
    member("gfx900", 0x2c, gcn5(Set::gfx900)),
    member("gfx902", 0x2d, gcn5(Set::gfx900)),
    member("gfx904", 0x2e, gcn5(Set::gfx904)),
    member("gfx906", 0x2f, gcn5(Set::gfx906), sramecc),
    member("gfx908", 0x30, gcn5(Set::gfx908), {sramecc, agprs, resultless_float_atomics}),
    member("gfx909", 0x31, gcn5(Set::gfx900)),
    member("gfx90a", 0x3f, cdna(Set::gfx90a, kCdna2), shift64_high_register_bug),
    member("gfx90c", 0x32, gcn5(Set::gfx900)),
    member("gfx942", 0x4c, cdna(Set::gfx942, kCdna3), float8_vop1_bug),
    member("gfx950", 0x4f, cdna(Set::gfx950, kCdna3), bfloat_conversion),
    member("gfx1010", 0x33, rdna1(Set::gfx1010)),
    member("gfx1011", 0x34, rdna1(Set::gfx1011)),
    member("gfx1012", 0x35, rdna1(Set::gfx1011)),
    member("gfx1013", 0x42, rdna1(Set::gfx1010)),
    member("gfx1030", 0x36, kRdna2),
    member("gfx1031", 0x37, kRdna2),
    member("gfx1032", 0x38, kRdna2),
    member("gfx1033", 0x39, kRdna2),
    member("gfx1034", 0x3e, kRdna2),
    member("gfx1035", 0x3d, kRdna2),
    member("gfx1036", 0x45, kRdna2),
    member("gfx1100", 0x41, with_large_file(kRdna3), sixteen_initial_sgprs_bug),
    member("gfx1101", 0x46, with_large_file(kRdna3)),
    member("gfx1102", 0x47, kRdna3, sixteen_initial_sgprs_bug),
    member("gfx1103", 0x44, kRdna3),
    member("gfx1150", 0x43, kRdna35),
    member("gfx1151", 0x4a, with_large_file(kRdna35)),
    member("gfx1152", 0x55, kRdna35),
    member("gfx1153", 0x58, kRdna35),
    member("gfx1200", 0x48, with_large_file(kRdna4)),
    member("gfx1201", 0x4e, with_large_file(kRdna4)),
    // A generic target has what all of its family has, and the errata of any.
    member("gfx9-generic", 0x51, gcn5(Set::gfx9_generic)),
    member("gfx9-4-generic", 0x5f, cdna(Set::gfx9_4_generic, kCdna3), float8_vop1_bug),
    member("gfx10-1-generic", 0x52, rdna1(Set::gfx1010)),
    member("gfx10-3-generic", 0x53, kRdna2),
    member("gfx11-generic", 0x54, kRdna3, sixteen_initial_sgprs_bug),
    member("gfx12-generic", 0x59, kRdna4),
};

}  // namespace

std::span<const Processor> processors() { return kProcessors; }

}  // namespace wk
