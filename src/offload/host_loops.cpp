#include "offload/host_loops.h"

#include <algorithm>

namespace wk::offload {
namespace {

using enum ObjectFlag;

// A loop this short asks for single elements, and leaves the rest of the array where it is.
constexpr int64_t kFewTrips = 4;

}  // namespace

HostLoops::HostLoops(const Procedure& procedure, const std::function<bool(Value)>& may_launch)
    : procedure_(procedure),
      body_(procedure.body),
      cfg_(body_),
      facts_(body_.block_count()),
      homes_(body_.value_count()) {
  if (!analysis::is_reducible(cfg_)) return;
  loops_.emplace(body_, cfg_);
  for (const Loop& loop : procedure.notes.loops) facts_[loop.header].note = &loop;
  for (const BlockId block : loops_->order()) {
    Facts outside;
    const BlockId loop = loops_->loop_of(block);
    Facts& facts = loop ? facts_[loop] : outside;
    for (const Value v : body_.instructions(block)) {
      homes_[v] = block;
      facts.may_launch |= may_launch(v);
      add_facts(v, facts);
    }
  }
  for (const auto& [id, object] : procedure.notes.objects) {
    if (object.flags.has_any({snapshot, view})) homes_[{id}] = object.block;
  }
  for (auto block = loops_->order().rbegin(); block != loops_->order().rend(); ++block) {
    if (!loops_->is_header(*block) || !loops_->parent(*block)) continue;
    Facts& outer = facts_[loops_->parent(*block)];
    outer.may_launch |= facts_[*block].may_launch;
    outer.changes_descriptors |= facts_[*block].changes_descriptors;
  }
}

void HostLoops::add_facts(Value v, Facts& facts) {
  facts.changes_descriptors |= procedure_.notes.descriptor_stores.contains(v.id);
  if (const fir::Call* call = procedure_.note_of(v)) {
    const bool is_pure = call->is_runtime || (call->is_function && call->is_pure);
    facts.changes_descriptors |=
        !is_pure || (call->is_runtime && std::ranges::any_of(call->arguments, [&](const auto& x) {
                       return x.is_descriptor && !procedure_.place_of(x.pointer).has(view);
                     }));
  }
  if (!traits(body_.op(v)).has(ir::Trait::writes_memory)) return;
  for (const Value operand : body_.operands(v)) {
    if (body_.type(operand).is_pointer())
      scalar_writes_[operand.id].push_back(loops_->position(body_.block_of(v)));
  }
}

bool HostLoops::is_inside(BlockId loop, Value value) const {
  const BlockId home = value.id < homes_.size() ? homes_[value] : BlockId{};
  return home && cfg_.is_reachable(home) && loops_->contains(loop, home);
}

// What may not run at all must not be computed from a subscript that could be out of range, or
// from an argument that could be absent.
bool HostLoops::may_repeat(BlockId loop, Value value, bool runs_on_each_trip) const {
  const Value address = body_.operand(value, 0);
  const Place place = procedure_.place_of(address);
  if (body_.op(value) == Op::ptr_add) {
    return runs_on_each_trip ||
           (body_.is_constant(body_.operand(value, 1)) && !place.has(optional));
  }
  if (place.has(scalar) && place.has(plain)) {
    const auto found = scalar_writes_.find(place.root.id);
    if (found == scalar_writes_.end()) return runs_on_each_trip;
    const auto next = std::ranges::lower_bound(found->second, loops_->position(loop));
    return runs_on_each_trip &&
           (next == found->second.end() || !loops_->contains(loop, loops_->order()[*next]));
  }
  if (!place.has(descriptor) || (place.has(view) && is_inside(loop, place.root))) return false;
  return runs_on_each_trip || (!place.has(snapshot) && !place.has(optional) &&
                               !place.has(allocatable) && !place.has(target));
}

bool HostLoops::can_leave(BlockId loop, const Place& place, bool runs_on_each_trip) const {
  if (facts_[loop].may_launch) return false;
  if (!place.descriptor)
    return place.object != nullptr && !is_inside(loop, place.root) &&
           (!place.object->bytes || !is_inside(loop, place.object->bytes));
  const bool is_fixed =
      procedure_.place_of(place.descriptor).has(snapshot) && !is_inside(loop, place.descriptor);
  if (facts_[loop].changes_descriptors && !is_fixed && body_.op(place.descriptor) != Op::argument) {
    return false;
  }
  return Hoister(
             procedure_, [&](Value v) { return is_inside(loop, v); },
             [&](Value v) { return may_repeat(loop, v, runs_on_each_trip); })
      .can_hoist(place.descriptor);
}

std::optional<HostLoops::Site> HostLoops::site_for(Value access, const Place& place) const {
  if (!loops_) return std::nullopt;
  const BlockId block = body_.block_of(access);
  std::optional<Site> site;
  int64_t trips = 1;
  for (BlockId loop = loops_->loop_of(block); loop; loop = loops_->parent(loop)) {
    const std::span<const BlockId> sources = cfg_.predecessors(loop);
    if (sources.size() > 1 && !loops_->contains(loop, sources[1])) break;
    const Loop* note = facts_[loop].note;
    const bool runs_on_each_trip =
        note != nullptr && sources.size() == 2 && cfg_.dominates(block, sources[1]);
    const bool is_always_safe = can_leave(loop, place, false);
    if (!is_always_safe && !(runs_on_each_trip && can_leave(loop, place, true))) break;
    site = {loop, body_.terminator(sources[0]), is_always_safe ? Value{} : note->trips};
    const std::optional<int64_t> known =
        note != nullptr ? procedure_.known(note->trips) : std::nullopt;
    trips *= std::clamp<int64_t>(known.value_or(INT64_MAX), 1, kFewTrips + 1);
    trips = std::min(trips, kFewTrips + 1);
  }
  const bool is_small =
      place.object != nullptr && place.object->bytes &&
      procedure_.known(place.object->bytes).value_or(INT64_MAX) <= kSmallObjectBytes;
  return trips > kFewTrips || is_small ? site : std::nullopt;
}

Value HostLoops::hoist(Emitter& emit, const Site& site, Value value) const {
  return Hoister(
             procedure_, [&](Value v) { return is_inside(site.loop, v); }, nullptr)
      .hoist(emit, value);
}

}  // namespace wk::offload
