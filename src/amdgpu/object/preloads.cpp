// Which SGPRs hold what when a wave starts.
#include <algorithm>

#include "amdgpu/object/descriptor.h"

namespace wk::amdgpu {
namespace {

unsigned sgprs_of(Preload value, const Target& target) {
  if (value == Preload::scratch_descriptor) return 4;
  if (value < Preload::private_size) return 2;
  const bool is_id = value >= Preload::workgroup_id_x && value <= Preload::workgroup_id_z;
  return is_id && target.has(Feature::workgroup_ids_in_ttmp) ? 0 : 1;
}

// Counts the SGPRs of the preloads from `first` up to, but without, `end`.
unsigned sgprs_between(Preload first, Preload end, Preloads preloads, const Target& target) {
  unsigned count = 0;
  for (auto index = static_cast<unsigned>(first); index < static_cast<unsigned>(end); ++index) {
    const auto value = static_cast<Preload>(index);
    if (preloads.has(value)) count += sgprs_of(value, target);
  }
  return count;
}

}  // namespace

unsigned user_sgpr_count(Preloads preloads, const Target& target) {
  using enum Preload;
  const unsigned count = sgprs_between(scratch_descriptor, workgroup_id_x, preloads, target);
  if (!target.has(Feature::sixteen_initial_sgprs_bug)) return count;
  return std::max(count, 16 - sgprs_between(workgroup_id_x, scratch_wave_offset, preloads, target));
}

unsigned preload_register(Preload value, Preloads preloads, const Target& target) {
  using enum Preload;
  if (value < workgroup_id_x) return sgprs_between(scratch_descriptor, value, preloads, target);
  // Ids y and z are the low and the high half of one register.
  if (sgprs_of(value, target) == 0) return isa::kTtmp0 + (value == workgroup_id_x ? 9 : 7);
  return user_sgpr_count(preloads, target) + sgprs_between(workgroup_id_x, value, preloads, target);
}

}  // namespace wk::amdgpu
