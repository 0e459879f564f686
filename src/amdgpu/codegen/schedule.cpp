#include "amdgpu/codegen/schedule.h"

#include <algorithm>
#include <ranges>

#include "amdgpu/codegen/dependences.h"

namespace wk::amdgpu {
namespace {

using isa::Format;
using isa::Trait;

constexpr uint32_t kLoadWindow = 96;
constexpr uint32_t kFillWindow = 6;
constexpr uint32_t kLongFillWindow = 32;
constexpr uint32_t kDoubleLatency = 16;
constexpr size_t kMaxAddressSteps = 12;
constexpr size_t kLongestClause = 16;
constexpr uint32_t kRetryDistance = 8;
// Tuples and copies make allocation need a little more than the count of live values.
constexpr unsigned kVgprSlackDivisor = 8;
constexpr int kSgprSlack = 24;

struct Pressure {
  int sgprs = 0;
  int vgprs = 0;

  int& operator[](Bank bank) { return bank == Bank::scalar ? sgprs : vgprs; }
  void operator+=(Pressure other) {
    sgprs += other.sgprs;
    vgprs += other.vgprs;
  }
};

bool is_load(const Instruction& instruction) {
  const isa::OpInfo& op = info(instruction.op);
  return (op.traits.has(Trait::loads) || op.format == Format::ds) && !op.traits.has(Trait::stores);
}

// In issue slots, until the result can be used without waiting.
uint32_t latency(const Instruction& instruction, const Target& target) {
  const isa::OpInfo& op = info(instruction.op);
  if (op.format == Format::ds || op.format == Format::smem) return 24;
  if (isa::is_vector_memory(op.format)) return 100;
  if (!isa::is_valu(op.format)) return 1;
  if (target.generation() >= Generation::gfx10) {
    if (op.src[0] == isa::OperandType::f64 || op.dst[0] == isa::OperandType::f64)
      return kDoubleLatency;
    return op.traits.has(Trait::transcendental) ? 6 : 3;
  }
  return op.traits.has(Trait::transcendental)                ? 2
         : is_sgpr(instruction.dst[0]) || instruction.dst[1] ? 3
                                                             : 1;
}

class Scheduler {
 public:
  Scheduler(MachineFunction& function, const Liveness& liveness, const Target& target)
      : function_(function),
        liveness_(liveness),
        target_(target),
        dependences_(function, liveness),
        pressures_(function.instructions.size()),
        growths_(function.instructions.size()),
        live_in_pass_(function.temps.size()),
        feeds_phi_(function.temps.size()) {}

  void run(RegisterLimits& limits) {
    const auto room_for = [&](unsigned waves) {
      return std::min(limits.vgprs, target_.vgprs_for_waves(waves));
    };
    const auto without_slack = [](unsigned vgprs) {
      return static_cast<int>(vgprs - vgprs / kVgprSlackDivisor);
    };
    unsigned wanted = room_for(target_.processor().max_waves);
    for (uint32_t block = 0; block < function_.blocks.size(); ++block) {
      find_phi_inputs(block);
      int peak = measure(block);
      if (peak > without_slack(wanted)) peak = lower_pressure(block, peak, without_slack(wanted));
      if (peak <= static_cast<int>(wanted)) continue;
      wanted = std::max(wanted, room_for(std::max(1U, target_.occupancy(std::min(peak, 256), 0, 0,
                                                                        target_.wave_size()))));
    }
    limits.wanted_vgprs = wanted;
    limit_ = {static_cast<int>(limits.sgprs) - kSgprSlack, without_slack(wanted)};
    for (const MachineBlock& block : function_.blocks)
      for_each_region(block, &Scheduler::hide_latency);
  }

 private:
  void find_phi_inputs(uint32_t block) {
    phi_inputs_.clear();
    for (const Instruction& instruction :
         function_.code(function_.blocks[block]) | std::views::reverse) {
      if (instruction.op != Op::p_copy) {
        if (instruction.op == Op::p_undefined || !is_vgpr(instruction.dst[0])) continue;
        break;
      }
      const Operand to = instruction.dst[0];
      const Operand from = instruction.src[0];
      if (!is_temp(to) || from.kind != to.kind || !liveness_.is_redefined(to.value) ||
          liveness_.is_redefined(from.value))
        continue;
      phi_inputs_.emplace_back(to.value, from.value);
      feeds_phi_[from.value] = 1;
    }
  }

