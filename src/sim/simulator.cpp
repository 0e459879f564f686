// Groups start in rounds. Each first runs alone, on any thread, until it ends or comes to an access
// through which groups may communicate. Those that did not end then take turns on one thread, in
// order, so that groups which wait for each other make progress and threads change no result.
#include "sim/simulator.h"

#include <algorithm>
#include <atomic>
#include <exception>

#include "sim/group.h"
#include "sim/wave_start.h"
#include "support/threads.h"

namespace wk::sim {
namespace {

// About what a chip holds at once.
constexpr uint64_t kMaxResidentWaves = 4096;
constexpr uint64_t kWavesInRound = 1024;
// A thread is started for each so many instructions that a round is expected to take.
constexpr uint64_t kWorkForThread = 50'000;

}  // namespace

class Simulator::Launch {
 public:
  Launch(Simulator& simulator, const Dispatch& dispatch, const GlobalMemory& memory)
      : simulator_(simulator), dispatch_(dispatch), memory_(memory) {
    for (size_t axis = 0; axis < 3; ++axis)
      total_ *= groups_[axis] = divide_up<uint64_t>(dispatch.grid[axis], dispatch.block[axis]);
  }

  Counts run() {
    const auto [x, y, z] = dispatch_.block;
    const uint64_t waves = divide_up(x * y * z, simulator_.kernel_.target.wave_size());
    while (started_ < total_ || !resident_.empty()) {
      const uint64_t room = kMaxResidentWaves / waves - resident_.size();
      const auto is_stuck = [&](const auto& group) { return group->is_stuck(changes_); };
      if (started_ < total_ && room > 0) {
        start_round(std::min({kWavesInRound / waves, room, total_ - started_}));
      } else if (std::ranges::all_of(resident_, is_stuck)) {
        resident_.front()->report_deadlock(*resident_.back());
      }
      for (std::unique_ptr<Group>& group : resident_) {
        if (!is_stuck(group)) take_turn(group);
        report_progress();
      }
      std::erase(resident_, nullptr);
    }
    return {total_, waves_, instructions_};
  }

 private:
  struct Round {
    std::vector<std::unique_ptr<Group>> groups;
    std::vector<std::exception_ptr> failures;
    std::atomic<size_t> next = 0;
    std::atomic<size_t> first_failure = SIZE_MAX;
  };

  void start_round(uint64_t count) {
    Round round{decltype(Round::groups)(count), decltype(Round::failures)(count)};
    {
      std::vector<std::jthread> threads;
      // The first group to run shows, within a turn, how much work a round is.
      const auto start_threads = [&] {
        if (!threads.empty() || round.next >= count) return;
        const uint64_t work = instructions_ / (started_ + round.next) * (count - round.next);
        if (work < kWorkForThread) return;
        static const uint64_t cores = usable_cores();
        const uint64_t wanted = std::min({work / kWorkForThread, count - round.next, cores - 1});
        for (size_t thread = 1; thread <= wanted; ++thread) {
          StepCache& code = simulator_.code_for(thread);
          threads.push_back(start_helper([&] { work_on(round, code, [] {}); }));
        }
      };
      work_on(round, simulator_.code_for(0), [&] {
        start_threads();
        report_progress();
      });
    }
    if (round.first_failure != SIZE_MAX)
      std::rethrow_exception(round.failures[round.first_failure]);
    started_ += count;
    for (std::unique_ptr<Group>& group : round.groups) {
      if (group) resident_.push_back(std::move(group));
    }
    ++changes_;
  }

  void work_on(Round& round, StepCache& code, const auto& after_turn) {
    for (size_t i = 0; (i = round.next++) < round.groups.size() && i < round.first_failure;) {
      try {
        std::unique_ptr<Group>& group = round.groups[i];
        group = std::make_unique<Group>(Machine{simulator_.kernel_, dispatch_, memory_, code},
                                        id_of(started_ + i));
        for (bool goes_on = true; goes_on && i < round.first_failure; after_turn())
          count_work(group, [&] { goes_on = group->run_alone(); });
      } catch (...) {
        round.failures[i] = std::current_exception();
        size_t first = round.first_failure;
        while (i < first && !round.first_failure.compare_exchange_weak(first, i)) {
        }
      }
    }
  }

  void take_turn(std::unique_ptr<Group>& group) {
    count_work(group, [&] { group->take_turn(changes_); });
  }

  // Frees the group if `run` brings it to its end.
  void count_work(std::unique_ptr<Group>& group, const auto& run) {
    const uint64_t before = group->counts().wave_instructions;
    run();
    instructions_ += group->counts().wave_instructions - before;
    if (!group->is_done()) return;
    waves_ += group->counts().waves;
    ++finished_;
    group.reset();
  }

  void report_progress() const {
    if (dispatch_.on_progress) dispatch_.on_progress({finished_, waves_, instructions_});
  }

  Extent id_of(uint64_t number) const {
    Extent id;
    for (size_t axis = 0; axis < 3; number /= groups_[axis++]) id[axis] = number % groups_[axis];
    return id;
  }

  Simulator& simulator_;
  const Dispatch& dispatch_;
  const GlobalMemory& memory_;
  Extent groups_{};
  uint64_t total_ = 1;
  uint64_t started_ = 0;
  uint64_t changes_ = 0;
  std::vector<std::unique_ptr<Group>> resident_;
  std::atomic<uint64_t> finished_ = 0;
  std::atomic<uint64_t> waves_ = 0;
  std::atomic<uint64_t> instructions_ = 0;
};

Simulator::Simulator(const amdgpu::CodeObject& object, const amdgpu::LoadedKernel& kernel)
    : object_(object), kernel_(kernel) {}
Simulator::Simulator(Simulator&&) noexcept = default;
Simulator::~Simulator() = default;

Counts Simulator::run(const Dispatch& dispatch, const GlobalMemory& memory) {
  check_descriptor(kernel_);
  return Launch(*this, dispatch, memory).run();
}

StepCache& Simulator::code_for(size_t thread) {
  while (code_.size() <= thread) code_.push_back(std::make_unique<StepCache>(object_, kernel_));
  return *code_[thread];
}

}  // namespace wk::sim
