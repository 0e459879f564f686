#include "sim/group.h"

#include <algorithm>
#include <bit>

#include "sim/fault.h"
#include "sim/wave_start.h"
#include "support/error.h"

namespace wk::sim {
namespace {

// In instructions.
constexpr uint64_t kGroupTurn = 1 << 17;
constexpr uint64_t kWaveTurn = 1 << 11;

}  // namespace

Group::Group(Machine& machine, const Extent& id)
    : machine_(machine),
      id_(id),
      lds_bytes_(machine.dispatch.lds_bytes, kJunkByte),
      lds_{.name = "the group's LDS", .bytes = lds_bytes_} {
  const Dispatch& dispatch = machine.dispatch;
  Extent size;
  for (size_t axis = 0; axis < 3; ++axis) {
    size[axis] =
        std::min(dispatch.block[axis], dispatch.grid[axis] - id[axis] * dispatch.block[axis]);
  }
  const unsigned count = divide_up(size[0] * size[1] * size[2], machine.kernel.target.wave_size());
  for (unsigned index = 0; index < count; ++index) {
    start_wave(waves_.emplace_back(machine, lds_, barrier_, index), id, size);
    barrier_.join(index);
  }
  ++machine.counts.groups;
  machine.counts.waves += count;
}

void Group::take_turn() {
  const uint64_t end = machine_.counts.wave_instructions + kGroupTurn;
  while (machine_.counts.wave_instructions < end) {
    for (Wave& wave : waves_) {
      if (wave.state == Wave::State::at_barrier && barrier_.lets_pass(wave.index)) {
        wave.state = Wave::State::running;
      }
      if (wave.state == Wave::State::running) run(wave);
    }
    if (is_done()) return;
  }
  look_for_cycle();
}

// A wave yields only at a backward jump, so that a spinning one soon yields in the same state.
void Group::run(Wave& wave) {
  uint64_t address = 0;
  uint64_t& executed = machine_.counts.wave_instructions;
  try {
    const uint64_t end = executed + kWaveTurn;
    do {
      address = wave.pc;
      const Step& step = machine_.code.at(address);
      wave.pc += step.bytes;
      ++executed;
      wave.counters.check(step);
      for (const auto& hazard : wave.hazards) hazard->observe(step);
      step.execute(wave, step);
    } while (wave.state == Wave::State::running && (wave.pc > address || executed < end));
  } catch (const Fault& cause) {
    const std::string lanes = cause.lane ? fmt::format("lane {}", *cause.lane) : "every lane";
    std::string place = "\n  at    " + machine_.code.describe(address);
    if (cause.earlier != nullptr)
      place += "\n  after " + machine_.code.describe(cause.earlier->address);
    throw CodeFault(fmt::format("kernel '{}' faulted in {}, {}: {}{}", machine_.kernel.name,
                                describe(wave), lanes, cause.what(), place),
                    address);
  } catch (const Unsupported& limit) {
    fail({}, "the simulator does not support {}, which kernel '{}' uses\n  at    {}", limit.what(),
         machine_.kernel.name, machine_.code.describe(address));
  }
}

void Group::look_for_cycle() {
  if (watched_changes_ != machine_.memory_changes) {
    watched_changes_ = machine_.memory_changes;
    quiet_turns_ = 0;
    has_cycled_ = false;
    return;
  }
  size_t state = 0;
  for (const Wave& wave : waves_) state = std::rotl(state, 1) ^ wave.digest();
  has_cycled_ = quiet_turns_ > 0 && state == remembered_state_;
  if (std::has_single_bit(++quiet_turns_)) remembered_state_ = state;
}

void Group::report_deadlock() const {
  // A wave that spins says more than one that waits for it.
  const Wave& wave = *std::ranges::min_element(waves_, {}, &Wave::state);
  throw CodeFault(
      fmt::format(
          "kernel '{}' deadlocked in {}, lane {}: it loops forever, and no wave that can run will "
          "change memory\n  at    {}",
          machine_.kernel.name, describe(wave), wave.first_active_lane(),
          machine_.code.describe(wave.pc)),
      wave.pc);
}

std::string Group::describe(const Wave& wave) const {
  return fmt::format("group ({}, {}, {}), wave {}", id_[0], id_[1], id_[2], wave.index);
}

}  // namespace wk::sim
