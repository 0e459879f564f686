#include "sim/wait_counters.h"

#include <algorithm>
#include <string>

#include "sim/fault.h"
#include "sim/host_vectors.h"

namespace wk::sim {
namespace {

using isa::Op;

constexpr std::array kCounters{Counter::loads, Counter::stores, Counter::local, Counter::scalar,
                               Counter::exports};
// More operations than this in one counter are not followed.
constexpr size_t kLongestQueue = 256;

// A store on gfx6 holds its data until expcnt says otherwise; anything else holds its result.
RegisterSet held_by(const Step& step, Counter counter) {
  return counter == Counter::exports ? RegisterSet::of(step.instruction.src[1]) : step.writes;
}

std::string first_common_register(const RegisterSet& left, const RegisterSet& right) {
  for (unsigned n = 0; n < left.scalar.size(); ++n) {
    if (left.scalar[n] && right.scalar[n]) return n == isa::kVcc ? "vcc" : fmt::format("s{}", n);
  }
  unsigned n = 0;
  while (!left.vector[n] || !right.vector[n]) ++n;
  return fmt::format("{}{}", n < kFirstAgpr ? 'v' : 'a', n % kFirstAgpr);
}

std::string_view counter_name(Counter counter, Generation generation) {
  constexpr std::array kOld{"vmcnt", "vscnt", "lgkmcnt", "lgkmcnt", "expcnt"};
  constexpr std::array kNew{"loadcnt", "storecnt", "dscnt", "kmcnt", "expcnt"};
  return (generation < Generation::gfx12 ? kOld : kNew)[static_cast<size_t>(counter)];
}

}  // namespace

WaitLimits wait_limits(const isa::Instruction& instruction, Generation generation) {
  const auto field = [&](unsigned first, unsigned width) -> unsigned {
    return instruction.offset >> first & low_bits(width);
  };
  WaitLimits limits;
  auto& [loads, stores, local, scalar, exports] = limits;
  switch (instruction.op) {
    case Op::s_waitcnt:
      if (generation >= Generation::gfx12) {
        limits.fill(0);  // It has become s_wait_idle.
      } else if (generation == Generation::gfx11) {
        exports = field(0, 3);
        local = field(4, 6);
        loads = field(10, 6);
      } else {
        loads = field(0, 4) | (generation >= Generation::gfx9 ? field(14, 2) << 4 : 0);
        exports = field(4, 3);
        local = field(8, generation == Generation::gfx10 ? 6 : 4);
      }
      break;
    case Op::s_waitcnt_vmcnt:
    case Op::s_wait_loadcnt: loads = field(0, 6); break;
    case Op::s_waitcnt_vscnt:
    case Op::s_wait_storecnt: stores = field(0, 6); break;
    case Op::s_waitcnt_lgkmcnt:
    case Op::s_wait_dscnt: local = field(0, 6); break;
    case Op::s_wait_kmcnt: scalar = field(0, 5); break;
    case Op::s_wait_loadcnt_dscnt:
    case Op::s_wait_storecnt_dscnt:
      (instruction.op == Op::s_wait_loadcnt_dscnt ? loads : stores) = field(8, 6);
      local = field(0, 6);
      break;
    case Op::s_wait_idle: limits.fill(0); break;
    default: break;
  }
  return limits;
}

void WaitCounters::issue(const Step& step, Reach reach) {
  const Ticket ticket = ++last_ticket_;
  if (step.unit == Unit::lds) {
    add(Counter::local, {&step, ticket, true, true});
  } else if (step.unit != Unit::vector_memory) {
    add(Counter::scalar, {&step, ticket, false, true});
  } else {
    const bool is_load = step.instruction.dst[0] || step.op() == Op::global_inv;
    // A flat access counts twice. Up to gfx9 the count without work comes back at any time.
    const bool is_flat_in_order = generation_ >= Generation::gfx10;
    add(is_load ? Counter::loads : Counter::stores,
        {&step, ticket, is_flat_in_order || !reach.lds, reach.memory || !reach.lds});
    if (step.format == isa::Format::flat) {
      add(Counter::local, {&step, ticket, is_flat_in_order, reach.lds});
    }
    if (generation_ == Generation::gfx6 && step.has(isa::Trait::stores)) {
      add(Counter::exports, {&step, ticket, true, true});
    }
  }
}

void WaitCounters::add(Counter counter, const Operation& operation) {
  if (!operation.is_in_order && !operation.does_work) return;
  std::vector<Operation>& operations = queue(hardware_counter(counter));
  if (operations.size() == kLongestQueue) {
    operations.erase(operations.begin(), operations.begin() + kLongestQueue / 2);
  }
  operations.push_back(operation);
  hold_registers(*operation.step, counter);
}

void WaitCounters::hold_registers(const Step& step, Counter counter) {
  if (!step.instruction.dst[0] && counter != Counter::exports) return;
  held_ |= held_by(step, counter);
  holds_registers_ = true;
}

void WaitCounters::wait(const WaitLimits& limits) {
  bool has_retired = false;
  for (const Counter counter : kCounters) {
    if (const auto& limit = limits[static_cast<size_t>(counter)]) {
      has_retired |= retire(counter, *limit);
    }
  }
  if (has_retired) find_held_registers();
}

// Were an operation unfinished, those in order behind it would be too. So it is done if they alone
// reach the limit.
bool WaitCounters::retire(Counter counter, unsigned limit) {
  std::vector<Operation>& operations = queue(counter);
  if (operations.size() <= limit) return false;
  auto behind = std::ranges::count_if(operations, &Operation::is_in_order);
  auto kept = operations.begin();
  for (const Operation& operation : operations) {
    const bool is_done = limit == 0 || (operation.is_in_order && --behind >= limit);
    if (!is_done) {
      *kept++ = operation;
    } else if (generation_ == Generation::gfx6 && counter == Counter::loads) {
      std::erase_if(queue(Counter::exports),
                    [&](const Operation& store) { return store.ticket == operation.ticket; });
    }
  }
  operations.erase(kept, operations.end());
  return true;
}

void WaitCounters::find_held_registers() {
  vectorized([&] {
    RegisterSet held;
    holds_registers_ = false;
    for (const Counter counter : kCounters) {
      if (counter == Counter::stores) continue;
      for (const Operation& operation : queue(counter)) {
        if (counter == Counter::exports) held |= held_by(*operation.step, counter);
        held |= operation.step->writes;
        holds_registers_ = true;
      }
    }
    held_ = held;
  });
}

void WaitCounters::check_closely(const Step& step) {
  for (const Counter counter : kCounters) {
    retire(counter, capacity(counter));  // A full counter stalls the wave.
    for (const Operation& earlier : queue(counter)) {
      if (!earlier.does_work) continue;
      const RegisterSet held = held_by(*earlier.step, counter);
      const bool is_read = counter != Counter::exports && step.reads.overlaps(held);
      if (is_read || (step.writes.overlaps(held) && !may_overwrite(step, counter, earlier))) {
        conflict(*earlier.step, "{} is {} before a wait on {}",
                 first_common_register(is_read ? step.reads : step.writes, held),
                 is_read ? "read" : "overwritten", counter_name(counter, generation_));
      }
    }
  }
}

// Loads that return in order may share a destination.
bool WaitCounters::may_overwrite(const Step& step, Counter counter,
                                 const Operation& earlier) const {
  if (!earlier.is_in_order) return false;
  if (counter == Counter::local) return step.unit == Unit::lds;
  return counter == Counter::loads && step.unit == Unit::vector_memory &&
         generation_ < Generation::gfx12;
}

bool WaitCounters::is_pending(Ticket ticket) const {
  return std::ranges::any_of(queues_, [&](const std::vector<Operation>& operations) {
    return std::ranges::any_of(operations, [&](const Operation& operation) {
      return operation.ticket == ticket && operation.does_work;
    });
  });
}

bool WaitCounters::has_pending_scalar_load() const {
  return std::ranges::any_of(
      queues_[static_cast<size_t>(hardware_counter(Counter::scalar))],
      [](const Operation& operation) { return operation.step->unit == Unit::scalar_memory; });
}

Counter WaitCounters::hardware_counter(Counter counter) const {
  if (counter == Counter::scalar && generation_ < Generation::gfx12) return Counter::local;
  if (counter == Counter::stores && generation_ < Generation::gfx10) return Counter::loads;
  return counter;
}

unsigned WaitCounters::capacity(Counter counter) const {
  if (counter == Counter::exports) return 7;
  const Generation widened = counter == Counter::local ? Generation::gfx10 : Generation::gfx9;
  return generation_ >= widened ? 63 : 15;
}

}  // namespace wk::sim
