// Constructs, blocks and edges. Phis become variables, which every driver turns back into values.
#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <ranges>

#include "legalize/edges.h"
#include "spirv/codegen/emitter.h"

namespace wk::spirv {

using ir::BlockId;
using ir::Op;

void Emitter::write(Id function, ir::Type result, const Structure& structure, bool shortcut) {
  structure_ = &structure;
  std::vector<Id> types;
  std::vector<Id> parameters;
  for (Value v{0}; v.id < body_.argument_count(); ++v.id) {
    types.push_back(declarations_.type(body_.type(v)));
    parameters.push_back(ids_[v] = writer_.new_id());
  }
  writer_.begin_function(function, declarations_.type(result), types, parameters);
  label_ = writer_.entry_label();
  declare_variables();
  if (shortcut) {
    const Id exact = writer_.variable(types[0]);
    open_if(declarations_.fuses_fma());
    const Id fused = writer_.glsl(GLSLstd450Fma, types[0], parameters);
    writer_.decorate(fused, spv::DecorationNoContraction);
    writer_.statement(spv::OpStore, {exact, fused});
    open_else();
    write_block(ir::Body::kEntry);
    writer_.statement(spv::OpStore, {exact, operand(body_.terminator(ir::Body::kEntry), 0)});
    close_construct();
    writer_.statement(spv::OpReturnValue, {emit(spv::OpLoad, result, {exact})});
  } else {
    for (const Step& step : structure.steps()) write_step(step);
  }
  writer_.end_function();
}

void Emitter::declare_variables() {
  if (structure_->has_guards()) note_ = writer_.variable(declarations_.type(ir::kI32));
  const auto declare = [&](Value v) {
    if (variables_[v] == 0) variables_[v] = writer_.variable(declarations_.type(body_.type(v)));
  };
  for (const Step& step : structure_->steps()) {
    if (step.kind != Step::Kind::code) continue;
    for (const Value v : body_.instructions(step.block)) {
      const bool is_phi = body_.op(v) == Op::phi;
      if (is_phi) declare(v);
      for (size_t i = 0; i < body_.operands(v).size(); ++i) {
        const BlockId definer = body_.block_of(body_.operand(v, i));
        const BlockId user = is_phi ? body_.blocks(v)[i] : step.block;
        if (definer && definer != user && !structure_->still_dominates(definer, user)) {
          declare(body_.operand(v, i));
        }
      }
    }
  }
}

void Emitter::branch(Id target) {
  if (std::exchange(label_, 0) != 0) writer_.statement(spv::OpBranch, {target});
}

void Emitter::leave(Construct& construct) {
  construct.merge_is_reached |= label_ != 0;
  branch(construct.merge);
}

void Emitter::open_if(Id condition, bool negated) {
  const Id then = writer_.new_id();
  const Construct& selection =
      constructs_.emplace_back(Construct{writer_.new_id(), writer_.new_id()});
  writer_.statement(spv::OpSelectionMerge, {selection.merge, spv::SelectionControlMaskNone});
  writer_.statement(spv::OpBranchConditional, {condition, negated ? selection.second : then,
                                               negated ? then : selection.second});
  label(then);
}

void Emitter::open_else() {
  leave(constructs_.back());
  label(std::exchange(constructs_.back().second, 0));
}

void Emitter::close_construct() {
  Construct& construct = constructs_.back();
  if (construct.second != 0) open_else();
  if (construct.header != 0) branch(construct.header);
  leave(construct);
  label(construct.merge);
  if (!construct.merge_is_reached) {
    writer_.statement(spv::OpUnreachable);
    label_ = 0;
  }
  constructs_.pop_back();
}

void Emitter::write_step(const Step& step) {
  using enum Step::Kind;
  block_ = step.block;
  switch (step.kind) {
    case code:
      write_block(step.block);
      if (body_.successors(step.block).empty()) write_return(body_.terminator(step.block));
      return;
    case if_true:
    case if_false: return open_if(operand(body_.terminator(step.block), 0), step.kind == if_false);
    case if_noted:
      return open_if(
          emit(spv::OpIEqual, ir::kI1, {emit(spv::OpLoad, ir::kI32, {note_}), u32(step.block.id)}));
    case otherwise: return open_else();
    case end_if:
    case end_loop: return close_construct();
    case loop: {
      const Construct& opened =
          constructs_.emplace_back(Construct{writer_.new_id(), writer_.new_id(), writer_.new_id()});
      const Id first = writer_.new_id();
      branch(opened.header);
      label(opened.header);
      writer_.statement(spv::OpLoopMerge, {opened.merge, opened.second, spv::LoopControlMaskNone});
      branch(first);
      label(first);
      return write_decoy_exit();
    }
    default: return write_edge(step);
  }
}

// Older lavapipe goes on computing a loop's values in lanes that have left it, and code after the
// loop then reads the wrong ones. An exit at the top, which is never taken, makes each of them a
// phi.
void Emitter::write_decoy_exit() {
  // The address is even. Each loop tests another number, or the driver would learn from the last.
  const Id stay = writer_.new_id();
  const Id never = emit(spv::OpIEqual, ir::kI1,
                        {pushed_dword(offsetof(PushConstants, arguments)), u32(2 * stay + 1)});
  const Id leaves = emit(spv::OpLogicalAnd, ir::kI1, {declarations_.needs_decoy_exits(), never});
  writer_.statement(spv::OpBranchConditional, {leaves, constructs_.back().merge, stay});
  label(stay);
}

void Emitter::write_block(BlockId block) {
  block_ = block;
  for (const Value v : body_.instructions(block)) {
    if (v == body_.terminator(block)) return;
    if (body_.op(v) == Op::phi) {
      ids_[v] = emit(spv::OpLoad, body_.type(v), {variables_[v]});
      continue;
    }
    ids_[v] = write_value(v);
    if (variables_[v] != 0) writer_.statement(spv::OpStore, {variables_[v], ids_[v]});
  }
}

void Emitter::write_edge(const Step& step) {
  // One phi may read the variable of another, so all are read before any is written.
  words_.clear();
  legalize::for_each_phi(body_, step.target, [&](Value phi) {
    const std::span<const BlockId> sources = body_.blocks(phi);
    const Id incoming = operand(phi, std::ranges::find(sources, step.block) - sources.begin());
    words_.insert(words_.end(), {variables_[phi], incoming});
  });
  for (size_t i = 0; i < words_.size(); i += 2) writer_.statement(spv::OpStore, {&words_[i], 2});

  using enum Step::Kind;
  if (note_ != 0 && (step.kind == edge_fall || step.kind == edge_break)) {
    writer_.statement(spv::OpStore, {note_, u32(step.target.id)});
  }
  if (step.kind != edge_break && step.kind != edge_repeat) return;
  Construct& innermost =
      *std::ranges::find_if(constructs_ | std::views::reverse, &Construct::header);
  step.kind == edge_break ? leave(innermost) : branch(innermost.second);
}

// The last operand is not part of the result.
void Emitter::write_return(Value v) {
  const size_t count = body_.operands(v).size() - 1;
  if (count == 0) {
    writer_.statement(spv::OpReturn);
  } else {
    const Words parts = operands(v).first(count);
    writer_.statement(spv::OpReturnValue,
                      {count == 1 ? parts[0] : join(parts, ir::Type::vector(ir::kI32, count))});
  }
  label_ = 0;
}

}  // namespace wk::spirv
