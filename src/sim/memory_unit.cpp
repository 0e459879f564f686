// How each format of memory instruction forms its addresses.
#include <algorithm>
#include <cstring>

#include "sim/access.h"
#include "sim/bit_math.h"
#include "sim/buffer_descriptor.h"
#include "sim/fault.h"
#include "sim/units.h"
#include "sim/wave_start.h"

namespace wk::sim {
namespace {

using isa::Flag;
using isa::Format;
using isa::Op;
using Kind = MemoryOperation::Kind;

constexpr std::array<Row, 2> kZeros{};

Row* rows_if_any(Wave& wave, const isa::Operand& operand) {
  return is_vector(operand) ? wave.rows(operand) : nullptr;
}

const Row* address_rows(Wave& wave, const Step& step) {
  const Row* rows = rows_if_any(wave, step.instruction.src[0]);
  return rows == nullptr ? kZeros.data() : rows;
}

// Outside DS, an atomic's two operands are one tuple. `dword` picks a part of a load or a store.
void perform(Wave& wave, const Step& step, Access& access, unsigned dword = 0) {
  const isa::Operand& tuple = step.instruction.src[1];
  const unsigned dwords = step.memory.bytes / 4;
  const Row* data = rows_if_any(wave, tuple);
  Row* result = rows_if_any(wave, step.instruction.dst[0]);
  const bool has_second = step.memory.kind == Kind::atomic && tuple.dwords > dwords;
  access.perform(data == nullptr ? nullptr : data + dword, has_second ? data + dwords : nullptr,
                 result == nullptr ? nullptr : result + dword);
}

void finish(Wave& wave, const Step& step, Access& access) {
  perform(wave, step, access);
  wave.counters.issue(step, access.reach());
}

// The simulator has no caches, so these only count.
void control_cache(Wave& wave, const Step& step) { wave.counters.issue(step); }

// Scalar

void finish_scalar_load(Wave& wave, const Step& step, std::span<uint32_t> words) {
  const MemoryOperation& operation = step.memory;
  if (operation.element == MemoryOperation::Element::signed_integer) {
    words[0] = sign_extend(words[0], 8 * operation.bytes);
  }
  const isa::Operand& result = step.instruction.dst[0];
  if (result.value != isa::kNull)
    std::copy_n(words.begin(), result.dwords, &wave.sgprs[result.value]);
  wave.counters.issue(step);
}

void load_scalar(Wave& wave, const Step& step) {
  const int64_t offset = static_cast<int64_t>(wave.read(step, 1)) + step.instruction.offset;
  if (offset < 0 && step.instruction.src[1] && step.instruction.src[1].value != isa::kNull) {
    wave_fault("the two offsets of a scalar load add up to {}", offset);
  }
  std::array<uint32_t, 16> words{};
  read_scalar_memory(wave, wave.read(step, 0) + offset,
                     {reinterpret_cast<uint8_t*>(words.data()), step.memory.bytes});
  finish_scalar_load(wave, step, words);
}

void load_scalar_buffer(Wave& wave, const Step& step) {
  const BufferDescriptor buffer(wave, step.instruction.src[0]);
  const uint64_t offset = wave.read(step, 1) + step.instruction.offset;
  const uint64_t size = uint64_t{buffer.records} * std::max(buffer.stride, 1U);
  std::array<uint32_t, 16> words{};
  if (offset < size) {
    const size_t bytes = std::min<uint64_t>(step.memory.bytes, align_up(size - offset, 4));
    read_scalar_memory(wave, buffer.base + offset,
                       {reinterpret_cast<uint8_t*>(words.data()), bytes});
  }
  finish_scalar_load(wave, step, words);
}

// LDS

void locate_in_lds(Wave& wave, const Step& step, uint32_t offset, Access& access) {
  const Row& bases = *address_rows(wave, step);
  const bool is_bounded = wave.target.has(Feature::lds_needs_m0);
  const bool needs_positive_base = offset != 0 && wave.target.has(Feature::ds_negative_base_bug);
  for (const unsigned lane : LanesOf(is_bounded ? wave.exec() : 0)) {
    if (needs_positive_base && static_cast<int32_t>(bases[lane]) < 0) {
      lane_fault(lane, "a negative LDS base with an offset fails on {}", wave.target.name());
    }
    if (bases[lane] + offset >= wave.sgprs[isa::kM0]) {
      lane_fault(lane, "the LDS address {:#x} is beyond M0, which bounds it on {}",
                 bases[lane] + offset, wave.target.name());
    }
  }
  access.all_in_lds([&bases, offset](size_t lane) -> uint32_t { return bases[lane] + offset; });
}

void access_lds(Wave& wave, const Step& step) {
  const isa::Instruction& instruction = step.instruction;
  Access access(wave, step, wave.exec(), step.memory.bytes);
  locate_in_lds(wave, step, instruction.offset, access);
  access.perform(rows_if_any(wave, instruction.src[1]), rows_if_any(wave, instruction.src[2]),
                 rows_if_any(wave, instruction.dst[0]));
  wave.counters.issue(step);
}

// The setting is the distance in bytes that one unit of an offset stands for.
void access_lds_twice(Wave& wave, const Step& step) {
  const isa::Instruction& instruction = step.instruction;
  const unsigned bytes = step.memory.bytes;
  Access first(wave, step, wave.exec(), bytes);
  Access second(wave, step, wave.exec(), bytes);
  locate_in_lds(wave, step, (instruction.offset & 0xff) * step.setting, first);
  locate_in_lds(wave, step, (instruction.offset >> 8 & 0xff) * step.setting, second);

  // An exchange may return into the registers of its second value.
  std::array<Row, 2> saved;
  const Row* second_data = rows_if_any(wave, instruction.src[2]);
  Row* result = rows_if_any(wave, instruction.dst[0]);
  if (second_data != nullptr && result != nullptr) {
    std::copy_n(second_data, bytes / 4, saved.begin());
    second_data = saved.data();
  }
  first.perform(rows_if_any(wave, instruction.src[1]), nullptr, result);
  second.perform(second_data, nullptr, result == nullptr ? nullptr : result + bytes / 4);
  wave.counters.issue(step);
}

// Each 16 lanes load a matrix of 4 by 16 shorts in rows, and each gets one column of it.
void load_transposed_shorts(Wave& wave, const Step& step) {
  if (wave.exec() != wave.all_lanes) wave_fault("a transposing load needs every lane");
  access_lds(wave, step);
  Row* result = wave.rows(step.instruction.dst[0]);
  const std::array loaded{result[0], result[1]};
  for (unsigned lane = 0; lane < wave.size; ++lane) {
    const auto in_row = [&](unsigned row) {
      return loaded[lane / 2 % 2][lane / 16 * 16 + 4 * row + lane % 16 / 4] >> lane % 2 * 16;
    };
    for (unsigned i = 0; i < 2; ++i)
      result[i][lane] = pack_halves(in_row(2 * i), in_row(2 * i + 1));
  }
}

void access_lds_by_lane(Wave& wave, const Step& step) {
  Access access(wave, step, wave.exec(), step.memory.bytes);
  const uint32_t base = (wave.sgprs[isa::kM0] & 0xffff) + step.instruction.offset;
  for (const unsigned lane : LanesOf(wave.exec())) access.in_lds(lane, base + 4 * lane);
  finish(wave, step, access);
}

// Adds or subtracts the number of active lanes once, and tells them all the old value.
void count_lanes_in_lds(Wave& wave, const Step& step) {
  Access access(wave, step, wave.exec() != 0 ? 1 : 0, step.memory.bytes);
  if (wave.exec() != 0) access.in_lds(0, (wave.sgprs[isa::kM0] & 0xffff) + step.instruction.offset);
  Row count{{static_cast<uint32_t>(std::popcount(wave.exec()))}};
  access.perform(&count, nullptr, &count);
  for (const unsigned lane : LanesOf(wave.exec()))
    (*wave.rows(step.instruction.dst[0]))[lane] = count[0];
  wave.counters.issue(step);
}

// Flat, global and scratch

void require_scratch(const Wave& wave, unsigned lane) {
  if (!wave.machine.kernel.kernel.descriptor.uses_scratch) {
    lane_fault(lane, "it accesses scratch, which the kernel's descriptor does not enable");
  }
}

void require_flat_scratch(const Wave& wave, unsigned lane) {
  require_scratch(wave, lane);
  if (!is_flat_scratch_ready(wave))
    lane_fault(lane, "FLAT_SCRATCH does not point at the wave's scratch");
}

void access_flat(Wave& wave, const Step& step) {
  const Row* address = address_rows(wave, step);
  const int64_t offset = step.instruction.offset;
  Access access(wave, step, wave.exec(), step.memory.bytes);
  const auto is_aperture = [](uint32_t high) {
    return high == kSharedAperture || high == kPrivateAperture;
  };
  if (std::none_of(address[1].begin(), address[1].begin() + wave.size, is_aperture)) {
    access.all_in_global([address, offset](size_t lane) {
      return join(address[0][lane], address[1][lane]) + offset;
    });
    return finish(wave, step, access);
  }
  for (const unsigned lane : LanesOf(wave.exec())) {
    const uint32_t low = address[0][lane];
    const uint32_t high = address[1][lane];
    if (high == kSharedAperture) {
      access.in_lds(lane, low + offset);
    } else if (high == kPrivateAperture) {
      require_flat_scratch(wave, lane);
      access.in_scratch(lane, low + offset);
    } else {
      access.in_global(lane, join(low, high) + offset);
    }
  }
  finish(wave, step, access);
}

void access_global(Wave& wave, const Step& step) {
  const Row* address = address_rows(wave, step);
  const Row& high = step.instruction.src[0].dwords == 2 ? address[1] : kZeros[0];
  const uint64_t base = wave.read(step, 2) + step.instruction.offset;
  const uint32_t lane_stride = step.setting;
  Access access(wave, step, wave.exec(), step.memory.bytes);
  access.all_in_global([&high, address, base, lane_stride](size_t lane) {
    return base + join(address[0][lane] + static_cast<uint32_t>(lane) * lane_stride, high[lane]);
  });
  finish(wave, step, access);
}

void access_scratch(Wave& wave, const Step& step) {
  const isa::Instruction& instruction = step.instruction;
  const Generation generation = wave.target.generation();
  const Row& offsets = *address_rows(wave, step);
  const uint32_t scalar = wave.read(step, 2);
  const uint32_t base = scalar + instruction.offset;
  const bool loses_carry =
      generation == Generation::gfx11 && instruction.src[0] && instruction.src[2];
  if (wave.exec() != 0) require_flat_scratch(wave, wave.first_active_lane());

  Access access(wave, step, wave.exec(), step.memory.bytes);
  for (const unsigned lane : LanesOf(wave.exec())) {
    if (generation < Generation::gfx12 && static_cast<int32_t>(offsets[lane] | scalar) < 0) {
      lane_fault(lane, "a register in a scratch address is negative");
    }
    if (loses_carry && offsets[lane] % 4 + base % 4 >= 4) {
      lane_fault(lane, "the low two bits of a scratch address carry, which fails on gfx11");
    }
    access.in_scratch(lane, base + offsets[lane]);
  }
  finish(wave, step, access);
}

// Buffers

// Scratch interleaves its lanes, so an offset outside the swizzle counts for the whole wave.
void access_buffer_scratch(Wave& wave, const Step& step, uint64_t base) {
  const uint64_t frame = base - wave.scratch_address;
  const bool has_offsets = step.instruction.flags.has(Flag::offen);
  const Row& offsets = has_offsets ? *address_rows(wave, step) : kZeros[0];
  Access access(wave, step, wave.exec(), step.memory.bytes);
  for (const unsigned lane : LanesOf(wave.exec())) {
    require_scratch(wave, lane);
    if (frame % (4 * wave.size) != 0 || frame / wave.size > wave.scratch.size()) {
      lane_fault(lane, "the descriptor and soffset do not point into the wave's scratch");
    }
    if (step.memory.bytes > 4) lane_fault(lane, "swizzled scratch is accessed a dword at a time");
    if (wave.target.generation() < Generation::gfx9 && static_cast<int32_t>(offsets[lane]) < 0) {
      lane_fault(lane, "a register in a scratch address is negative");
    }
    access.in_scratch(lane, frame / wave.size + offsets[lane] + step.instruction.offset);
  }
  finish(wave, step, access);
}

// Whether the bytes of a record up to `end` pass the descriptor's range check.
bool is_in_range(const BufferDescriptor& buffer, Generation generation, uint32_t index,
                 uint64_t end) {
  enum BoundsMode : uint8_t { kIndexAndOffset, kIndex, kNothing, kRaw };
  unsigned mode = buffer.stride == 0 ? kRaw : kIndex;
  if (generation >= Generation::gfx10) mode = buffer.bounds_mode;
  switch (mode) {
    case kIndexAndOffset: return index < buffer.records && end <= buffer.stride;
    case kIndex: return index < buffer.records;
    case kNothing: return buffer.records != 0;
    default: return end <= buffer.records;
  }
}

void access_buffer(Wave& wave, const Step& step) {
  const isa::Instruction& instruction = step.instruction;
  const BufferDescriptor buffer(wave, instruction.src[2]);
  const uint64_t base = buffer.base + static_cast<uint32_t>(wave.read(step, 3));
  const bool is_indexed = instruction.flags.has(Flag::idxen);
  if (buffer.swizzles && buffer.adds_lane && !is_indexed)
    return access_buffer_scratch(wave, step, base);
  // With a 64-bit address, llc may put a negative offset in the base, and so set every bit above
  // it.
  const bool is_absolute = instruction.flags.has(Flag::addr64);
  if (wave.exec() != 0 && ((buffer.swizzles && !is_absolute) || buffer.adds_lane)) {
    throw Unsupported("swizzled buffers other than scratch");
  }

  const Row* address = address_rows(wave, step);

  const Row& indices = is_indexed ? address[0] : kZeros[0];
  const Row& offsets = instruction.flags.has(Flag::offen) ? address[is_indexed ? 1 : 0] : kZeros[0];

  // The range check applies to each dword alone: beyond it a load gives zero and a store is lost.
  const unsigned bytes = step.memory.bytes;
  const unsigned unit = step.memory.kind == Kind::atomic ? bytes : std::min(bytes, 4U);
  std::array<uint64_t, kMaxLanes> addresses{};
  std::array<uint64_t, 4> lanes_in_range{};
  for (const unsigned lane : LanesOf(wave.exec())) {
    const uint64_t offset = offsets[lane] + instruction.offset;
    const uint64_t record = is_absolute ? join(address[0][lane], address[1][lane])
                                        : uint64_t{indices[lane]} * buffer.stride;
    addresses[lane] = (base + record + offset) & BufferDescriptor::kAddressMask;
    for (unsigned part = 0; part < bytes / unit; ++part) {
      if (is_absolute || is_in_range(buffer, wave.target.generation(), indices[lane],
                                     offset + (part + 1) * unit)) {
        lanes_in_range[part] |= uint64_t{1} << lane;
      }
    }
  }

  const unsigned parts = lanes_in_range[0] == lanes_in_range[bytes / unit - 1] ? 1 : bytes / unit;
  for (unsigned part = 0; part < parts; ++part) {
    Access access(wave, step, lanes_in_range[part], bytes / parts);
    for (const unsigned lane : LanesOf(lanes_in_range[part]))
      access.in_global(lane, addresses[lane] + 4 * part);
    if (instruction.dst[0]) access.read_zeros(wave.exec() & ~lanes_in_range[part]);
    perform(wave, step, access, part);
  }
  wave.counters.issue(step);
}

Executor bind_lds(Step& step) {
  if (step.instruction.flags.has(Flag::gds)) throw Unsupported("GDS");
  if (step.has(isa::Trait::two_addresses)) {
    step.setting = step.memory.bytes * (contains(step.name, "_stride64_") ? 64 : 1);
    return access_lds_twice;
  }
  return contains(step.name, "_addtid_") ? access_lds_by_lane : access_lds;
}

}  // namespace

Executor bind_memory(Step& step, const Target& /*target*/) {
  if (step.unit != Unit::scalar_memory && step.unit != Unit::lds &&
      step.unit != Unit::vector_memory) {
    return nullptr;
  }
  switch (step.op()) {
    case Op::ds_nop:
    case Op::buffer_gl0_inv:
    case Op::buffer_gl1_inv: return ignore;
    case Op::ds_read_b64_tr_b16:
      step.memory = MemoryOperation::named("ds_load_b64");
      return load_transposed_shorts;
    case Op::ds_append:
    case Op::ds_consume:
      step.memory =
          MemoryOperation::named(step.op() == Op::ds_append ? "ds_add_u32" : "ds_sub_u32");
      return count_lanes_in_lds;
    default: break;
  }
  if (contains(step.name, "_inv") || contains(step.name, "_wb")) return control_cache;
  step.memory = MemoryOperation::named(step.name);
  if (step.memory.kind == Kind::none) return nullptr;
  switch (step.format) {
    case Format::smem: return step.name.starts_with("s_buffer_") ? load_scalar_buffer : load_scalar;
    case Format::ds: return bind_lds(step);
    case Format::flat: return access_flat;
    case Format::global:
      step.setting = contains(step.name, "_addtid_") ? 4 : 0;
      return access_global;
    case Format::scratch: return access_scratch;
    default: return access_buffer;
  }
}

}  // namespace wk::sim
