// Sequences of instructions that a chip runs wrongly unless software keeps them apart.
#pragma once

#include <memory>
#include <vector>

#include "sim/step.h"
#include "sim/wait_counters.h"

namespace wk::sim {

inline bool is_valu(const Step& step) { return step.unit == Unit::valu; }

// How many instruction slots a step fills.
inline unsigned wait_states(const Step& step) {
  return step.op() == isa::Op::s_nop ? (step.instruction.offset & 0xf) + 1 : 1;
}

// Sees instructions of one wave before they run, and faults on one that comes too soon.
class Hazard {
 public:
  virtual ~Hazard() = default;
  virtual void observe(const Step& step) = 0;
  // While it is asleep it sees only these. The answer depends on nothing but the step.
  virtual bool is_woken_by(const Step& /*step*/) const { return true; }

  bool is_asleep = true;
};

// What has filled a wave's last slots.
class History {
 public:
  static constexpr unsigned kDigestedSlots = 5;

  uint64_t now() const { return now_; }
  // `between` is less than now() and than 32.
  const Step& earlier(unsigned between) const {
    return *slots_[(now_ - 1 - between) % slots_.size()];
  }
  uint64_t digest() const { return digest_; }
  void add(const Step& step) {
    for (unsigned slots = wait_states(step); slots > 0; --slots) {
      slots_[now_++ % slots_.size()] = &step;
      digest_ = digest_ << (64 / kDigestedSlots) ^ step.address_hash;
    }
  }

 private:
  std::array<const Step*, 32> slots_{};
  uint64_t now_ = 0;
  uint64_t digest_ = 0;
};

// All those of one wave.
class Hazards {
 public:
  Hazards(const Target& target, const WaitCounters& counters);
  Hazards(const Hazards&) = delete;

  const History& history() const { return history_; }
  void add(std::unique_ptr<Hazard> hazard) { all_.push_back(std::move(hazard)); }
  // For one whose verdict depends only on the step and the history's digest. A step remembers the
  // histories that it has passed.
  void set_stateless(std::unique_ptr<Hazard> hazard) { stateless_ = std::move(hazard); }

  void observe(const Step& step) {
    if ((step.woken_hazards | awake_) != 0) tell_awake(step);
    if (stateless_) {
      const uint64_t digest = history_.digest();
      uint64_t& safe = step.safe_histories[digest * Step::kMixer >> 62];
      if (safe != digest) stateless_->observe(step);
      safe = digest;
    }
    history_.add(step);
  }

 private:
  void tell_awake(const Step& step);

  History history_;
  std::vector<std::unique_ptr<Hazard>> all_;
  uint32_t awake_ = 0;  // A bit for each of them.
  std::unique_ptr<Hazard> stateless_;
};

// Each adds those of its family that the target has.
void add_gcn_hazards(const Target& target, const WaitCounters& counters, Hazards& hazards);
void add_matrix_hazards(const Target& target, Hazards& hazards);
void add_rdna_hazards(const Target& target, Hazards& hazards);

}  // namespace wk::sim