  // Records the pressure after each instruction and what it adds. Returns the most VGPRs.
  int measure(uint32_t block) {
    ++pass_;
    Pressure live;
    const auto make_live = [&](uint32_t temp) {
      if (!function_.temps[temp].is_filler && std::exchange(live_in_pass_[temp], pass_) != pass_)
        ++live[function_.temps[temp].bank];
    };
    for (const uint32_t temp : liveness_.live_out(block)) make_live(temp);
    // A value that goes on both as itself and as a phi's, or to two phis, takes one register.
    for (const auto& [variable, value] : phi_inputs_) {
      if (std::exchange(live_in_pass_[variable], 0) != pass_) continue;
      --live[function_.temps[variable].bank];
      make_live(value);
    }
    int peak = live.vgprs;
    for (uint32_t i = function_.blocks[block].end; i-- > function_.blocks[block].begin;) {
      const Instruction& instruction = function_.instructions[i];
      const Pressure after = pressures_[i] = live;
      for_each_result(function_, instruction, each_temp([&](uint32_t temp) {
                        if (std::exchange(live_in_pass_[temp], 0) == pass_)
                          --live[function_.temps[temp].bank];
                      }));
      for_each_source(function_, instruction, each_temp(make_live));
      growths_[i] = after.vgprs - live.vgprs;
      peak = std::max(peak, live.vgprs);
    }
    return peak;
  }

  void for_each_region(const MachineBlock& block, void (Scheduler::*choose_order)()) {
    for (uint32_t begin = block.begin, end = begin; begin < block.end; begin = ++end) {
      while (end < block.end && !is_scheduling_barrier(function_.instructions[end])) ++end;
      if (end - begin < 3) continue;
      begin_ = begin;
      code_ = {&function_.instructions[begin], end - begin};
      dependences_.build(code_);
      finish_times_.assign(code_.size(), 0);
      order_.clear();
      order_.reserve(code_.size());
      (this->*choose_order)();
      if (std::ranges::is_sorted(order_)) continue;
      original_.assign(code_.begin(), code_.end());
      for (size_t i = 0; i < order_.size(); ++i) code_[i] = original_[order_[i]];
    }
  }

  int lower_pressure(uint32_t block, int peak, int enough) {
    const std::span<Instruction> code = function_.code(function_.blocks[block]);
    const std::vector<Instruction> before(code.begin(), code.end());
    std::vector<Instruction> best = before;
    for (const bool greedy : {false, true}) {
      count_uses(block);
      takes_all_users_ = greedy;
      for_each_region(function_.blocks[block], &Scheduler::put_off_growth);
      if (const int lowered = measure(block); lowered < peak) {
        if (lowered <= enough) return lowered;
        peak = lowered;
        best.assign(code.begin(), code.end());
      }
      std::ranges::copy(before, code.begin());
      if (!greedy) measure(block);
    }
    std::ranges::copy(best, code.begin());
    return measure(block);
  }

  void count_uses(uint32_t block) {
    uses_left_.resize(function_.temps.size());
    const std::span<const Instruction> code = function_.code(function_.blocks[block]);
    for (const Instruction& instruction : code)
      for_each_source(function_, instruction,
                      each_temp([&](uint32_t temp) { uses_left_[temp] = 0; }));
    for (const uint32_t temp : liveness_.live_out(block)) uses_left_[temp] = 1;
    for (const Instruction& instruction : code)
      for_each_source(function_, instruction,
                      each_temp([&](uint32_t temp) { ++uses_left_[temp]; }));
  }

  bool is_filler(const Instruction& instruction) const {
    return instruction.op == Op::p_undefined && is_temp(instruction.dst[0]) &&
           function_.temps[instruction.dst[0].value].is_filler;
  }
  bool is_placed(uint32_t index) const { return finish_times_[index] != 0; }

  void place(uint32_t index) {
    for (const auto [on, is_data] : dependences_.of(index)) {
      if (is_data) now_ = std::max(now_, finish_times_[on]);
    }
    finish_times_[index] = now_ + latency(code_[index], target_);
    now_ += code_[index].op == Op::p_copy ? 0 : 1;
    order_.push_back(index);
  }

  // Whether to place an instruction as soon as it can be, because that helps to end live values.
  bool is_eager(const Instruction& instruction) const {
    if (is_load(instruction)) return false;
    int growth = is_vgpr(instruction.dst[0]) ? instruction.dst[0].dwords : 0;
    bool reads_vgpr = false;
    for (const Operand& source : instruction.src) {
      if (!is_vgpr(source)) continue;
      reads_vgpr = true;
      each_temp([&](uint32_t temp) { growth -= uses_left_[temp] == 1 ? 1 : 0; })(source);
    }
    // A copy within the bank most likely shares its source's register.
    if (instruction.op == Op::p_copy || takes_all_users_) return reads_vgpr;
    return growth < (is_vgpr(instruction.dst[0]) ? 1 : 0);
  }

