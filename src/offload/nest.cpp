#include "offload/nest.h"

#include <algorithm>

namespace wk::offload {
namespace {

constexpr size_t kMaxDimensions = 16;
// Array syntax on so few elements is better unrolled in each iteration.
constexpr int64_t kShortLoop = 8;

// Flang makes a main program's arrays static.
bool is_main_programs_own(const Procedure& procedure, const fir::Notes& notes, Value v) {
  const Object* object = procedure.object_at(v);
  const ir::Module& module = procedure.module;
  if (object == nullptr || !object->flags.has(ObjectFlag::local) ||
      procedure.body.op(v) != Op::ptr_add ||
      module.globals[procedure.notes.function].name != "_QQmain") {
    return false;
  }
  const ir::GlobalId global = procedure.body.global(procedure.body.operand(v, 0));
  const Value value = module.globals[global].initializer;
  return notes.variables.at(global.id).only_user && value &&
         (module.constants.op(value) == Op::zero || module.constants.is_constant(value, 0));
}

}  // namespace

void add_outer_names(const Procedure& procedure, Names& names) {
  const ir::Body& body = procedure.body;
  for (uint32_t block = 0; block < body.block_count(); ++block) {
    for (const Value v : body.instructions({block})) {
      for (const Value operand : body.operands(v)) {
        const Object* object = procedure.object_at(operand);
        if (object != nullptr && body.op(operand) == Op::ptr_add &&
            body.op(body.operand(operand, 0)) != Op::argument) {
          names.insert(object->name);
        }
      }
    }
  }
}

Survey::Survey(const Procedure& procedure, const fir::Notes& notes, const Names& names_in_callees)
    : names_in_callees(names_in_callees), use_counts(procedure.body.value_count()) {
  const ir::Body& body = procedure.body;
  for (uint32_t block = 0; block < body.block_count(); ++block) {
    for (const Value v : body.instructions({block})) {
      for (const Value operand : body.operands(v)) ++use_counts[operand];
      if (procedure.is_static_alloca(v) || is_main_programs_own(procedure, notes, v))
        enclosed.insert(v.id);
      if (body.op(v) != Op::store || !body.type(body.operand(v, 1)).is_pointer()) continue;
      if (!procedure.place_of(body.operand(v, 0)).has(ObjectFlag::view))
        stored_addresses.insert(procedure.place_of(body.operand(v, 1)).root.id);
    }
  }
  for (const Loop& loop : procedure.notes.loops) loops[loop.header.id] = &loop;
}

Nest::Nest(const Procedure& procedure, const Survey& survey, const Loop& outer)
    : procedure(procedure), survey(survey), loops{&outer} {
  find_blocks();
  for (const BlockId block : blocks) {
    for (const Value v : procedure.body.instructions(block)) add_instruction(v);
  }
  while (const Loop* inner = next_dimension()) loops.push_back(inner);
}

// In reverse post-order, as far as the exit is not reached.
void Nest::find_blocks() {
  const ir::Body& body = procedure.body;
  block_set_ = {outer().header.id, procedure.body_of(outer()).id};
  std::vector<std::pair<BlockId, size_t>> path{{procedure.body_of(outer()), 0}};
  while (!path.empty()) {
    const auto [block, next] = path.back();
    ++path.back().second;
    has_other_exits |= body.op(body.terminator(block)) == Op::ret;
    if (next == body.successors(block).size()) {
      blocks.push_back(block);
      path.pop_back();
    } else if (const BlockId target = body.successors(block)[next];
               block_set_.insert(target.id).second) {
      path.emplace_back(target, 0);
    }
  }
  blocks.push_back(outer().header);
  std::ranges::reverse(blocks);
  const BlockId exit = procedure.exit_of(outer());
  has_other_exits |= (contains(exit) && body.op(body.terminator(exit)) != Op::unreachable) ||
                     body.op(body.first(exit)) == Op::phi;
  for (const BlockId block : blocks) {
    const auto found = survey.loops.find(block.id);
    if (found == survey.loops.end() || found->second->kind != Loop::Kind::recovered) continue;
    counters_.insert({found->second->index.id, body.operand(body.first(block), 0).id});
  }
}

bool Nest::contains(Value value) const {
  if (procedure.body.is_constant(value)) return false;
  const Object* object = procedure.object_at(value);
  return contains(object != nullptr && procedure.is_static_alloca(value)
                      ? object->block
                      : procedure.body.block_of(value));
}

bool Nest::is_only_user_of(Value storage) const {
  const auto found = enclosed_uses_.find(storage.id);
  return found != enclosed_uses_.end() && found->second == survey.use_counts[storage];
}

// Flang moves the storage of temporaries to the start of the procedure.
bool Nest::is_private(const Place& place) const {
  if (place.descriptor) return false;
  if (counters_.contains(place.root.id)) return true;
  if (contains(place.root))
    return place.object != nullptr && procedure.body.op(place.root) != Op::ptr_add;
  return procedure.is_static_alloca(place.root) && is_only_user_of(place.root) &&
         (place.object == nullptr || place.object->name.empty() || place.has(ObjectFlag::plain));
}

const Usage* Nest::usage_of(const Place& place) const {
  const auto found = usages.find(procedure.identity_of(place));
  return found == usages.end() ? nullptr : &found->second;
}

Usage& Nest::use(const Place& place) {
  return usages.try_emplace(procedure.identity_of(place), Usage{place}).first->second;
}

void Nest::add_instruction(Value v) {
  const ir::Body& body = procedure.body;
  for (const Value operand : body.operands(v)) {
    if (survey.enclosed.contains(operand.id)) ++enclosed_uses_[operand.id];
  }
  for (const Access& access : procedure.accesses_of(v)) {
    Usage& usage = use(procedure.place_of(access.pointer));
    usage.is_atomic |= body.access(v).ordering != Ordering::none;
    if (access.writes) {
      usage.writes.push_back({v, access.pointer});
    } else {
      usage.reads.push_back(v);
    }
  }
  if (body.op(v) == Op::memcpy && procedure.notes.descriptor_stores.contains(v.id)) {
    // A pointer to it may be written through.
    copied_descriptors_[body.operand(v, 0).id] = body.operand(v, 1);
    if (procedure.place_of(body.operand(v, 0)).has(ObjectFlag::target))
      use(procedure.data_of(body.operand(v, 1))).handovers.push_back({v, body.operand(v, 1)});
  }
  if (const fir::Call* call = procedure.note_of(v)) add_call(v, *call);
}

// A pure function writes no argument, and the runtime writes only its first.
void Nest::add_call(Value v, const fir::Call& call) {
  const ir::Global* callee = procedure.callee_of(v);
  calls_procedures |= !call.is_runtime;
  calls_other_files |= !call.is_runtime && (callee == nullptr || !callee->function->is_defined());
  has_io |= callee != nullptr && callee->name.starts_with("_FortranAio");
  const bool returns_in_memory = call.is_function && procedure.body.type(v).is_void();
  for (const fir::Call::Argument& argument : call.arguments) {
    const bool is_first = &argument == call.arguments.data();
    Value pointer = argument.pointer;
    if (argument.is_descriptor) {
      use(procedure.place_of(pointer)).reads.push_back(v);
      if (copied_descriptors_.contains(pointer.id)) pointer = copied_descriptors_[pointer.id];
    }
    Usage& usage =
        use(argument.is_descriptor ? procedure.data_of(pointer) : procedure.place_of(pointer));
    const bool is_result =
        is_first &&
        (returns_in_memory || (call.is_runtime && !call.is_function && argument.is_descriptor));
    if (is_result) {
      usage.writes.push_back({v, pointer});
    } else if (call.is_runtime || call.is_function || usage.place.has(ObjectFlag::read_only)) {
      usage.reads.push_back(v);
    } else {
      usage.handovers.push_back({v, pointer});
    }
  }
}

Hoister Nest::hoister() const {
  const auto is_steady = [this](Value v) {
    if (procedure.body.op(v) != Op::load) return true;
    Place place = procedure.place_of(procedure.body.operand(v, 0));
    if (place.has(ObjectFlag::snapshot)) place = procedure.place_of(place.object->source);
    const Usage* usage = usage_of(place);
    return procedure.body.access(v).is_simple() && (usage == nullptr || !usage->may_change());
  };
  return {procedure, [this](Value v) { return contains(v); }, is_steady};
}

// Whether doing it once for each inner iteration is the same as doing it once for all.
bool Nest::is_repeatable(Value v) const {
  const Op op = procedure.body.op(v);
  if (op == Op::call || op == Op::alloca || op == Op::phi) return false;
  return std::ranges::all_of(procedure.accesses_of(v), [&](const Access& access) {
    const Place place = procedure.place_of(access.pointer);
    const bool is_total = is_array_syntax() && !outer().reductions.empty() &&
                          outer().reductions[0].first == place.root;
    return is_private(place) || is_total || (!access.writes && !usage_of(place)->may_change());
  });
}

// The innermost dimension's body may be one parallel loop, with bounds that do not vary.
const Loop* Nest::next_dimension() const {
  const ir::Body& body = procedure.body;
  const Loop& current = *loops.back();
  // Gives the first loop header on a straight path, if all that comes before it is repeatable.
  const auto next_header = [&](BlockId block) -> const Loop* {
    for (size_t steps = 0; !survey.loops.contains(block.id); block = body.successors(block)[0]) {
      if (++steps > blocks.size() || body.op(body.terminator(block)) != Op::br) return nullptr;
      for (const Value v : body.instructions(block)) {
        if (!is_repeatable(v)) return nullptr;
      }
    }
    return survey.loops.at(block.id);
  };
  const Loop* inner = next_header(procedure.body_of(current));
  if (inner == nullptr || inner == &current || inner->kind == Loop::Kind::serial ||
      loops.size() == kMaxDimensions || next_header(procedure.exit_of(*inner)) != &current) {
    return nullptr;
  }
  // What follows an inner reduction of its own needs its whole result.
  if (is_array_syntax() && inner->reductions != outer().reductions) return nullptr;
  const bool is_inner_syntax = inner->kind >= Loop::Kind::elemental;
  if (is_inner_syntax && !is_array_syntax() &&
      (inner->kind == Loop::Kind::ordered ||
       procedure.known(inner->trips).value_or(INT64_MAX) <= kShortLoop)) {
    return nullptr;
  }
  const Hoister bounds = hoister();
  return bounds.can_hoist(inner->trips) && bounds.can_hoist(inner->lower) &&
                 bounds.can_hoist(inner->step)
             ? inner
             : nullptr;
}

}  // namespace wk::offload
