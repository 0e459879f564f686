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

Group::Group(const Machine& machine, const Extent& id)
    : machine_(machine),
      id_(id),
      lds_bytes_(machine.dispatch.lds_bytes, kJunkByte),
      lds_{.name = "the group's LDS", .bytes = lds_bytes_},
      races_(lds_bytes_) {
  const Dispatch& dispatch = machine.dispatch;
  Extent size;
  for (size_t axis = 0; axis < 3; ++axis) {
    size[axis] =
        std::min(dispatch.block[axis], dispatch.grid[axis] - id[axis] * dispatch.block[axis]);
  }
  const unsigned count = divide_up(size[0] * size[1] * size[2], machine.kernel.target.wave_size());
  if (count > 1 && !dispatch.allows_races) machine_.races = &races_;
  for (unsigned index = 0; index < count; ++index) {
    start_wave(waves_.emplace_back(machine_, lds_, barrier_, index), id, size);
    barrier_.join(index);
  }
}

bool Group::run_alone() {
  take_turn(own_changes_);
  if (!is_done() && !would_communicate_ && !has_cycled_) return true;
  is_alone_ = would_communicate_ = has_cycled_ = false;
  watched_changes_ = ~uint64_t{0};
  return false;
}

void Group::take_turn(uint64_t& changes) {
  const uint64_t end = machine_.clock + kGroupTurn;
  while (machine_.clock < end && !is_done() && !would_communicate_) {
    for (Wave& wave : waves_) {
      if (wave.state == Wave::State::at_barrier && barrier_.lets_pass(wave.index)) {
        wave.state = Wave::State::running;
        if (++wave.phase > phase_) report_race();
        phase_ = std::max(phase_, wave.phase);
      }
      if (wave.state == Wave::State::running && !would_communicate_) run(wave);
    }
  }
  if (std::exchange(machine_.has_changed_memory, false)) ++changes;
  if (is_done()) return report_race();
  if (!would_communicate_) look_for_cycle(changes);
}

// A wave yields only at a backward jump, so that a spinning one soon yields in the same state.
void Group::run(Wave& wave) {
  uint64_t address = 0;
  try {
    const uint64_t end = machine_.clock + kWaveTurn;
    do {
      address = wave.pc;
      const Step& step = machine_.code.at(address);
      if (step.communicates && is_alone_) {
        would_communicate_ = true;
        return;
      }
      wave.pc += step.bytes;
      ++machine_.clock;
      wave.counters.check(step);
      wave.hazards.observe(step);
      step.execute(wave, step);
    } while (wave.state == Wave::State::running && (wave.pc > address || machine_.clock < end));
  } catch (const Fault& cause) {
    const std::string lanes = cause.lane ? fmt::format("lane {}", *cause.lane) : "every lane";
    std::string place = "\n  at    " + machine_.code.describe(address);
    if (cause.earlier != nullptr)
      place += "\n  after " + machine_.code.describe(cause.earlier->address);
    throw CodeFault(fmt::format("kernel '{}' faulted in {}, {}: {}{}", machine_.kernel.name,
                                describe(wave.index), lanes, cause.what(), place),
                    address);
  } catch (const Unsupported& limit) {
    fail({}, "the simulator does not support {}, which kernel '{}' uses\n  at    {}", limit.what(),
         machine_.kernel.name, machine_.code.describe(address));
  }
}

void Group::look_for_cycle(uint64_t changes) {
  if (std::exchange(watched_changes_, changes) != changes) {
    quiet_turns_ = 0;
    has_cycled_ = false;
    return;
  }
  size_t state = 0;
  for (const Wave& wave : waves_) state = std::rotl(state, 1) ^ wave.digest();
  has_cycled_ = quiet_turns_ > 0 && state == remembered_state_;
  if (std::has_single_bit(++quiet_turns_)) remembered_state_ = state;
}

void Group::report_race() {
  const std::optional<Race> race = races_.end_phase();
  if (!race) return;
  throw CodeFault(
      fmt::format(
          "kernel '{}' has a race in {}, lane {}: it {} LDS at {:#x}, which wave {} {}, with no "
          "barrier between; if that is meant, set WAVEKILN_ALLOW_RACES=1\n  at    {}\n  after {}",
          machine_.kernel.name, describe(race->later.wave), race->lane,
          race->later.writes ? "writes" : "reads", race->address, race->earlier.wave,
          race->earlier.writes ? "wrote" : "read", machine_.code.describe(race->later.code_address),
          machine_.code.describe(race->earlier.code_address)),
      race->later.code_address);
}

// A wave that spins says more than one that waits for it.
const Wave& Group::spinning_wave() const {
  return *std::ranges::min_element(waves_, {}, &Wave::state);
}

void Group::report_deadlock(const Group& other) const {
  const Wave& spinner = spinning_wave();
  const auto is_waiting = [](const Wave& wave) { return wave.state == Wave::State::at_barrier; };
  const auto spins_elsewhere = [&](const Wave& wave) {
    return wave.state == Wave::State::running && wave.pc != spinner.pc;
  };
  const auto loops_at = [&](const Group& group, const Wave& wave) {
    return fmt::format("\n  while {} loops\n  at    {}", group.describe(wave.index),
                       machine_.code.describe(wave.pc));
  };
  std::string second;
  if (const auto waiter = std::ranges::find_if(waves_, is_waiting); waiter != waves_.end()) {
    second = fmt::format("\n  while wave {} waits for it\n  at    {}", waiter->index,
                         machine_.code.describe(waiter->hazards.history().earlier(0).address));
  } else if (const auto peer = std::ranges::find_if(waves_, spins_elsewhere);
             peer != waves_.end()) {
    second = loops_at(*this, *peer);
  } else if (&other != this) {
    second = loops_at(other, other.spinning_wave());
  }
  throw CodeFault(
      fmt::format(
          "kernel '{}' deadlocked in {}, lane {}: it loops forever, and no wave that can run will "
          "change memory\n  at    {}{}",
          machine_.kernel.name, describe(spinner.index), spinner.first_active_lane(),
          machine_.code.describe(spinner.pc), second),
      spinner.pc);
}

std::string Group::describe(unsigned wave) const {
  return fmt::format("group ({}, {}, {}), wave {}", id_[0], id_[1], id_[2], wave);
}

}  // namespace wk::sim
