#include "offload/sharing.h"

#include <algorithm>

#include "offload/dependence.h"

namespace wk::offload {
namespace {

using enum ObjectFlag;

// Of a variable that each thread copies in, and of one that it also copies back.
constexpr int64_t kMaxInputBytes = 4096;
constexpr int64_t kMaxChangedBytes = 256;
// Of an array that each thread reduces into a copy of: anywhere, and on the host.
constexpr int64_t kMaxReducedBytes = 128;
constexpr int64_t kMaxHostCopyBytes = 256 * 1024;
constexpr int kMaxSearchSteps = 20000;

enum class Step : uint8_t { go_on, end_path, found };

// Whether some path from `start` finds something. A search that runs too long does.
template <class Visit>
bool search(const ir::Body& body, Value start, Visit visit) {
  std::vector<Value> pending{start};
  tsl::robin_set<uint32_t> seen;
  for (int steps = 0; !pending.empty();) {
    Value v = pending.back();
    pending.pop_back();
    for (; v; v = body.next(v)) {
      const Step step = visit(v);
      if (step == Step::found || ++steps > kMaxSearchSteps) return true;
      if (step == Step::end_path) break;
      if (body.next(v)) continue;
      for (const BlockId target : body.blocks(v)) {
        if (seen.insert(target.id).second) pending.push_back(body.first(target));
      }
    }
  }
  return false;
}

class Decider {
 public:
  Decider(const Nest& nest, bool may_hide_updates)
      : nest_(nest),
        procedure_(nest.procedure),
        body_(nest.procedure.body),
        dependence_(nest),
        hides_updates_(may_hide_updates && !nest.is_array_syntax()) {
    for (const Loop* loop : nest.loops) {
      hides_updates_ |= loop->kind == Loop::Kind::recovered;
      for (const auto& [address, how] : loop->reductions) {
        const Place place = procedure_.place_of(address);
        const bool is_described = place.has(descriptor);
        reductions_[procedure_.identity_of(is_described ? procedure_.data_of(address) : place)] =
            how;
      }
    }
  }

  Sharing decide() && {
    if (nest_.has_io) refuse("it does input or output");
    if (nest_.has_other_exits || !nest_.hoister().can_hoist(nest_.outer().step))
      refuse("its branches could not be told from those around it");
    for (const auto& [identity, usage] : nest_.usages) {
      if (!nest_.is_private(usage.place)) decide(identity, usage);
    }
    sharing_.fastest_dimension = dependence_.fastest_dimension();
    return std::move(sharing_);
  }

 private:
  void refuse(std::string reason) {
    if (sharing_.refusal.empty()) sharing_.refusal = std::move(reason);
  }
  void refuse(fmt::format_string<std::string> format, const Usage& usage) {
    refuse(fmt::format(format, procedure_.name_of(usage.place)));
  }

  void decide(uint64_t identity, const Usage& usage) {
    const Place& place = usage.place;
    if (procedure_.variable_of(place).has(asynchronous))
      return refuse("{} is ASYNCHRONOUS or VOLATILE", usage);
    if (usage.is_atomic) return gather_atomic_updates(usage);
    if (!usage.may_change()) {
      if (place.has(scalar) && !place.has(optional) && !place.has(target) &&
          !nest_.contains(place.root)) {
        sharing_.copies.push_back({place.root, Copy::Kind::input});
      }
      return;
    }
    if (const auto found = reductions_.find(identity); found != reductions_.end())
      return reduce(usage, found->second);
    if (nest_.is_array_syntax()) return check_array_syntax(usage);
    if (place.has(descriptor))
      return refuse("it changes where {} points; name that in LOCAL", usage);
    const std::optional<fir::Operator> how = common_update(usage);
    if (place.has(scalar)) return how ? reduce(usage, *how) : privatize_scalar(usage);
    if (how && hides_updates_ && !std::ranges::all_of(usage.writes, [&](const Usage::Write& write) {
          return dependence_.is_distinct(write.pointer);
        })) {
      return reduce(usage, *how);
    }
    share_or_privatize(usage);
  }

  // The operator, if the place is used for nothing but updates with it.
  std::optional<fir::Operator> common_update(const Usage& usage) const {
    if (!usage.handovers.empty() ||
        usage.reads.size() != (usage.is_atomic ? 0 : usage.writes.size()))
      return std::nullopt;
    std::optional<fir::Operator> how;
    for (const Usage::Write& write : usage.writes) {
      const auto update = procedure_.notes.updates.find(write.instruction.id);
      if (update == procedure_.notes.updates.end() ||
          how.value_or(update->second.how) != update->second.how)
        return std::nullopt;
      how = update->second.how;
    }
    return how;
  }

