// Groups start in order and take turns. One that outlasts its turn is joined by the next, so that
// groups which wait for each other make progress.
#include "sim/simulator.h"

#include <algorithm>
#include <list>

#include "sim/group.h"
#include "sim/wave_start.h"

namespace wk::sim {
namespace {

// About what a chip holds at once.
constexpr uint64_t kMaxResidentWaves = 4096;

class GroupIds {
 public:
  explicit GroupIds(const Dispatch& dispatch) : dispatch_(dispatch) {}

  bool has_next() const { return has_next_; }
  Extent take() {
    const Extent id = next_;
    for (size_t axis = 0; axis < 3; ++axis) {
      if (uint64_t{++next_[axis]} * dispatch_.block[axis] < dispatch_.grid[axis]) return id;
      next_[axis] = 0;
    }
    has_next_ = false;
    return id;
  }

 private:
  const Dispatch& dispatch_;
  Extent next_{};
  bool has_next_ = true;
};

}  // namespace

Simulator::Simulator(const amdgpu::CodeObject& object, const amdgpu::LoadedKernel& kernel)
    : object_(object), kernel_(kernel) {}
Simulator::Simulator(Simulator&&) noexcept = default;
Simulator::~Simulator() = default;

Counts Simulator::run(const Dispatch& dispatch, const GlobalMemory& memory) {
  if (!code_) {
    check_descriptor(kernel_);
    code_ = std::make_unique<StepCache>(object_, kernel_);
  }
  Machine machine{kernel_, dispatch, memory, *code_};
  const auto [x, y, z] = dispatch.block;
  const uint64_t max_resident =
      kMaxResidentWaves / divide_up(x * y * z, kernel_.target.wave_size());

  GroupIds ids(dispatch);
  std::list<Group> resident;
  while (ids.has_next() || !resident.empty()) {
    if (ids.has_next() && resident.size() < max_resident) {
      resident.emplace_back(machine, ids.take());
    } else if (std::ranges::all_of(resident, &Group::is_stuck)) {
      resident.front().report_deadlock();
    }
    for (Group& group : resident) {
      if (!group.is_stuck()) group.take_turn();
    }
    resident.remove_if([](const Group& group) { return group.is_done(); });
  }
  return machine.counts;
}

}  // namespace wk::sim
