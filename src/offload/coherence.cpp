#include "offload/coherence.h"

#include <algorithm>
#include <set>

#include "offload/host_loops.h"
#include "offload/requests.h"
#include "offload/runtime_effects.h"

namespace wk::offload {
namespace {

using enum ObjectFlag;
using launch::Use;

// After so many single elements in a row, the whole is asked for.
constexpr int kMaxSingleRequests = 4;

// An assignment between arrays of plain data, which the runtime may do on the device.
bool is_array_assignment(const Procedure& procedure, Value v) {
  const fir::Call* call = procedure.note_of(v);
  const ir::Global* callee = call != nullptr ? procedure.callee_of(v) : nullptr;
  return callee != nullptr && callee->name == "_FortranAAssign" &&
         !call->arguments[0].has_addresses && !call->arguments[1].has_addresses;
}

bool leaves_module(const Procedure& procedure, Value v) {
  const fir::Call* call = procedure.note_of(v);
  if (call == nullptr || call->is_runtime) return false;
  const ir::Global* callee = procedure.callee_of(v);
  return callee == nullptr || !callee->function->is_defined();
}

bool launches_itself(const Procedure& procedure, const RuntimeCalls& runtime, Value v) {
  return procedure.body.op(v) == Op::call &&
         (runtime.is_launch(procedure, v) || leaves_module(procedure, v) ||
          is_array_assignment(procedure, v));
}

ir::GlobalId direct_callee(const ir::Body& body, Value v) {
  const bool is_direct =
      body.op(v) == Op::call && body.op(body.operand(v, 0)) == Op::global_address;
  return is_direct ? body.global(body.operand(v, 0)) : ir::GlobalId{};
}

class Coherence {
 public:
  Coherence(Procedure& procedure, const Launchers& launchers, RuntimeCalls& runtime)
      : procedure_(procedure),
        body_(procedure.body),
        launchers_(launchers),
        runtime_(runtime),
        is_launcher_(launchers[procedure.notes.function] != 0),
        loops_(procedure, [this](Value v) { return may_launch(v); }),
        requests_(procedure, runtime) {}

  void run() {
    for_each_instruction([&](Value v) { find_exposed(v); });
    track_lifetimes();
    for_each_instruction([&](Value v) {
      if (!body_.previous(v) || may_launch(body_.previous(v)) ||
          body_.op(body_.previous(v)) == Op::call ||
          procedure_.notes.descriptor_stores.contains(body_.previous(v).id)) {
        recent_.clear();
      }
      for (const Access& access : procedure_.accesses_of(v)) request(v, access);
      if (body_.op(v) == Op::store) note_escape(v);
      if (const fir::Call* call = procedure_.note_of(v))
        call->is_runtime ? call_runtime(v, *call) : call_procedure(v, *call);
    });
    requests_.insert();
  }

 private:
  // What a block has asked for since its last call.
  struct Recent {
    int singles = 0;
    std::optional<Use> whole;
  };

  template <class Visit>
  void for_each_instruction(Visit visit) const {
    const ir::Cfg cfg(body_);
    for (const BlockId block : cfg.order()) {
      for (const Value v : body_.instructions(block)) visit(v);
    }
  }

  bool may_launch(Value v) const {
    const ir::GlobalId callee = direct_callee(body_, v);
    return launches_itself(procedure_, runtime_, v) ||
           (callee.id < launchers_.size() && launchers_[callee] != 0);
  }

  // A procedure's own storage can reach the device only if its address is handed on.
  void find_exposed(Value v) {
    const auto expose = [&](Value pointer) {
      if (!is_launcher_ || !body_.type(pointer).is_pointer()) return;
      exposed_.insert(procedure_.place_of(pointer).root.id);
      exposed_.insert(procedure_.data_of(pointer).root.id);
    };
    if (may_launch(v)) {
      for (const Value operand : body_.operands(v)) expose(operand);
    } else if (procedure_.notes.descriptor_stores.contains(v.id)) {
      expose(body_.operand(v, 1));
    } else if (body_.op(v) == Op::ptrtoint || body_.op(v) == Op::phi || body_.op(v) == Op::select ||
               body_.op(v) == Op::build) {
      for (const Value operand : body_.operands(v)) expose(operand);
    } else if (body_.op(v) == Op::store && !procedure_.place_of(body_.operand(v, 0)).has(view)) {
      expose(body_.operand(v, 1));
    } else if (const fir::Call* call = procedure_.note_of(v); call && may_associate(v, *call)) {
      for (const Value operand : body_.operands(v)) expose(operand);
    }
  }