  void reduce(const Usage& usage, fir::Operator how) {
    const ir::Layout& layout = procedure_.module.layout;
    const Place& place = usage.place;
    const int64_t bytes = size_if_reducible(usage, how);
    if (bytes <= kMaxReducedBytes) return add_copy(usage, Copy::Kind::reduced, how);
    if (!common_update(usage)) return refuse("{} is not reduced one element at a time", usage);
    SharedReduction reduction{{}, bytes <= kMaxHostCopyBytes ? place.root : Value{}, how};
    for (const Usage::Write& write : usage.writes) {
      if (!can_update_atomically(layout, how, body_.type(body_.operand(write.instruction, 1))))
        return refuse("{} is of a kind that cannot be reduced in parallel", usage);
      reduction.stores.push_back(write.instruction);
    }
    sharing_.shared_reductions.push_back(std::move(reduction));
  }

  // Host threads that all update one array would fight over its cache lines.
  void gather_atomic_updates(const Usage& usage) {
    const std::optional<fir::Operator> how = common_update(usage);
    if (!how || nest_.calls_procedures || size_if_reducible(usage, *how) > kMaxHostCopyBytes)
      return;
    SharedReduction& reduction =
        sharing_.shared_reductions.emplace_back(SharedReduction{{}, usage.place.root, *how});
    for (const Usage::Write& write : usage.writes) reduction.stores.push_back(write.instruction);
  }

  // The largest number unless the whole object is of the type that is written.
  int64_t size_if_reducible(const Usage& usage, fir::Operator how) const {
    const std::optional<int64_t> bytes = size_if_copyable(usage.place);
    if (!bytes) return INT64_MAX;
    const ir::Type element = usage.place.object->element;
    const bool is_uniform = std::ranges::all_of(usage.writes, [&](const Usage::Write& write) {
      const Accesses accesses = procedure_.accesses_of(write.instruction);
      return accesses.size() != 1 || accesses[0].type == element;
    });
    return is_uniform && element.kind() != ir::TypeKind::array &&
                   can_reduce(procedure_.module.layout, how, element)
               ? *bytes
               : INT64_MAX;
  }

  std::optional<int64_t> size_if_copyable(const Place& place) const {
    if (place.object == nullptr || !place.object->bytes || place.has(optional) ||
        nest_.contains(place.root) || holds_addresses(place.object->element) ||
        is_described_outside(place)) {
      return std::nullopt;
    }
    return procedure_.known(place.object->bytes);
  }

  // Flang orders a loop whose iterations depend on each other, and counts them in a scalar.
  void check_array_syntax(const Usage& usage) {
    const bool is_in_order = nest_.outer().kind == Loop::Kind::ordered;
    if (usage.place.has(plain) || !usage.handovers.empty() ||
        !std::ranges::all_of(usage.writes, [&](const Usage::Write& write) {
          return is_in_order ? dependence_.is_distinct(write.pointer)
                             : dependence_.varies_with_all(write);
        })) {
      refuse("its iterations share {}", usage);
    }
  }

  void privatize_scalar(const Usage& usage) {
    if (usage.place.has(optional) && usage.reads.empty() && usage.handovers.empty()) return;
    if (usage.place.has(optional) || nest_.contains(usage.place.root))
      return refuse("it writes {}; name that in LOCAL", usage);
    if (is_carried(usage))
      return refuse("{} carries a value from one iteration to the next", usage);
    add_copy(usage, is_live_after(usage.place) ? Copy::Kind::changed : Copy::Kind::input);
  }

  // An array that every iteration writes in the same places, and reads, is a temporary.
  void share_or_privatize(const Usage& usage) {
    const auto varies = [&](const Usage::Write& write) {
      return dependence_.varies_with_all(write);
    };
    const Place& place = usage.place;
    if (std::ranges::any_of(usage.writes, varies) || std::ranges::any_of(usage.handovers, varies) ||
        (usage.reads.empty() && usage.handovers.empty()) ||
        nest_.is_private(procedure_.variable_of(place))) {
      return;
    }
    const bool is_certain = !usage.writes.empty();
    if (const auto how = common_update(usage)) return reduce(usage, *how);
    const std::optional<int64_t> bytes = size_if_copyable(place);
    if (is_certain && bytes && *bytes <= kMaxHostCopyBytes && nest_.is_only_user_of(place.root))
      return sharing_.copies.push_back({place.root, Copy::Kind::blank});
    if (bytes) {
      const bool is_live = is_live_after(place);
      if (*bytes <= (is_live || !is_certain ? kMaxChangedBytes : kMaxInputBytes))
        return add_copy(usage, is_live ? Copy::Kind::changed : Copy::Kind::input);
    }
    if (is_certain) refuse("every iteration uses the same elements of {}; name it in LOCAL", usage);
  }

