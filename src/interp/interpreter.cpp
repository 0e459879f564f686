#include "interp/interpreter.h"

#include <algorithm>

#include "interp/cross_lane.h"
#include "interp/work_item.h"

namespace wk::interp {
namespace {

using State = WorkItem::State;

// Calls `visit` for each point below `size`, with x changing fastest.
template <class Visit>
void for_each_point(const Extent& size, const Visit& visit) {
  for (uint32_t z = 0; z < size[2]; ++z) {
    for (uint32_t y = 0; y < size[1]; ++y) {
      for (uint32_t x = 0; x < size[0]; ++x) visit(Extent{x, y, z});
    }
  }
}

// Hardware keeps a wave's lanes together by running first those that are furthest behind. So when
// no lane can go on alone, those lanes do their cross-lane operation together.
void run_earliest_cross_lane(std::span<WorkItem> wave) {
  std::vector<uint64_t> earliest;
  std::vector<WorkItem*> active;
  for (WorkItem& item : wave) {
    if (item.state() != State::waits_for_wave) continue;
    const std::vector<uint64_t> progress = item.progress();
    if (active.empty() || progress < earliest) {
      earliest = progress;
      active.clear();
    }
    if (progress == earliest) active.push_back(&item);
  }
  run_cross_lane(active);
  for (WorkItem* item : active) item->resume();
}

bool any_is(std::span<const WorkItem> items, State state) {
  return std::ranges::any_of(items,
                             [state](const WorkItem& item) { return item.state() == state; });
}

// Whether there was anything to do.
bool take_turns(std::span<WorkItem> wave) {
  if (any_is(wave, State::ready)) {
    for (WorkItem& item : wave) item.take_turn();
  } else if (any_is(wave, State::waits_for_wave)) {
    run_earliest_cross_lane(wave);
  } else {
    return false;
  }
  return true;
}

void run_group(std::span<WorkItem> items, size_t wave_size) {
  for (;;) {
    bool is_busy = false;
    for (size_t first = 0; first < items.size(); first += wave_size) {
      is_busy |= take_turns(items.subspan(first, std::min(wave_size, items.size() - first)));
    }
    if (is_busy) continue;
    // As on hardware, a barrier does not wait for those that have ended.
    if (!any_is(items, State::waits_for_group)) return;
    for (WorkItem& item : items) {
      if (item.state() == State::waits_for_group) item.resume();
    }
  }
}

}  // namespace

ArgumentLayout argument_layout(const ir::Module& module, ir::GlobalId kernel) {
  constexpr uint64_t kHiddenAlignment = 8;
  ArgumentLayout layout;
  uint64_t end = 0;
  for (const ir::Parameter& parameter : module.globals[kernel].function->signature.parameters) {
    const bool is_in_place = parameter.flags.has(ir::ParameterFlag::byref);
    const ir::Type type = is_in_place ? parameter.pointee : parameter.type;
    const uint64_t alignment = is_in_place && parameter.alignment != 0
                                   ? parameter.alignment
                                   : module.layout.alignment(type);
    const auto& field = layout.fields.emplace_back(
        ArgumentLayout::Field{align_up(end, alignment), module.layout.alloc_size(type)});
    end = field.offset + field.size;
  }
  layout.hidden_offset = align_up(end, kHiddenAlignment);
  return layout;
}

uint64_t run(Program& program, const Dispatch& dispatch) {
  const ArgumentLayout arguments = argument_layout(program.module(), dispatch.kernel);
  Extent group_counts{};
  for (size_t axis = 0; axis < 3; ++axis)
    group_counts[axis] = divide_up<uint64_t>(dispatch.grid[axis], dispatch.block[axis]);

  uint64_t groups = 0;
  std::vector<WorkItem> items;
  for_each_point(group_counts, [&](const Extent& group) {
    Extent size{};
    for (size_t axis = 0; axis < 3; ++axis) {
      size[axis] =
          std::min(dispatch.block[axis], dispatch.grid[axis] - group[axis] * dispatch.block[axis]);
    }
    items.clear();
    for_each_point(size, [&](const Extent& item) {
      const auto lane = static_cast<unsigned>(items.size() % dispatch.wave_size);
      items.emplace_back(program, dispatch, arguments, WorkItem::Identity{group, item, lane});
    });
    program.local_memory().fill_with_junk();
    run_group(items, dispatch.wave_size);
    ++groups;
  });
  return groups;
}

}  // namespace wk::interp