  bool may_associate(Value v, const fir::Call& call) const {
    return call.is_runtime ? procedure_.callee_of(v)->name.starts_with("_FortranAPointer")
                           : std::ranges::any_of(call.arguments, [&](const auto& argument) {
                               return procedure_.place_of(argument.pointer).has(target) ||
                                      procedure_.data_of(argument.pointer).has(target);
                             });
  }

  bool is_own_storage(const Place& place) const {
    return place.object != nullptr &&
           (body_.op(place.root) == Op::alloca || body_.op(place.root) == Op::call);
  }

  // Whether the device may have a copy.
  bool is_tracked(const Place& place) const {
    if (place.descriptor) return true;
    const Op op = body_.op(place.root);
    if (place.object == nullptr) {
      if (op == Op::global_address)
        return !procedure_.module.globals[body_.global(place.root)].is_constant;
      return op != Op::alloca && op != Op::argument && !body_.is_constant(place.root);
    }
    // The caller has asked for a scalar argument, which may be an element of an array.
    if (place.has(plain)) return place.has(scalar) && place.has(dummy) && is_launcher_;
    if (is_own_storage(place)) return exposed_.contains(place.root.id);
    return op != Op::ptr_add || is_tracked(Place{body_.operand(place.root, 0)}) || place.has(dummy);
  }

  void request(Value v, const Access& access) {
    const Place place = procedure_.place_of(access.pointer);
    if (!is_tracked(place)) return;
    const Use use = access.writes ? Use::write : Use::read;
    if (const std::optional<HostLoops::Site> site = loops_.site_for(v, place))
      return request_before_loop(*site, place, use);
    const Value origin = place.descriptor ? procedure_.origin_of(place.descriptor) : place.root;
    Recent& recent = recent_[origin.id * 2 + (place.descriptor ? 1 : 0)];
    if (recent.whole >= use) return;
    const bool is_sized = place.descriptor || (place.object != nullptr && place.object->bytes);
    const bool is_small =
        !place.descriptor && is_sized &&
        procedure_.known(place.object->bytes).value_or(INT64_MAX) <= kSmallObjectBytes;
    if (is_small || (is_sized && ++recent.singles > kMaxSingleRequests)) {
      recent.whole = use;
      return request_whole(v, place, access.pointer, use);
    }
    requests_.add(v, [=, this](Emitter& emit) {
      const Value bytes =
          access.bytes ? access.bytes : emit.i64(emit.layout().store_size(access.type));
      requests_.acquire(emit, access.pointer, bytes, use);
    });
  }

  void request_whole(Value v, const Place& place, Value pointer, Use use) {
    requests_.add(v,
                  [=, this](Emitter& emit) { requests_.acquire_whole(emit, place, pointer, use); });
  }

  void request_before_loop(const HostLoops::Site& site, Place place, Use use) {
    const Value origin = place.descriptor ? procedure_.origin_of(place.descriptor) : place.root;
    if (!hoisted_.emplace(site.position.id, origin.id, static_cast<bool>(place.descriptor), use)
             .second)
      return;
    requests_.add(site.position, [=, this](Emitter& emit) mutable {
      const BlockId after = site.trips
                                ? emit.continue_if(emit.compare(ir::Predicate::sgt, site.trips, 0))
                                : BlockId{};
      if (place.descriptor) place.descriptor = loops_.hoist(emit, site, place.descriptor);
      requests_.acquire_whole(emit, place, place.root, use);
      if (!after) return;
      emit.br(after);
      emit.move_to_end(after);
    });
  }