  // Places an instruction, and then the eager ones that it was the last to hold up.
  void place_and_release(uint32_t index, const Groups<uint32_t>& users) {
    steps_.assign(1, index);
    for (size_t i = 0; i < steps_.size(); ++i) {
      const uint32_t next = steps_[i];
      if (i > 0 && !is_eager(code_[next])) continue;
      place(next);
      for_each_source(function_, code_[next],
                      each_temp([&](uint32_t temp) { --uses_left_[temp]; }));
      for (const uint32_t user : users[next]) {
        if (--waits_left_[user] == 0) steps_.push_back(user);
      }
    }
  }

  void place_with_ancestors(uint32_t index, const Groups<uint32_t>& users) {
    for (stack_.assign(1, index); !stack_.empty();) {
      const uint32_t top = stack_.back();
      if (!is_placed(top) && waits_left_[top] == 0) place_and_release(top, users);
      if (is_placed(top)) {
        stack_.pop_back();
        continue;
      }
      for (const auto& dependence : dependences_.of(top) | std::views::reverse) {
        if (!is_placed(dependence.on)) stack_.push_back(dependence.on);
      }
    }
  }

  void put_off_growth() {
    std::vector<Groups<uint32_t>::Entry> edges;
    waits_left_.assign(code_.size(), 0);
    for (uint32_t i = 0; i < code_.size(); ++i) {
      for (const auto& dependence : dependences_.of(i)) {
        if (is_filler(code_[dependence.on])) continue;
        edges.push_back({dependence.on, i});
        ++waits_left_[i];
      }
      if (is_filler(code_[i])) place(i);
    }
    const Groups<uint32_t> users(code_.size(), edges);
    // The copies that start phis cost nothing, and would hold up all their users.
    for (uint32_t i = 0; i < code_.size(); ++i) {
      if (code_[i].op == Op::p_copy && dependences_.of(i).empty() && is_temp(code_[i].src[0]) &&
          growths_[begin_ + i] <= 0)
        place_with_ancestors(i, users);
    }
    for (const bool all : {false, true}) {
      for (uint32_t i = 0; i < code_.size(); ++i) {
        const bool pays = growths_[begin_ + i] < (is_vgpr(code_[i].dst[0]) ? 1 : 0) &&
                          !is_load(code_[i]) && code_[i].op != Op::p_copy;
        if (all || pays || !code_[i].dst[0]) place_with_ancestors(i, users);
      }
    }
  }

  // Makes `result` live from the first unplaced instruction up to `index`, if the limit allows.
  bool reserve(Operand result, uint32_t index) {
    if (!is_temp(result)) return true;
    const Bank bank = bank_of(result);
    const std::span<Pressure> span(&pressures_[begin_ + first_], index - first_);
    for (Pressure& pressure : span) {
      if (pressure[bank] + result.dwords > limit_[bank]) return false;
    }
    for (Pressure& pressure : span) pressure[bank] += result.dwords;
    return true;
  }

  // Collects the unplaced instructions that a load needs, unless one would have to wait for memory.
  bool collect_address_steps(uint32_t load) {
    steps_.assign(1, load);
    for (size_t i = 0; i < steps_.size(); ++i) {
      for (const auto [on, is_data] : dependences_.of(steps_[i])) {
        if (is_placed(on)) {
          if (is_data && finish_times_[on] > now_ && is_load(code_[on])) return false;
        } else if (std::ranges::find(steps_, on) == steps_.end()) {
          if (steps_.size() == kMaxAddressSteps ||
              info(code_[on].op).traits.has_any({Trait::loads, Trait::stores}))
            return false;
          steps_.push_back(on);
        }
      }
    }
    return true;
  }

  void hoist_loads() {
    std::erase_if(loads_, [&](uint32_t load) { return is_placed(load); });
    for (; scanned_ < std::min<size_t>(first_ + kLoadWindow, code_.size()); ++scanned_) {
      if (is_load(code_[scanned_]) && !is_placed(scanned_)) loads_.push_back(scanned_);
    }
    // The addresses of several loads go first, while there is room for them, and the loads then
    // form a clause.
    clause_.clear();
    const auto end_clause = [&] {
      for (const uint32_t load : clause_) place(load);
      clause_.clear();
    };
    for (const uint32_t load : loads_) {
      if (!collect_address_steps(load)) continue;
      if (!reserve(code_[load].dst[0], load)) break;
      std::ranges::sort(steps_);
      const bool joins = target_.generation() >= Generation::gfx10 &&
                         isa::is_vector_memory(info(code_[load].op).format);
      const int address_vgprs = 2 * static_cast<int>(clause_.size() + 1);
      if (!joins || clause_.size() == kLongestClause ||
          pressures_[begin_ + first_].vgprs + address_vgprs > limit_.vgprs)
        end_clause();
      for (const uint32_t step : steps_)
        joins&& step == load ? clause_.push_back(load) : place(step);
    }
    end_clause();
  }