  void add_copy(const Usage& usage, Copy::Kind kind, fir::Operator how = {}) {
    const Place& place = usage.place;
    const bool is_in_module = !place.has(local) && !place.has(dummy);
    const bool is_seen =
        (nest_.calls_other_files && is_in_module) ||
        (nest_.calls_procedures && nest_.survey.names_in_callees.contains(place.object->name));
    if (is_seen && kind != Copy::Kind::reduced) {
      return refuse("it writes {}, which a procedure that it calls can see; name that in LOCAL",
                    usage);
    }
    if (is_described_outside(place)) return refuse("it writes {}; name that in LOCAL", usage);
    sharing_.copies.push_back({place.root, kind, how});
  }

  bool holds_addresses(ir::Type type) const {
    bool found = false;
    procedure_.module.layout.for_each_leaf(
        type, 0, [&](ir::Type leaf, uint64_t) { found |= leaf.is_pointer(); });
    return found;
  }

  // Such a descriptor would go on pointing at the original.
  bool is_described_outside(const Place& place) const {
    return std::ranges::any_of(nest_.usages, [&](const auto& entry) {
      const Place& other = entry.second.place;
      return other.has(view) && !nest_.contains(other.root) &&
             procedure_.data_of(other.root).root == place.root;
    });
  }

  // Whether an iteration may read the scalar's value from before, and then write it.
  bool is_carried(const Usage& usage) const {
    tsl::robin_map<uint32_t, bool> writes;
    for (const Value read : usage.reads) writes[read.id] = false;
    for (const Usage::Write& write : usage.writes) writes[write.instruction.id] = true;
    for (const Usage::Write& write : usage.handovers) writes[write.instruction.id] = true;
    const Loop& inner = *nest_.loops.back();
    const auto within_iteration = [&](Value start, auto visit) {
      return search(body_, start, [&](Value v) {
        if (body_.block_of(v) == inner.header) return Step::end_path;
        const auto found = writes.find(v.id);
        return found == writes.end() ? Step::go_on : visit(v, found->second);
      });
    };
    return within_iteration(body_.first(procedure_.body_of(inner)), [&](Value v, bool is_write) {
      if (is_write) return Step::end_path;
      const bool is_written_later = within_iteration(
          body_.next(v), [](Value, bool later) { return later ? Step::found : Step::go_on; });
      return is_written_later ? Step::found : Step::end_path;
    });
  }

  bool is_live_after(const Place& place) const {
    if (!nest_.survey.enclosed.contains(place.root.id) || place.has(target) ||
        nest_.survey.stored_addresses.contains(place.root.id)) {
      return true;
    }
    return search(body_, body_.first(procedure_.exit_of(nest_.outer())), [&](Value v) {
      if (!place.has(scalar) && nest_.contains(body_.block_of(v))) return Step::go_on;
      const bool is_used = std::ranges::any_of(body_.operands(v), [&](Value operand) {
        return body_.type(operand).is_pointer() &&
               (procedure_.place_of(operand).root == place.root ||
                procedure_.data_of(operand).root == place.root);
      });
      if (!is_used) return Step::go_on;
      const bool overwrites = body_.op(v) == Op::store && body_.operand(v, 0) == place.root &&
                              body_.type(body_.operand(v, 1)) == place.object->element;
      return place.has(scalar) && overwrites ? Step::end_path : Step::found;
    });
  }

  const Nest& nest_;
  const Procedure& procedure_;
  const ir::Body& body_;
  const Dependence dependence_;
  bool hides_updates_;
  tsl::robin_map<uint64_t, fir::Operator> reductions_;
  Sharing sharing_;
};

}  // namespace

Sharing decide_sharing(const Nest& nest, bool may_hide_updates) {
  return Decider(nest, may_hide_updates).decide();
}

}  // namespace wk::offload
