#include "sim/wave_start.h"

#include <algorithm>
#include <cstring>
#include <initializer_list>

#include "sim/buffer_descriptor.h"
#include "support/error.h"

namespace wk::sim {
namespace {

using amdgpu::Preload;

// Adding a wave's offset to the base carries, as it may on a chip.
constexpr uint64_t kScratchBase = 0x7ff0'ffff'0000;
constexpr uint32_t kScratchWaveStride = 1 << 24;
// gfx7 and gfx8 count flat scratch from a base that code does not see.
constexpr uint32_t kFlatScratchOffset = 0x1000;
constexpr unsigned kKernargPreloadStub = 256;

constexpr auto kUserSgprs = std::to_array<std::pair<Preload, unsigned>>({
    {Preload::scratch_descriptor, 4},
    {Preload::dispatch_pointer, 2},
    {Preload::queue_pointer, 2},
    {Preload::kernarg_pointer, 2},
    {Preload::dispatch_id, 2},
    {Preload::flat_scratch_init, 2},
    {Preload::private_size, 1},
});
constexpr std::array kSystemSgprs{Preload::workgroup_id_x, Preload::workgroup_id_y,
                                  Preload::workgroup_id_z, Preload::workgroup_info,
                                  Preload::scratch_wave_offset};

uint32_t scratch_offset(const Wave& wave) { return (wave.index + 1) * kScratchWaveStride; }

// Of a preloaded value. The scratch descriptor has two more words.
uint64_t preloaded(Preload value, const Wave& wave, const Extent& group_id, unsigned waves) {
  const Dispatch& dispatch = wave.machine.dispatch;
  switch (value) {
    case Preload::scratch_descriptor: return kScratchBase | BufferDescriptor::kSwizzle;
    case Preload::dispatch_pointer: return dispatch.packet_address;
    case Preload::queue_pointer: return dispatch.queue_address;
    case Preload::kernarg_pointer: return dispatch.kernarg_address;
    case Preload::dispatch_id: return 0;
    case Preload::flat_scratch_init:
      if (wave.target.generation() >= Generation::gfx9) return kScratchBase;
      return join(kFlatScratchOffset, dispatch.private_bytes);
    case Preload::private_size: return dispatch.private_bytes;
    case Preload::workgroup_id_x: return group_id[0];
    case Preload::workgroup_id_y: return group_id[1];
    case Preload::workgroup_id_z: return group_id[2];
    case Preload::workgroup_info: {
      const unsigned index_shift = wave.target.generation() >= Generation::gfx10 ? 20 : 6;
      return (wave.index == 0 ? 1U << 31 : 0) | wave.index << index_shift | waves;
    }
    case Preload::scratch_wave_offset: return scratch_offset(wave);
  }
  return 0;
}

void set_sgprs(Wave& wave, const Extent& group_id, unsigned waves) {
  const amdgpu::LoadedKernel& kernel = wave.machine.kernel;
  const amdgpu::Preloads preloads = kernel.kernel.descriptor.preloads;
  const auto value_of = [&](Preload value) { return preloaded(value, wave, group_id, waves); };

  unsigned next = 0;
  for (const auto& [value, dwords] : kUserSgprs) {
    if (!preloads.has(value)) continue;
    wave.write(isa::Operand::sgpr(next, dwords), value_of(value));
    if (value == Preload::scratch_descriptor)
      wave.set_sgpr_pair(2, join(UINT32_MAX, BufferDescriptor::kAddLane));
    next += dwords;
  }
  const std::span<const uint8_t> kernarg =
      wave.machine.memory.region_near(wave.machine.dispatch.kernarg_address)->bytes;
  for (size_t i = 0; i < kernel.preloaded_kernarg_dwords; ++i) {
    const size_t offset = (kernel.first_preloaded_kernarg_dword + i) * sizeof(uint32_t);
    if (offset >= kernarg.size()) break;
    std::memcpy(&wave.sgprs[next + i], &kernarg[offset],
                std::min(sizeof(uint32_t), kernarg.size() - offset));
  }

  if (wave.target.has(Feature::workgroup_ids_in_ttmp)) {
    const auto id = [&](Preload axis) { return preloads.has(axis) ? value_of(axis) : 0; };
    wave.sgprs[isa::kTtmp0 + 7] =
        id(Preload::workgroup_id_z) << 16 | (id(Preload::workgroup_id_y) & 0xffff);
    wave.sgprs[isa::kTtmp0 + 8] = wave.index << 25;
    wave.sgprs[isa::kTtmp0 + 9] = id(Preload::workgroup_id_x);
    return;
  }
  next = kernel.user_sgprs;
  for (const Preload value : kSystemSgprs) {
    if (preloads.has(value)) wave.sgprs[next++] = value_of(value);
  }
}

void set_workitem_ids(Wave& wave, const Extent& group_size) {
  const unsigned dimensions = wave.machine.kernel.kernel.descriptor.workitem_id_dimensions;
  const bool is_packed = wave.target.has(Feature::packed_workitem_ids);
  for (const unsigned lane : LanesOf(wave.exec())) {
    uint32_t rest = wave.index * wave.size + lane;
    wave.vgprs[0][lane] = 0;
    for (unsigned axis = 0; axis < dimensions; ++axis) {
      const uint32_t id = rest % group_size[axis];
      rest /= group_size[axis];
      if (is_packed) {
        wave.vgprs[0][lane] |= id << 10 * axis;
      } else {
        wave.vgprs[axis][lane] = id;
      }
    }
  }
}

}  // namespace

void check_descriptor(const amdgpu::LoadedKernel& kernel) {
  const amdgpu::Preloads preloads = kernel.kernel.descriptor.preloads;
  const auto require = [&](bool condition, std::string_view complaint) {
    if (!condition) fault("kernel '{}' cannot start: its descriptor {}", kernel.name, complaint);
  };
  unsigned user_sgprs = kernel.preloaded_kernarg_dwords;
  for (const auto& [value, dwords] : kUserSgprs) user_sgprs += preloads.has(value) ? dwords : 0;
  require(user_sgprs <= kernel.user_sgprs, "enables more user SGPRs than it counts");

  const Target& target = kernel.target;
  const auto initial_sgprs =
      kernel.user_sgprs +
      std::ranges::count_if(kSystemSgprs, [&](Preload value) { return preloads.has(value); });
  require(!target.has(Feature::sixteen_initial_sgprs_bug) || target.wave_size() == 64 ||
              initial_sgprs >= 16,
          "must initialize 16 SGPRs on this chip");
  require(!target.has(Feature::fixed_sgpr_count_bug) || kernel.sgprs_with_tail == 96,
          "must declare 96 SGPRs on this chip");
  require(!target.has(Feature::architected_flat_scratch) ||
              !preloads.has_any({Preload::scratch_descriptor, Preload::flat_scratch_init}),
          "asks for scratch registers that this chip does not have");
}

void start_wave(Wave& wave, const Extent& group_id, const Extent& group_size) {
  const amdgpu::LoadedKernel& kernel = wave.machine.kernel;
  const amdgpu::KernelDescriptor& descriptor = kernel.kernel.descriptor;
  const unsigned items = group_size[0] * group_size[1] * group_size[2];

  wave.pc = kernel.entry + (kernel.preloaded_kernarg_dwords > 0 ? kKernargPreloadStub : 0);
  wave.scratch_address = kScratchBase + scratch_offset(wave);
  wave.mode.bits =
      kernel.rounding |
      (descriptor.denormals_f32 | descriptor.denormals_f16_f64 << 2) << Mode::kDenormalShift |
      (descriptor.dx10_clamp ? Mode::kDx10Clamp : 0) | (descriptor.ieee_mode ? Mode::kIeee : 0);
  wave.set_exec(low_bits(items - wave.index * wave.size));
  // Large junk would pass for a bound on LDS.
  if (wave.target.has(Feature::lds_needs_m0)) wave.sgprs[isa::kM0] = 0;
  set_sgprs(wave, group_id, divide_up(items, wave.size));
  set_workitem_ids(wave, group_size);
}

bool is_flat_scratch_ready(const Wave& wave) {
  if (wave.target.has(Feature::architected_flat_scratch)) return true;
  const uint64_t expected = wave.target.generation() >= Generation::gfx9
                                ? wave.scratch_address
                                : join(wave.machine.dispatch.private_bytes,
                                       (kFlatScratchOffset + scratch_offset(wave)) >> 8);
  return wave.sgpr_pair(isa::kFlatScratch) == expected;
}

}  // namespace wk::sim
