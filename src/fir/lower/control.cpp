// Blocks, branches, the four selects and `fir.if`.
#include <tsl/robin_set.h>

#include <algorithm>

#include "fir/block_graph.h"
#include "fir/lower/body.h"

namespace wk::fir {

using ir::Predicate;

// In an order where each value is lowered before its uses. Unreachable blocks are left out.
void BodyLowering::lower_region(mlir::Region region, Join* exit) {
  const std::span<const mlir::Block> sources = text.blocks_of(region);
  Blocks blocks{region, {}, exit};
  Blocks* const outer = std::exchange(blocks_, &blocks);
  if (sources.size() == 1) {
    lower_block(sources[0]);
  } else {
    const ir::Cfg graph = graph_of(text, region);
    blocks.joins.resize(sources.size());
    for (const ir::BlockId block : graph.order().subspan(1)) {
      blocks.joins[block.id] = add_join(text[sources[block.id]].arguments);
    }
    for (const ir::BlockId block : graph.order()) {
      if (block.id != 0) emit_.move_to_end(blocks.joins[block.id].block);
      lower_block(sources[block.id]);
    }
    for (const Join& join : blocks.joins) emit_.seal(join);
  }
  blocks_ = outer;
}

// The values become its phis.
Join BodyLowering::add_join(mlir::Values values) {
  boost::container::small_vector<ir::Type, 4> types;
  for (size_t i = 0; i < values.size(); ++i) types.push_back(lowered(values[i]));
  Join join = emit_.add_join(list_of(types));
  set_all(values, list_of(join.phis));
  return join;
}

// An edge with arguments gets a block of its own, since a phi tells edges apart by their blocks.
ir::BlockId BodyLowering::edge(const mlir::Successor& successor) {
  Join& join = blocks_->joins[text[successor.block].position];
  if (successor.arguments.empty()) return join.block;
  const ir::BlockId from = emit_.block();
  const ir::BlockId between = emit_.body().add_block();
  emit_.move_to_end(between);
  emit_.jump(join, list_of(all(successor.arguments)));
  emit_.move_to_end(from);
  return between;
}

void BodyLowering::branch_if(ir::Value condition, const mlir::Successor& successor) {
  const ir::BlockId taken = edge(successor);
  const ir::BlockId next = emit_.body().add_block();
  emit_.cond_br(condition, taken, next);
  emit_.move_to_end(next);
}

// No case has matched. Without a default, the program stops.
void BodyLowering::finish_cases(const OpInfo& op) {
  const std::span<const mlir::NamedAttribute> tags = attribute(op, "case_tags").members;
  bool has_default = false;
  for (size_t i = 0; i < tags.size(); ++i) {
    if (text[tags[i].value].kind != AttributeKind::unit) continue;
    require(op, !std::exchange(has_default, true), "has two defaults");
    emit_.br(edge(op.successors[i]));
  }
  if (has_default) return;
  emit_.emit(ir::Op::trap, ir::kVoid, {});
  emit_.emit(ir::Op::unreachable, ir::kVoid, {});
}

void BodyLowering::select(const OpInfo& op) {
  const std::span<const mlir::NamedAttribute> tags = attribute(op, "case_tags").members;
  std::vector<ir::Value> operands{emit_.resize(at(op.operand(0)), ir::kI64)};
  std::vector<ir::BlockId> targets{emit_.body().add_block()};
  tsl::robin_set<int64_t> seen;
  for (size_t i = 0; i < tags.size(); ++i) {
    const AttributeInfo& tag = text[tags[i].value];
    if (tag.kind == AttributeKind::unit) continue;
    require(op, seen.insert(tag.number).second, "has two cases for one value");
    operands.push_back(emit_.i64(tag.number));
    targets.push_back(edge(op.successors[i]));
  }
  emit_.emit_with_blocks(ir::Op::switch_br, ir::kVoid, operands, targets);
  emit_.move_to_end(targets[0]);
  finish_cases(op);
}

void BodyLowering::select_case(const OpInfo& op) {
  const Type type = type_of(op.operand(0));
  const bool is_character = is(type, kind::character);
  require(op, !is_character || text[type].numbers[1] == 1, "compares only single characters");
  const auto comparable = [&](Value value) {
    if (is(type, kind::logical)) return emit_.compare(Predicate::ne, at(value), 0);
    return is_character ? emit_.extract(at(value), 0) : at(value);
  };
  const bool is_signed = is(type, kIntegers) && !is_unsigned(type);
  const ir::Value selector = comparable(op.operand(0));
  const Value* next = op.group(1).data();
  const auto test = [&](Predicate if_signed, Predicate if_not) {
    return emit_.compare(is_signed ? if_signed : if_not, selector, comparable(*next++));
  };
  const std::span<const mlir::NamedAttribute> tags = attribute(op, "case_tags").members;
  for (size_t i = 0; i < tags.size(); ++i) {
    const std::string_view tag = text[tags[i].value].text;
    if (text[tags[i].value].kind == AttributeKind::unit) continue;
    ir::Value matches = tag == "fir.point"   ? test(Predicate::eq, Predicate::eq)
                        : tag == "fir.upper" ? test(Predicate::sle, Predicate::ule)
                                             : test(Predicate::sge, Predicate::uge);
    if (tag == "fir.interval") {
      matches = emit_.binary(ir::Op::bit_and, matches, test(Predicate::sle, Predicate::ule));
    }
    branch_if(matches, op.successors[i]);
  }
  finish_cases(op);
}

namespace {

bool is_exact(const AttributeInfo& tag) {
  return tag.text == "fir.type_is" || tag.text == "fir.instance";
}

}  // namespace

ir::Value BodyLowering::has_dynamic_type(Value box, const AttributeInfo& tag) {
  const Type type = element_of(tag.type);
  const ir::Value has_code =
      emit_.compare(Predicate::eq, read(box, kTypeCode), types_.type_code(type));
  if (!is(type, kind::record)) return has_code;
  if (!is_exact(tag) && version == Version::current) {
    return call_runtime("_FortranAClassIs", ir::kI1, {at(box), description(type)});
  }
  const ir::Value actual = description_in(box);
  ir::Value matches;
  for (const Type candidate :
       is_exact(tag) ? std::vector{type} : context_.dynamic_types.family(type)) {
    const ir::Value equal = emit_.compare(Predicate::eq, actual, description(candidate));
    matches = matches ? emit_.binary(ir::Op::bit_or, matches, equal) : equal;
  }
  // The addendum of a box of an intrinsic type is not to be trusted.
  if (is(element_of(type_of(box)), kind::record)) return matches;
  return emit_.select(has_code, matches, emit_.constant(ir::kI1, 0));
}

// As in Fortran: exact types come first, and an extension comes before the types that it extends.
void BodyLowering::select_type(const OpInfo& op) {
  const std::span<const mlir::NamedAttribute> tags = attribute(op, "case_tags").members;
  std::vector<std::pair<int64_t, size_t>> order;
  for (size_t i = 0; i < tags.size(); ++i) {
    const AttributeInfo& tag = text[tags[i].value];
    if (tag.kind == AttributeKind::unit) continue;
    order.emplace_back(
        is_exact(tag) ? INT64_MIN : -std::ssize(context_.dynamic_types.lineage(tag.type)), i);
  }
  std::ranges::sort(order);
  for (const auto& [priority, i] : order) {
    branch_if(has_dynamic_type(op.operand(0), text[tags[i].value]), op.successors[i]);
  }
  finish_cases(op);
}

void BodyLowering::conditional(const OpInfo& op) {
  const ir::BlockId otherwise = emit_.continue_if(at(op.operand(0)));
  Values first = lower_block(*entry_of(op.region(0)));
  const std::optional<mlir::Block> other = entry_of(op.region(1));
  if (!other) {
    emit_.br(otherwise);
    return emit_.move_to_end(otherwise);
  }
  const ir::BlockId first_end = emit_.block();
  emit_.move_to_end(otherwise);
  Values second = lower_block(*other);
  Join join = add_join(op.results);
  // A kernel can keep one descriptor in registers, but not a choice of two.
  Values shared(op.results.size());
  for (size_t i = 0; i < shared.size() && notes_ != nullptr; ++i) {
    if (is(op.results[i], kBoxes) && has_known_rank(op.results[i]) &&
        made_descriptors_.contains(first[i].id) && made_descriptors_.contains(second[i].id)) {
      set(op.results[i], shared[i] = add_descriptor(type_of(op.results[i])));
    }
  }
  const auto end_arm = [&](Values& results) {
    for (size_t i = 0; i < shared.size(); ++i) {
      if (!shared[i]) continue;
      copy_descriptor(shared[i], std::exchange(results[i], emit_.null()), type_of(op.results[i]),
                      false);
      notes_->descriptor_stores.insert(emit_.body().terminator(emit_.block()).id);
    }
    emit_.jump(join, list_of(results));
  };
  end_arm(second);
  emit_.move_to_end(first_end);
  end_arm(first);
  emit_.seal(join);
  emit_.move_to_end(join.block);
}

}  // namespace wk::fir