  // C_LOC and LOC store an address as an integer.
  void note_escape(Value store) {
    const Value stored = body_.operand(store, 1);
    if (body_.op(stored) != Op::ptrtoint) return;
    const Value pointer = body_.operand(stored, 0);
    const Place place = procedure_.place_of(pointer);
    if (is_tracked(place) && (place.object != nullptr || place.descriptor))
      request_whole(store, place, pointer, Use::escape);
  }

  void acquire_argument(Emitter& emit, const fir::Call::Argument& argument, Use use) const {
    if (argument.has_addresses) runtime_.call(emit, "acquire_all", ir::kVoid, {});
    if (argument.is_descriptor) return requests_.acquire_described(emit, argument.pointer, use);
    const Place place = procedure_.place_of(argument.pointer);
    if (!is_tracked(place) || (place.has(plain) && use == Use::escape)) return;
    // Foreign code may take an element as the start of an array.
    if (argument.scalar_bytes != 0 && use != Use::escape)
      return requests_.acquire(emit, argument.pointer, emit.i64(argument.scalar_bytes), use);
    requests_.acquire_whole(emit, place, argument.pointer, use);
  }

  bool is_tracked(const fir::Call::Argument& argument) const {
    return argument.has_addresses ||
           is_tracked(argument.is_descriptor ? procedure_.data_of(argument.pointer)
                                             : procedure_.place_of(argument.pointer));
  }

  void call_runtime(Value v, const fir::Call& call) {
    const std::string& name = procedure_.callee_of(v)->name;
    if (is_array_assignment(procedure_, v)) {
      return requests_.redirect(v, [this](Emitter& emit) {
        return runtime_.address(emit, "assign", {kPointer, kPointer, kPointer, ir::kI32});
      });
    }
    for (size_t i = 0; i < call.arguments.size(); ++i) {
      fir::Call::Argument argument = call.arguments[i];
      Effect effect = effect_of(name, i);
      argument.has_addresses |= effect == Effect::everything;
      if (effect == Effect::none) {
        const Place holder = procedure_.place_of(argument.pointer);
        if (argument.is_descriptor && is_tracked(holder)) {
          requests_.add(v, [=, this](Emitter& emit) {
            requests_.acquire(emit, argument.pointer, emit.i64(argument.descriptor_bytes),
                              Use::write);
          });
        }
        // Deallocating a record follows the descriptors in it.
        if (!std::exchange(argument.has_addresses, false) && argument.is_descriptor) continue;
        effect = Effect::writes;
      }
      if (!is_tracked(argument)) continue;
      requests_.add(v, [=, this](Emitter& emit) {
        acquire_argument(emit, argument, effect == Effect::reads ? Use::read : Use::write);
      });
    }
    if (name == "_FortranAAllocatableAllocate" && !call.arguments[0].is_record) {
      requests_.add(body_.next(v), [=, this](Emitter& emit) {
        const BlockId after = emit.continue_if(emit.compare(ir::Predicate::eq, v, 0));
        requests_.call(emit, "fresh", body_.operand(v, 1), emit.i64(launch::kDescribed));
        emit.br(after);
        emit.move_to_end(after);
      });
    }
  }

  // Our own procedures ask for the arrays and records that they use.
  void call_procedure(Value v, const fir::Call& call) {
    for (const fir::Call::Argument& argument : call.arguments) {
      const uint64_t bytes = argument.scalar_bytes + argument.descriptor_bytes;
      if (bytes == 0) continue;
      const Value length = Emitter::resume(procedure_.module, procedure_.function).i64(bytes);
      const bool may_write =
          !(call.is_function && call.is_pure) &&
          !procedure_.variable_of(procedure_.place_of(argument.pointer)).has(read_only);
      request(v, {argument.pointer, length, {}, may_write});
    }
    if (!leaves_module(procedure_, v)) return;
    requests_.redirect(v, [=, this](Emitter& emit) {
      const Value callee = body_.operand(v, 0);
      const Value resident = runtime_.call(emit, "resident", kPointer, {callee});
      const Value is_foreign = emit.compare(ir::Predicate::eq, resident, emit.null());
      const BlockId after = emit.continue_if(is_foreign);
      for (const fir::Call::Argument& argument : call.arguments)
        acquire_argument(emit, argument, Use::escape);
      emit.br(after);
      emit.move_to_end(after);
      return emit.select(is_foreign, callee, resident);
    });
  }

