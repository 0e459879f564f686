#include "amdgpu/object/descriptor.h"

#include <algorithm>
#include <bit>

#include "support/strings.h"

namespace wk::amdgpu {
namespace {

using enum Generation;

// The descriptor's words, as positions of their first bits.
enum Position : uint16_t {
  kLdsBytes = 0,
  kPrivateBytes = 4 * 8,
  kKernargBytes = 8 * 8,
  kRsrc3 = 44 * 8,
  kRsrc1 = 48 * 8,
  kRsrc2 = 52 * 8,
  kProperties = 56 * 8,
};

unsigned first_agpr(const KernelDescriptor& descriptor) {
  return align_up<unsigned>(std::max<unsigned>(descriptor.vgprs, 1), 4);
}

unsigned allocated_vgprs(const KernelDescriptor& descriptor, const Target& target) {
  return std::max<unsigned>(total_vgprs(descriptor, target), descriptor.reserved_vgprs);
}

template <class Visit>
void visit_preloads(const KernelDescriptor& descriptor, const Target& target, Visit field) {
  using enum Preload;
  const Preloads preloads = descriptor.preloads;
  const bool is_architected = target.has(Feature::architected_flat_scratch);
  const auto user = [&](std::string_view name, Preload value) {
    field(name, preloads.has(value), kProperties + static_cast<unsigned>(value));
  };
  field("user_sgpr_count", user_sgpr_count(preloads, target), kRsrc2 + 1);
  if (!is_architected) user("user_sgpr_private_segment_buffer", scratch_descriptor);
  user("user_sgpr_dispatch_ptr", dispatch_pointer);
  user("user_sgpr_queue_ptr", queue_pointer);
  user("user_sgpr_kernarg_segment_ptr", kernarg_pointer);
  user("user_sgpr_dispatch_id", dispatch_id);
  if (!is_architected) user("user_sgpr_flat_scratch_init", flat_scratch_init);
  user("user_sgpr_private_segment_size", private_size);
  field(is_architected ? "enable_private_segment" : "system_sgpr_private_segment_wavefront_offset",
        descriptor.uses_scratch || preloads.has(scratch_wave_offset), kRsrc2);
  field("system_sgpr_workgroup_id_x", preloads.has(workgroup_id_x), kRsrc2 + 7);
  field("system_sgpr_workgroup_id_y", preloads.has(workgroup_id_y), kRsrc2 + 8);
  field("system_sgpr_workgroup_id_z", preloads.has(workgroup_id_z), kRsrc2 + 9);
  field("system_sgpr_workgroup_info", preloads.has(workgroup_info), kRsrc2 + 10);
  field("system_vgpr_workitem_id", std::max<unsigned>(descriptor.workitem_id_dimensions, 1) - 1,
        kRsrc2 + 11);
}

// Calls field(directive, value, position) for each field that holds its directive's own value.
template <class Visit>
void visit_fields(const KernelDescriptor& descriptor, uint64_t code_bytes, const Target& target,
                  Visit field) {
  const Generation generation = target.generation();
  field("group_segment_fixed_size", descriptor.lds_bytes, kLdsBytes);
  field("private_segment_fixed_size", descriptor.private_bytes, kPrivateBytes);
  field("kernarg_size", descriptor.kernarg_bytes, kKernargBytes);
  visit_preloads(descriptor, target, field);
  field("uses_dynamic_stack", descriptor.uses_dynamic_stack, kProperties + 11);
  field("float_denorm_mode_32", descriptor.denormals_f32, kRsrc1 + 16);
  field("float_denorm_mode_16_64", descriptor.denormals_f16_f64, kRsrc1 + 18);
  if (generation < gfx12) {
    field("dx10_clamp", descriptor.dx10_clamp, kRsrc1 + 21);
    field("ieee_mode", descriptor.ieee_mode, kRsrc1 + 23);
  }
  if (target.has(Feature::unified_vgpr_file)) {
    field("tg_split", target.has(Feature::threadgroup_split), kRsrc3 + 16);
  }
  if (generation >= gfx10) {
    field("wavefront_size32", target.wave_size() == 32, kProperties + 10);
    field("workgroup_processor_mode", !target.has(Feature::cu_mode), kRsrc1 + 29);
    field("memory_ordered", 1, kRsrc1 + 30);
    field("forward_progress", 1, kRsrc1 + 31);
  }
  if (generation >= gfx11) {
    const uint64_t cache_lines = divide_up(code_bytes, 128);
    field("inst_pref_size", std::min(cache_lines, low_bits(generation == gfx11 ? 6 : 8)),
          kRsrc3 + 4);
  }
}

unsigned blocks(unsigned registers, unsigned granule) {
  return divide_up(std::max(registers, 1U), granule) - 1;
}

}  // namespace

unsigned total_sgprs(const KernelDescriptor& descriptor, const Target& target) {
  if (target.has(Feature::fixed_sgpr_count_bug)) return kFixedSgprCount;
  return descriptor.sgprs +
         target.hidden_sgprs(descriptor.uses_vcc,
                             descriptor.preloads.has(Preload::flat_scratch_init));
}

unsigned total_vgprs(const KernelDescriptor& descriptor, const Target& target) {
  if (descriptor.agprs > 0 && target.has(Feature::unified_vgpr_file))
    return first_agpr(descriptor) + descriptor.agprs;
  return std::max(descriptor.vgprs, descriptor.agprs);
}

std::array<uint8_t, kDescriptorBytes> encode_descriptor(const KernelDescriptor& descriptor,
                                                        uint64_t code_bytes, const Target& target) {
  std::array<uint32_t, kDescriptorBytes / 4> words{};
  const auto put = [&](std::string_view /*directive*/, uint32_t value, unsigned position) {
    words[position / 32] |= value << position % 32;
  };
  visit_fields(descriptor, code_bytes, target, put);
  const bool is_unified = target.has(Feature::unified_vgpr_file);
  put("",
      blocks(allocated_vgprs(descriptor, target), is_unified || target.wave_size() == 32 ? 8 : 4),
      kRsrc1);
  if (target.generation() < gfx10) put("", blocks(total_sgprs(descriptor, target), 8), kRsrc1 + 6);
  if (is_unified) put("", blocks(first_agpr(descriptor), 4), kRsrc3);
  return std::bit_cast<std::array<uint8_t, kDescriptorBytes>>(words);
}

void print_descriptor(const KernelDescriptor& descriptor, uint64_t code_bytes, const Target& target,
                      std::string& text) {
  const auto line = [&](std::string_view directive, uint32_t value, unsigned /*position*/ = 0) {
    append(text, "\t\t.amdhsa_{} {}\n", directive, value);
  };
  visit_fields(descriptor, code_bytes, target, line);
  line("next_free_vgpr", allocated_vgprs(descriptor, target));
  // The assembler counts FLAT_SCRATCH even on gfx6, which has none, and cannot be told otherwise.
  constexpr unsigned kAssumedTail = 4;
  line("next_free_sgpr",
       target.has(Feature::flat_addressing)
           ? descriptor.sgprs
           : std::max(total_sgprs(descriptor, target), kAssumedTail) - kAssumedTail);
  line("reserve_vcc", descriptor.uses_vcc ? 1 : 0);
  if (target.has(Feature::unified_vgpr_file)) line("accum_offset", first_agpr(descriptor));
  if (target.has(Feature::flat_addressing) && !target.has(Feature::architected_flat_scratch)) {
    line("reserve_flat_scratch", descriptor.preloads.has(Preload::flat_scratch_init) ? 1 : 0);
  }
}

}  // namespace wk::amdgpu
