// FIR's loops, and the operations that need one.
#include "fir/lower/body.h"

namespace wk::fir {

using ir::Op;
using ir::Predicate;

namespace {

Values joined(ir::Value first, std::span<const ir::Value> rest) {
  Values values{first};
  values.insert(values.end(), rest.begin(), rest.end());
  return values;
}

}  // namespace

// `body` maps the index and the carried values to the next carried values. Gives the index and the
// carried values after the loop. Counting the trips first keeps a bound near the limit harmless.
template <class Body>
Values BodyLowering::counted_loop(ir::Value lower, ir::Value upper, ir::Value step,
                                  const Values& initial, Body body, const Loop& note) {
  ir::Value trips = emit_.binary(Op::add, emit_.binary(Op::sub, upper, lower), step);
  if (emit_.known(step) != 1) trips = emit_.binary(Op::sdiv, trips, step);
  const ir::BlockId before = emit_.block();
  Join head = emit_.start_loop(list_of(joined(trips, list_of(joined(lower, list_of(initial))))));
  if (notes_ != nullptr) {
    notes_->loops.push_back({note.kind, emit_.location(), head.block,
                             emit_.body().terminator(before), trips, lower, step, head.phis[1],
                             note.reductions});
  }
  const Values current(head.phis.begin() + 1, head.phis.end());
  const ir::BlockId exit = emit_.continue_if(emit_.compare(Predicate::sgt, head.phis[0], 0));
  const Values carried = body(current);
  const Values next = joined(emit_.add(current[0], step), list_of(carried));
  emit_.end_loop(head, list_of(joined(emit_.subtract(head.phis[0], emit_.i64(1)), list_of(next))),
                 exit);
  return current;
}

// What an iteration allocates at run time is released at its end.
template <class Body>
Values BodyLowering::with_own_stack(Body body) {
  const ir::BlockId start = emit_.block();
  const bool grew_before = std::exchange(grew_stack_, false);
  Values results = body();
  if (std::exchange(grew_stack_, grew_before)) {
    const ir::Value mark = emit_.body().create(Op::stacksave, kPointer, {});
    emit_.body().insert(mark, start, emit_.body().first(start));
    emit_.emit(Op::stackrestore, ir::kVoid, {mark});
  }
  return results;
}

void BodyLowering::do_loop(const OpInfo& op) {
  const mlir::Block block = *entry_of(op.region(0));
  Loop note{notes_ != nullptr ? kind_of_loop(op) : Loop::Kind::serial};
  if (note.kind == Loop::Kind::elemental && op.operand(4)) {
    if (const std::optional<Operator> how = carried_operator(op)) return reducing_loop(op, *how);
    note.kind = Loop::Kind::serial;
  }
  const bool has_final = has(op, "finalValue");
  const auto body = [&](const Values& current) {
    set_all(text[block].arguments, list_of(current));
    Values next = with_own_stack([&] { return lower_block(block); });
    if (has_final) next.erase(next.begin());
    return next;
  };
  const Values last = counted_loop(at(op.operand(0)), at(op.operand(1)), at(op.operand(2)),
                                   all(op.group(4)), body, note);
  set_all(op.results, list_of(last).last(op.results.size()));
}

// The carried value is kept in a variable, like any other that a parallel loop reduces. The loops
// of a nest share one.
void BodyLowering::reducing_loop(const OpInfo& op, Operator how) {
  const mlir::Block block = *entry_of(op.region(0));
  const Type type = type_of(op.result());
  const ir::Value initial = at(op.operand(4));
  ir::Value total = totals_[op.operand(4).id];
  if (!total) {
    total = emit_.spill(initial);
    add_object(total, type).flags |= ObjectFlag::local;
  }
  const auto body = [&](const Values& current) {
    set_all(text[block].arguments, {current[0], emit_.load(lowered(type), total)});
    if (maker(text[text[block].last].operands[0], Code::do_loop) != nullptr)
      totals_[text[block].arguments[1].id] = total;
    return with_own_stack([&] {
      emit_.store(total, lower_block(block)[0]);
      return Values();
    });
  };
  counted_loop(at(op.operand(0)), at(op.operand(1)), at(op.operand(2)), {}, body,
               {.kind = Loop::Kind::elemental, .reductions = {{total, how}}});
  set(op.result(), emit_.load(lowered(type), total));
}

void BodyLowering::iterate_while(const OpInfo& op) {
  const mlir::Block block = *entry_of(op.region(0));
  const ir::Value upper = at(op.operand(1));
  const ir::Value step = at(op.operand(2));
  Join head =
      emit_.start_loop(list_of(joined(at(op.operand(0)), list_of(all(op.operands.subspan(3))))));
  const ir::Value index = head.phis[0];
  const std::optional<int64_t> known_step = emit_.known(step);
  const auto test = [&](bool is_upward) {
    return emit_.compare(is_upward ? Predicate::sle : Predicate::sge, index, upper);
  };
  const ir::Value in_range =
      known_step ? test(*known_step > 0)
                 : emit_.select(emit_.compare(Predicate::sgt, step, 0), test(true), test(false));
  const ir::BlockId exit = emit_.continue_if(emit_.binary(Op::bit_and, head.phis[1], in_range));
  set_all(text[block].arguments, list_of(head.phis));
  const Values next = with_own_stack([&] { return lower_block(block); });
  emit_.end_loop(head,
                 list_of(joined(emit_.add(index, step), list_of(next).last(head.phis.size() - 1))),
                 exit);
  set_all(op.results, list_of(head.phis).last(op.results.size()));
}

// The iterations run in order, with the first index outermost.
void BodyLowering::concurrent_loop(const OpInfo& op, size_t dimension) {
  if (++depth_ > mlir::kMaxNesting) reject(op, "has more indices than loops may nest");
  Loop note{Loop::Kind::concurrent};
  if (notes_ != nullptr) note_reductions(op, note);
  const auto body = [&](const Values& current) {
    set(text[*entry_of(op.region(0))].arguments[dimension], current[0]);
    return with_own_stack([&] {
      if (dimension + 1 < op.group(0).size()) {
        concurrent_loop(op, dimension + 1);
      } else {
        concurrent_iteration(op);
      }
      return Values();
    });
  };
  counted_loop(at(op.group(0)[dimension]), at(op.group(1)[dimension]), at(op.group(2)[dimension]),
               {}, body, note);
  --depth_;
}

// A reduction works on its variable directly, so it needs no recipe.
void BodyLowering::concurrent_iteration(const OpInfo& op) {
  enum : uint8_t { kInit, kCopy, kDealloc };
  const mlir::Block block = *entry_of(op.region(0));
  uint32_t argument = op.group(0).size();
  std::vector<std::pair<const OpInfo*, ir::Value>> locals;
  for (const Value variable : op.group(3)) {
    const mlir::Attribute name = attribute(op, "local_syms").members[locals.size()].value;
    const OpInfo* recipe = context_.symbols.find_table(text[name].text);
    require(op, recipe != nullptr && code_of(*recipe) == Code::local,
            "names no 'fir.local' recipe");
    const Type type = type_attribute(*recipe, "type");
    const ir::Value own = emit_.stack(types_.in_memory(type));
    if (notes_ != nullptr) add_object(own, type).flags |= ObjectFlag::local;
    has_local_on_stack_ = notes_ != nullptr && is(type, kBoxes) && is(inner(type), kind::array) &&
                          fits_stack(*this, types_, inner(type));
    run_recipe(*recipe, kInit, {at(variable), own});
    const bool needs_freeing = !std::exchange(has_local_on_stack_, false);
    run_recipe(*recipe, kCopy, {at(variable), own});
    set(text[block].arguments[argument++], own);
    locals.emplace_back(recipe, needs_freeing ? own : ir::Value{});
  }
  for (const Value variable : op.group(4))
    set(text[block].arguments[argument++], reduced_variable(variable));
  lower_block(block);
  for (const auto& [recipe, own] : locals) {
    if (own) run_recipe(*recipe, kDealloc, {own});
  }
}

void BodyLowering::run_recipe(const OpInfo& recipe, unsigned region,
                              ir::List<ir::Value> arguments) {
  const std::optional<mlir::Block> entry = entry_of(recipe.region(region));
  if (!entry) return;
  require(recipe, !std::exchange(is_in_recipe_, true), "cannot be used inside a recipe");
  set_all(text[*entry].arguments, arguments);
  Join exit = emit_.add_join({});
  lower_region(recipe.region(region), &exit);
  emit_.move_to_end(exit.block);
  is_in_recipe_ = false;
}

void BodyLowering::char_convert(const OpInfo& op) {
  const auto unit = [&](unsigned group) {
    return layout_.member(types_.in_memory(element_of(type_of(op.operand(group)))), 0);
  };
  const auto address = [&](unsigned group, ir::Value position) {
    return emit_.offset(at(op.operand(group)), position, layout_.alloc_size(unit(group)));
  };
  const ir::Value last = emit_.subtract(index(op.operand(1)), emit_.i64(1));
  counted_loop(emit_.i64(0), last, emit_.i64(1), {}, [&](const Values& current) {
    const ir::Value code = emit_.load(unit(0), address(0, current[0]));
    emit_.store(address(2, current[0]), emit_.resize(code, unit(2), /*is_signed=*/false));
    return Values();
  });
}

// By squaring. A negative exponent gives the reciprocal, which for most integers is 0.
ir::Value BodyLowering::integer_power(const OpInfo& op) {
  const ir::Value base = at(op.operand(0));
  const ir::Value exponent = at(op.operand(1));
  const ir::Type type = emit_.type(base);
  const ir::Type counter = emit_.type(exponent);
  const ir::Flags flags = flags_of(op);
  if (type.is_float() && counter.width() <= 32) {
    return emit_.op(Op::powi, type, {base, emit_.resize(exponent, ir::kI32)}, 0, flags);
  }
  const Op multiply = type.is_float() ? Op::fmul : Op::mul;
  const ir::Value one = this->one(type);
  Join head = emit_.start_loop({one, base, emit_.op(Op::abs, counter, {exponent})});
  const ir::Value square = head.phis[1];
  const ir::Value bits = head.phis[2];
  const ir::Value product =
      emit_.select(emit_.resize(bits, ir::kI1), emit_.binary(multiply, head.phis[0], square, flags),
                   head.phis[0]);
  const ir::Value rest = emit_.binary(Op::lshr, bits, emit_.constant(counter, 1));
  const ir::BlockId exit = emit_.continue_if(emit_.compare(Predicate::ne, rest, 0));
  emit_.end_loop(head, {product, emit_.binary(multiply, square, square, flags), rest}, exit);

  const ir::Value is_negative = emit_.compare(Predicate::slt, exponent, 0);
  if (type.is_float()) {
    const ir::Value divisor = emit_.select(is_negative, product, one);
    return emit_.select(is_negative, emit_.binary(Op::fdiv, one, divisor, flags), product);
  }
  const ir::Value is_unit = emit_.compare(Predicate::eq, emit_.op(Op::abs, type, {base}), one);
  return emit_.select(is_negative, emit_.select(is_unit, product, emit_.constant(type, 0)),
                      product);
}

}  // namespace wk::fir