  // The runtime hears of the heap's end from free().
  void track_lifetimes() {
    if (!is_launcher_) return;
    std::vector<Value> on_stack;
    bool grows_stack = false;
    for_each_instruction([&](Value v) {
      const Place place{v, procedure_.object_at(v)};
      const bool is_array = place.object != nullptr && !place.has(plain) && exposed_.contains(v.id);
      const bool is_owned = place.has(local) && !place.has(target) && !place.object->name.empty() &&
                            (is_array || place.has(allocatable));
      const bool is_fresh = is_array && is_own_storage(place);
      if (!is_owned && !is_fresh) return;
      const bool is_static = procedure_.is_static_alloca(v);
      requests_.add(is_static ? body_.first(kFirstCode) : body_.next(v), [=, this](Emitter& emit) {
        const Value bytes = is_array ? place.object->bytes : emit.i64(launch::kDescribed);
        if (is_fresh) requests_.call(emit, "fresh", v, bytes);
        // The runtime may read a descriptor before its BLOCK is entered.
        if (is_static && !is_array) emit.store(v, emit.null());
        if (is_owned) requests_.call(emit, "own", v, bytes);
      });
      if (is_static) on_stack.push_back(v);
      grows_stack |= !is_static && body_.op(v) == Op::alloca;
    });
    Emitter start = Emitter::resume(procedure_.module, procedure_.function);
    start.move_before(body_.terminator(ir::Body::kEntry));
    const Value first_top = grows_stack ? start.emit(Op::stacksave, kPointer, {}) : Value{};
    for_each_instruction([&](Value v) {
      const bool returns = body_.op(v) == Op::ret;
      if (grows_stack && (returns || body_.op(v) == Op::stackrestore)) {
        requests_.add(v, [=, this](Emitter& emit) {
          const auto address = [&](Value x) { return emit.emit(Op::ptrtoint, ir::kI64, {x}); };
          const Value top = emit.emit(Op::stacksave, kPointer, {});
          const Value mark = returns ? first_top : body_.operand(v, 0);
          requests_.call(emit, "end", top, emit.subtract(address(mark), address(top)));
        });
      }
      if (!returns || on_stack.empty()) return;
      requests_.add(v, [=, this](Emitter& emit) {
        for (const Value storage : on_stack)
          requests_.call(emit, "end", storage, procedure_.object_at(storage)->bytes);
      });
    });
  }

  static constexpr BlockId kFirstCode{1};

  Procedure& procedure_;
  ir::Body& body_;
  const Launchers& launchers_;
  RuntimeCalls& runtime_;
  const bool is_launcher_;
  const HostLoops loops_;
  Requests requests_;
  tsl::robin_set<uint32_t> exposed_;
  tsl::robin_map<uint64_t, Recent> recent_;
  std::set<std::tuple<uint32_t, uint32_t, bool, Use>> hoisted_;
};

}  // namespace

Launchers find_launchers(ir::Module& module, fir::Notes& notes, const RuntimeCalls& runtime) {
  Launchers launchers(module.globals.size());
  Table<ir::GlobalId, std::vector<ir::GlobalId>> callers(module.globals.size());
  std::vector<ir::GlobalId> pending;
  for (fir::FunctionNotes& function : notes.functions) {
    const Procedure procedure(module, function);
    for (uint32_t block = 0; block < procedure.body.block_count(); ++block) {
      for (const Value v : procedure.body.instructions({block})) {
        if (launches_itself(procedure, runtime, v)) pending.push_back(function.function);
        if (const ir::GlobalId callee = direct_callee(procedure.body, v))
          callers[callee].push_back(function.function);
      }
    }
  }
  while (!pending.empty()) {
    const ir::GlobalId function = pending.back();
    pending.pop_back();
    if (std::exchange(launchers[function], 1) == 0)
      pending.insert(pending.end(), callers[function].begin(), callers[function].end());
  }
  return launchers;
}

void keep_coherent(Procedure& procedure, const Launchers& launchers, RuntimeCalls& runtime) {
  Coherence(procedure, launchers, runtime).run();
}

}  // namespace wk::offload