  bool can_issue_now(uint32_t index) const {
    return std::ranges::all_of(dependences_.of(index), [&](const auto& dependence) {
      return is_placed(dependence.on) &&
             (!dependence.is_data || finish_times_[dependence.on] <= now_);
    });
  }

  bool starts_phi(const Instruction& instruction) const {
    return instruction.op == Op::p_copy && is_temp(instruction.src[0]) &&
           liveness_.is_redefined(instruction.src[0].value);
  }

  // A phi's next value needs a copy if it is made while the last one is still wanted.
  bool would_overlap_last_value(uint32_t index) const {
    const Instruction& step = code_[index];
    if (!is_temp(step.dst[0]) || feeds_phi_[step.dst[0].value] == 0) return false;
    for (uint32_t i = first_; i < index; ++i) {
      if (is_placed(i)) continue;
      for (const Operand& source : code_[i].src) {
        if (source.kind == step.dst[0].kind &&
            (same_place(source, step.src[0]) || same_place(source, step.src[1])))
          return true;
      }
    }
    return false;
  }

  void hide_latency() {
    loads_.clear();
    uint32_t next_hoist = 0;
    // A phi's variable is free for its next value once it has been read.
    for (first_ = 0; first_ < code_.size() && starts_phi(code_[first_]); ++first_) place(first_);
    scanned_ = first_;
    while (first_ < code_.size()) {
      if (is_placed(first_)) {
        ++first_;
      } else if (first_ >= next_hoist || (!loads_.empty() && is_load(code_[first_]))) {
        hoist_loads();
        next_hoist = first_ + kRetryDistance;
        if (!is_placed(first_)) place(first_);
      } else {
        place(first_issuable());
      }
    }
  }

  uint32_t first_issuable() {
    if (can_issue_now(first_)) return first_;
    // Code on doubles is one long chain after another, so the next chain may be far off.
    const bool is_slow = latency(code_[first_], target_) == kDoubleLatency;
    const uint32_t window = is_slow ? kLongFillWindow : kFillWindow;
    uint32_t looked_at = 0;
    for (uint32_t i = first_ + 1;
         i < std::min<size_t>(first_ + 4 * window, code_.size()) && looked_at < window; ++i) {
      if (is_placed(i)) continue;
      ++looked_at;
      // A copy is most likely free where it stands, but the next chain needs its constants.
      if ((code_[i].op != Op::p_copy || is_slow) && can_issue_now(i) &&
          !would_overlap_last_value(i) && reserve(code_[i].dst[0], i))
        return i;
    }
    return first_;
  }

  MachineFunction& function_;
  const Liveness& liveness_;
  const Target& target_;
  Dependences dependences_;
  std::vector<Pressure> pressures_;
  std::vector<int> growths_;
  std::vector<uint32_t> live_in_pass_;
  std::vector<uint8_t> feeds_phi_;
  std::vector<std::pair<uint32_t, uint32_t>> phi_inputs_;  // Of the current block.
  uint32_t pass_ = 0;
  Pressure limit_;
  std::vector<uint32_t> uses_left_;  // By temporary.
  bool takes_all_users_ = false;

  // The current region.
  std::span<Instruction> code_;
  uint32_t begin_ = 0;
  uint32_t first_ = 0;  // All before this one are placed.
  uint32_t scanned_ = 0;
  uint32_t now_ = 1;
  std::vector<uint32_t> finish_times_;  // Zero until placed.
  std::vector<uint32_t> waits_left_;
  std::vector<uint32_t> order_;
  std::vector<uint32_t> loads_;
  std::vector<uint32_t> clause_;
  std::vector<uint32_t> steps_;
  std::vector<uint32_t> stack_;
  std::vector<Instruction> original_;
};

}  // namespace

void schedule(MachineFunction& function, const Liveness& liveness, const Target& target,
              RegisterLimits& limits) {
  Scheduler(function, liveness, target).run(limits);
}

}  // namespace wk::amdgpu
