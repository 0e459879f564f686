#include "sim/wave.h"

#include <functional>
#include <span>
#include <string_view>

#include "sim/fault.h"

namespace wk::sim {
namespace {

template <class T>
size_t hash_of(std::span<const T> items) {
  return std::hash<std::string_view>()(
      {reinterpret_cast<const char*>(items.data()), items.size_bytes()});
}

}  // namespace

Wave::Wave(Machine& machine, const Region& lds, Barrier& barrier, unsigned index)
    : machine(machine),
      target(machine.kernel.target),
      lds(lds),
      barrier(barrier),
      index(index),
      size(target.wave_size()),
      all_lanes(low_bits(size)),
      first_agpr(machine.kernel.kernel.descriptor.vgprs),
      scratch(machine.dispatch.private_bytes, size),
      counters(target.generation()),
      hazards(target, counters) {
  Row junk;
  junk.fill(kJunk);
  vgprs.assign(first_agpr + machine.kernel.kernel.descriptor.agprs, junk);
  sgprs.fill(kJunk);
}

uint64_t Wave::read_special(const isa::Operand& operand) const {
  // An aperture is all in the high word, which a 32-bit read does not see.
  const auto aperture = [&](uint32_t low, uint32_t high) {
    return operand.dwords == 1 ? low : join(low, high);
  };
  switch (operand.value) {
    case isa::kNull: return 0;
    case isa::kSharedBase: return aperture(0, kSharedAperture);
    case isa::kSharedLimit: return aperture(UINT32_MAX, kSharedAperture);
    case isa::kPrivateBase: return aperture(0, kPrivateAperture);
    case isa::kPrivateLimit: return aperture(UINT32_MAX, kPrivateAperture);
    case isa::kVccz: return vcc() == 0 ? 1 : 0;
    case isa::kExecz: return exec() == 0 ? 1 : 0;
    case isa::kScc: return scc ? 1 : 0;
    default: throw Unsupported("this special register");
  }
}

Step Wave::indexed(const Step& step, uint32_t result_index,
                   const std::array<uint32_t, 3>& source_indices) {
  isa::Instruction instruction = step.instruction;
  const auto move = [&](isa::Operand& operand, uint32_t distance) {
    if (distance == 0 || !(step.unit == Unit::salu ? is_scalar(operand) : is_vector(operand)))
      return;
    operand.value += distance;
    check_declared(operand, machine.kernel);
  };
  move(instruction.dst[0], result_index);
  for (size_t i = 0; i < source_indices.size(); ++i) move(instruction.src[i], source_indices[i]);

  Step moved(instruction, target);
  moved.setting = step.setting;
  moved.lane_operation = step.lane_operation;
  counters.check(moved);
  return moved;
}

size_t Wave::digest() const {
  const std::array<uint64_t, 6> parts{hash_of<uint32_t>(sgprs),     hash_of<Row>(vgprs), pc,
                                      static_cast<uint64_t>(state), scc ? 1U : 0U,       mode.bits};
  return hash_of<uint64_t>(parts);
}

}  // namespace wk::sim
