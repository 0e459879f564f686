#include "opt/inliner.h"

#include <algorithm>

#include "ir/builder.h"
#include "ir/each_function.h"
#include "legalize/edges.h"
#include "opt/copier.h"

namespace wk::opt {
namespace {

using ir::BlockId;
using ir::GlobalId;
using ir::Op;
using ir::Value;

// In instructions. A call is dear on a GPU, and one that is given an alloca keeps it in memory.
constexpr uint32_t kTinyCallee = 40;
constexpr uint32_t kSmallCallee = 500;
constexpr uint32_t kSmallCalleeOfConstant = 1200;
constexpr uint32_t kSmallCalleeOfAlloca = 3000;
// Only callees without a limit of their own can grow a function exponentially; this ends that.
constexpr uint32_t kLargestCaller = 1 << 20;

// A chain of functions that each have one call is copied, and optimized, at every link. After this
// many, the chain so far waits for the function at the end, so that the cost stays linear.
constexpr uint32_t kMaxCopies = 16;

// As far as its heading says.
bool may_be_inlined(const ir::Global& global) {
  const ir::Function& function = *global.function;
  const auto is_byval = [](const ir::Parameter& parameter) {
    return parameter.flags.has(ir::ParameterFlag::byval);
  };
  return !function.flags.has(ir::FunctionFlag::no_inline) && global.linkage != ir::Linkage::weak &&
         !function.signature.variadic &&
         function.signature.convention <= ir::CallingConvention::cold &&
         std::ranges::none_of(function.signature.parameters, is_byval);
}

bool points_into_alloca(const ir::Body& body, Value pointer) {
  for (int steps = 0;
       steps < 4 && (body.op(pointer) == Op::ptr_add || body.op(pointer) == Op::addrspacecast);
       ++steps) {
    pointer = body.resolved(body.operand(pointer, 0));
  }
  return body.op(pointer) == Op::alloca;
}

void inline_call(ir::Body& body, Value call, const ir::Body& callee) {
  Copier copier(callee, body);
  for (uint32_t i = 0; i < callee.argument_count(); ++i)
    copier.substitute(Value{i}, body.operand(call, i + 1));
  std::vector<BlockId> blocks;
  for (BlockId block{0}; block.id < callee.block_count(); ++block.id) {
    if (callee.terminator(block)) blocks.push_back(block);
  }
  copier.copy(blocks);
  const BlockId entry = copier.copy_of(ir::Body::kEntry);

  const BlockId before = body.block_of(call);
  const BlockId after = legalize::split_block_before(body, call);
  ir::Builder builder(body);
  builder.move_to_end(before);
  builder.br(entry);
  for (const Value v : body.instructions(entry)) {
    if (body.op(v) != Op::alloca) continue;
    body.remove(v);
    body.insert(v, ir::Body::kEntry, body.first(ir::Body::kEntry));
  }

  std::vector<Value> results;
  std::vector<BlockId> sources;
  for (const BlockId block : blocks) {
    const Value end = body.terminator(copier.copy_of(block));
    if (body.op(end) != Op::ret) continue;
    results.insert(results.end(), body.operands(end).begin(), body.operands(end).end());
    sources.push_back(copier.copy_of(block));
    builder.move_before(end);
    builder.br(after);
    body.remove(end);
  }
  builder.move_before(call);
  const ir::Type type = body.type(call);
  body.replace(call, results.empty() ? body.undef(type)
                                     : builder.emit_with_blocks(Op::phi, type, results, sources));
}

}  // namespace

Inliner::Inliner(ir::Module& module) : module_(module), summaries_(module.globals.size()) {
  for (Value v{0}; v.id < module.constants.value_count(); ++v.id) {
    if (module.constants.op(v) == Op::global_address) ++summaries_[module.constants.global(v)].uses;
  }
  ir::for_each_function(module, ir::defined_functions(module), [this](GlobalId id) { survey(id); });
  Table<GlobalId, uint8_t> seen(module.globals.size());
  std::vector<std::pair<GlobalId, size_t>> stack;
  const auto enter = [&](GlobalId id) {
    const std::unique_ptr<ir::Function>& function = module.globals[id].function;
    if (!function || !function->is_defined() || std::exchange(seen[id], 1) != 0) return;
    count_uses(id);
    stack.emplace_back(id, 0);
  };
  for (GlobalId root{0}; root.id < module.globals.size(); ++root.id) {
    if (!is_dead(root)) enter(root);
    while (!stack.empty()) {
      auto& [id, next] = stack.back();
      if (next < summaries_[id].named.size()) {
        enter(summaries_[id].named[next++]);
      } else {
        order_.push_back(id);
        stack.pop_back();
      }
    }
  }
  order_by_height();
}

void Inliner::order_by_height() {
  std::vector<Groups<GlobalId>::Entry> entries;
  for (const GlobalId id : order_) {
    uint32_t height = 0;
    for (const GlobalId named : summaries_[id].named)
      height = std::max(height, summaries_[named].height + 1);
    summaries_[id].height = height;
    height_count_ = std::max(height_count_, height + 1);
    entries.push_back({height, id});
  }
  by_height_ = Groups<GlobalId>(height_count_, entries);
}

bool Inliner::is_dead(GlobalId function) const {
  return summaries_[function].uses == 0 && module_.globals[function].is_discardable();
}

void Inliner::count_uses(GlobalId function) {
  Summary& summary = summaries_[function];
  for (const GlobalId id : summary.counted) --summaries_[id].uses;
  summary.counted = summary.named;
  for (const GlobalId id : summary.counted) ++summaries_[id].uses;
}

void Inliner::survey(GlobalId function) {
  std::vector<GlobalId>& named = summaries_[function].named;
  named.clear();
  const ir::Body& body = module_.globals[function].function->body;
  const auto names_function = [&](Value v) {
    return body.op(v) == Op::global_address && module_.globals[body.global(v)].function;
  };
  bool names_any = false;
  for (Value v{0}; v.id < body.value_count() && !names_any; ++v.id) names_any = names_function(v);
  for (Value v{0}; v.id < body.value_count() && names_any; ++v.id) {
    if (!body.block_of(v) && !body.is_constant(v)) continue;
    for (const Value operand : body.operands(v)) {
      if (names_function(operand)) named.push_back(body.global(operand));
    }
  }
}

void Inliner::finish(GlobalId id) {
  const ir::Global& global = module_.globals[id];
  const ir::Function& function = *global.function;
  Summary& summary = summaries_[id];

  if (summary.uses == 0) return;
  summary.can_be_inlined = may_be_inlined(global) && std::ranges::count(summary.named, id) == 0;
  summary.ends_long_chain = summary.copies >= kMaxCopies && summary.uses == 1;
  const ir::Body& body = function.body;
  for (BlockId block{0}; block.id < body.block_count(); ++block.id) {
    for (const Value v : body.instructions(block)) {
      ++summary.size;
      // Its stack would no longer be freed on return.
      if (body.op(v) == Op::alloca &&
          (block != ir::Body::kEntry || !body.is_constant(body.operand(v, 0))))
        summary.can_be_inlined = false;
    }
  }
}

bool Inliner::is_worth_inlining(GlobalId caller_id, Value call) const {
  const ir::Global& calling = module_.globals[caller_id];
  const ir::Body& caller = calling.function->body;
  if (caller.op(caller.operand(call, 0)) != Op::global_address) return false;
  const GlobalId id = caller.global(caller.operand(call, 0));
  const Summary& callee = summaries_[id];
  const ir::Global& global = module_.globals[id];
  if (!callee.can_be_inlined || caller.value_count() > kLargestCaller) return false;
  // A call through a pointer that has become constant was never checked against its callee.
  const ir::Signature& signature = global.function->signature;
  const auto type_of = [&](Value argument) { return caller.type(argument); };
  if (caller.type(call) != signature.result.type ||
      !std::ranges::equal(caller.operands(call).subspan(1), signature.parameters, {}, type_of,
                          &ir::Parameter::type)) {
    return false;
  }
  if (callee.ends_long_chain)
    return summaries_[caller_id].uses != 1 || !calling.is_discardable() || !may_be_inlined(calling);
  if (global.function->flags.has(ir::FunctionFlag::always_inline) || callee.uses == 1) return true;
  // LLVM's optimizer gives this convention to the functions whose calls it chose to keep.
  if (signature.convention == ir::CallingConvention::fast) return callee.size <= kTinyCallee;
  const bool takes_alloca = std::ranges::any_of(
      caller.operands(call), [&](Value x) { return points_into_alloca(caller, x); });
  const bool takes_constant = std::ranges::any_of(
      caller.operands(call).subspan(1), [&](Value x) { return caller.op(x) == Op::constant; });
  return callee.size <= (takes_alloca                                      ? kSmallCalleeOfAlloca
                         : takes_constant && calling.function->is_kernel() ? kSmallCalleeOfConstant
                                                                           : kSmallCallee);
}

bool Inliner::inline_calls(GlobalId caller) {
  if (summaries_[caller].named.empty()) return false;
  ir::Body& body = module_.globals[caller].function->body;
  bool changed = false;
  // Later calls go first, so that splitting a block moves each instruction once. Of the calls that
  // come in with a callee, only the rest of a long chain cannot wait for the next round.
  for (uint32_t start = 0, end = body.value_count(); start != end;
       start = std::exchange(end, body.value_count())) {
    for (Value v{end}; v.id-- > start;) {
      if (body.op(v) != Op::call || !body.block_of(v) || !is_worth_inlining(caller, v)) continue;
      const GlobalId id = body.global(body.operand(v, 0));
      const Summary& callee = summaries_[id];
      if (start > 0 && !callee.ends_long_chain) continue;
      inline_call(body, v, module_.globals[id].function->body);
      summaries_[caller].copies = std::max(summaries_[caller].copies, callee.copies + 1);
      changed = true;
    }
  }
  if (changed) body.resolve_replacements();
  return changed;
}

}  // namespace wk::opt
