#include "offload/dependence.h"

#include <algorithm>

namespace wk::offload {
namespace {

constexpr int kMaxSweeps = 16;
constexpr int kMaxDepth = 12;

}  // namespace

Dependence::Dependence(const Nest& nest)
    : nest_(nest),
      procedure_(nest.procedure),
      body_(nest.procedure.body),
      all_((Mask{1} << nest.loops.size()) - 1) {
  for (size_t i = 0; i < nest.loops.size(); ++i) {
    const Loop& loop = *nest.loops[i];
    (loop.kind == Loop::Kind::recovered ? contents_ : values_)[loop.index.id] = Mask{1} << i;
  }
  for (int i = 0; i < kMaxSweeps && sweep(); ++i) continue;

  guards_[nest.outer().header.id] = 0;
  for (const BlockId block : nest.blocks) {
    const Value branch = body_.terminator(block);
    for (const BlockId target : body_.successors(block)) {
      const bool is_taken = body_.op(branch) == Op::cond_br && target == body_.blocks(branch)[0];
      const Mask known =
          guards_[block.id] | (is_taken ? equality_mask(body_.operand(branch, 0), kMaxDepth) : 0);
      guards_.try_emplace(target.id, known).first.value() &= known;
    }
  }
}

bool Dependence::add(uint32_t key, Mask mask, tsl::robin_map<uint32_t, Mask>& masks) {
  if (mask == 0) return false;
  Mask& known = masks[key];
  return std::exchange(known, known | mask) != known;
}

Dependence::Mask Dependence::mask_of(Value value) const {
  const auto found = values_.find(value.id);
  return found == values_.end() ? 0 : found->second;
}

Dependence::Mask Dependence::contents_of(Value pointer) const {
  const auto found = contents_.find(procedure_.place_of(pointer).root.id);
  return found == contents_.end() ? 0 : found->second;
}

bool Dependence::sweep() {
  bool changed = false;
  for (const BlockId block : nest_.blocks) {
    for (const Value v : body_.instructions(block)) {
      const Op op = body_.op(v);
      const bool reads = traits(op).has(ir::Trait::reads_memory);
      Mask mask = op == Op::atomicrmw || op == Op::cmpxchg ? all_ : 0;
      for (const Value operand : body_.operands(v)) {
        mask |= mask_of(operand);
        if (reads && body_.type(operand).is_pointer()) mask |= contents_of(operand);
      }
      changed |= add(v.id, mask, values_);
      if (!traits(op).has(ir::Trait::writes_memory) || body_.operands(v).empty()) continue;
      for (const Value pointer :
           body_.operands(v).first(op == Op::call ? body_.operands(v).size() : 1)) {
        const Place place = procedure_.place_of(pointer);
        const Usage* usage = nest_.usage_of(place);
        const bool is_index = std::ranges::count(nest_.loops, place.root, &Loop::index) != 0;
        if (usage != nullptr && usage->may_change() && place.object != nullptr && !is_index &&
            (op != Op::call || !procedure_.note_of(v) || !procedure_.note_of(v)->is_function)) {
          changed |= add(place.root.id, mask, contents_);
        }
      }
    }
  }
  return changed;
}

Dependence::Mask Dependence::equality_mask(Value condition, int depth) const {
  if (body_.op(condition) == Op::icmp && body_.predicate(condition) == ir::Predicate::eq)
    return mask_of(condition);
  if (depth == 0 || (body_.op(condition) != Op::bit_and && body_.op(condition) != Op::bit_or))
    return 0;
  return equality_mask(body_.operand(condition, 0), depth - 1) |
         equality_mask(body_.operand(condition, 1), depth - 1);
}

bool Dependence::varies_with_all(const Usage::Write& write) const {
  const bool is_descriptor = procedure_.place_of(write.pointer).has(ObjectFlag::descriptor);
  return (mask_of(write.pointer) | (is_descriptor ? contents_of(write.pointer) : 0) |
          guards_.at(body_.block_of(write.instruction).id)) == all_;
}

// An index reaches its subscripts through its variable, which nothing else writes.
bool Dependence::follows_index(Value subscript, int depth) const {
  if (depth == 0) return false;
  const auto is_index = [&](Value v) {
    return std::ranges::count(nest_.loops, v, &Loop::index) != 0;
  };
  if (is_index(subscript)) return true;
  const std::span<const Value> operands = body_.operands(subscript);
  switch (body_.op(subscript)) {
    case Op::sext:
    case Op::trunc: return follows_index(operands[0], depth - 1);
    case Op::load: {
      const Usage* usage = nest_.usage_of(procedure_.place_of(operands[0]));
      return is_index(operands[0]) ||
             (usage != nullptr && usage->place.has(ObjectFlag::scalar) &&
              usage->writes.size() == 1 && body_.op(usage->writes[0].instruction) == Op::store &&
              follows_index(body_.operand(usage->writes[0].instruction, 1), depth - 1));
    }
    case Op::add:
    case Op::sub:
      for (const size_t side : {0, 1}) {
        if (follows_index(operands[side], depth - 1))
          return nest_.hoister().can_hoist(operands[1 - side]);
      }
      return false;
    default: return false;
  }
}

bool Dependence::is_distinct(Value pointer) const {
  Mask found = 0;
  for (;;) {
    if (const auto noted = procedure_.notes.subscripts.find(pointer.id);
        noted != procedure_.notes.subscripts.end()) {
      for (const Value subscript : noted->second) {
        if (subscript && follows_index(subscript, kMaxDepth)) found |= mask_of(subscript);
      }
    }
    const Object* object = procedure_.object_at(pointer);
    if (object != nullptr && object->source) {
      pointer = object->source;
    } else if (object == nullptr &&
               (body_.op(pointer) == Op::ptr_add || procedure_.notes.bases.contains(pointer.id))) {
      pointer = body_.operand(pointer, 0);
    } else {
      return found == all_;
    }
  }
}

size_t Dependence::fastest_dimension() const {
  std::vector<int> votes(nest_.loops.size());
  for (const BlockId block : nest_.blocks) {
    for (const Value v : body_.instructions(block)) {
      const auto noted = procedure_.notes.subscripts.find(v.id);
      if (noted == procedure_.notes.subscripts.end() || noted->second.empty()) continue;
      const Mask mask = noted->second[0] ? mask_of(noted->second[0]) : 0;
      if (std::has_single_bit(mask)) ++votes[std::countr_zero(mask)];
    }
  }
  return votes.rend() - std::max_element(votes.rbegin(), votes.rend()) - 1;
}

}  // namespace wk::offload
