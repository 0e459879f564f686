#include "opt/pipeline.h"

#include <algorithm>
#include <atomic>

#include "ir/each_function.h"
#include "opt/inliner.h"
#include "opt/loop_form.h"
#include "opt/passes.h"
#include "opt/vectorize_memory.h"

namespace wk::opt {
namespace {

// Each level of a loop nest, or of pointers that are kept in allocas, takes a round.
constexpr int kMaxRounds = 12;
// A call that came in with a callee may now be given an alloca, or a constant.
constexpr int kMaxInliningRounds = 3;

template <bool (*run)(const ir::Module&, ir::Function&, const LoopForm&)>
bool on_loops(const ir::Module& module, ir::Function& function) {
  const std::optional<LoopForm> form = LoopForm::of(function.body);
  return form && run(module, function, *form);
}

struct Pass {
  std::string_view name;
  bool (*run)(const ir::Module&, ir::Function&);
};

constexpr Pass kPasses[] = {
    {"sroa", promote_allocas},
    {"promote-indexed-allocas", promote_indexed_allocas},
    {"simplify", simplify},
    {"simplify-branches", simplify_branches},
    {"thread-jumps", thread_jumps},
    {"unroll", unroll_loops},
    {"rotate", on_loops<rotate_loops>},
    {"licm", on_loops<hoist_accesses>},
    {"unroll-partly", on_loops<unroll_partly>},
    {"infer-address-spaces", infer_address_spaces},
    {"reduce-strength", reduce_strength},
    {"dce", remove_dead_code},
};
struct TargetPass {
  std::string_view name;
  void (*run)(const ir::Module&, ir::Function&, const Target&);
};

constexpr TargetPass kTargetPasses[] = {
    {"load-store-vectorizer", vectorize_memory},
    {"step-pointers",
     [](const ir::Module& module, ir::Function& function, const Target& target) {
       if (const std::optional<LoopForm> form = LoopForm::of(function.body))
         step_pointers(module, function, *form, target);
     }},
};

// Promotion leaves most records dead, and a walk over a large body would then miss the cache.
void compact(ir::Function& function) {
  constexpr uint32_t kLargeBody = 2048;
  if (function.flags.has(ir::FunctionFlag::came_unoptimized) &&
      function.body.value_count() > kLargeBody && function.aliasing.disjoint.empty())
    function.body.compact();
}

void tidy(const ir::Module& module, ir::Function& function) {
  simplify(module, function);
  if (simplify_branches(module, function)) simplify(module, function);
}

// What a function needs before it is judged for inlining.
void reduce(const ir::Module& module, ir::Function& function) {
  tidy(module, function);
  remove_dead_code(module, function);
  for (int round = 0;
       round < kMaxRounds && (promote_allocas(module, function) || thread_jumps(module, function) ||
                              unroll_loops(module, function));
       ++round) {
    tidy(module, function);
    remove_dead_code(module, function);
  }
  compact(function);
}

std::optional<LoopForm> optimize_loops(const ir::Module& module, ir::Function& function) {
  std::optional<LoopForm> form = LoopForm::of(function.body);
  // Another optimizer has made its own choice of how far to unroll.
  for (const auto pass : {rotate_loops, hoist_accesses, unroll_partly}) {
    if (!form ||
        (pass == unroll_partly && !function.flags.has(ir::FunctionFlag::came_unoptimized)) ||
        !pass(module, function, *form))
      continue;
    promote_allocas(module, function);
    remove_dead_code(module, function);
    simplify(module, function);
    simplify_branches(module, function);
    form = LoopForm::of(function.body);
  }
  return form;
}

// What would be in the way if the function were inlined afterwards.
void finish(const ir::Module& module, ir::Function& function, const Target& target) {
  if (infer_address_spaces(module, function) | promote_indexed_allocas(module, function)) {
    simplify(module, function);
    remove_dead_code(module, function);
  }
  const std::optional<LoopForm> form = optimize_loops(module, function);
  vectorize_memory(module, function, target);
  if (form) step_pointers(module, function, *form, target);
  reduce_strength(module, function);
}

// The functions take in their callees at the same time, each by the same counts of uses.
void inline_into(ir::Module& module, Inliner& inliner, std::span<const ir::GlobalId> callers) {
  std::vector<ir::GlobalId> pending(callers.begin(), callers.end());
  std::atomic<bool> has_inlined = true;
  for (int round = 0; round < kMaxInliningRounds && has_inlined.exchange(false); ++round) {
    ir::for_each_function(module, pending, [&](ir::GlobalId id) {
      if (inliner.inline_calls(id)) {
        has_inlined = true;
      } else if (round > 0) {
        return;
      }
      reduce(module, *module.globals[id].function);
      inliner.survey(id);
    });
    for (const ir::GlobalId id : pending) inliner.count_uses(id);
    std::erase_if(pending, [&](ir::GlobalId id) { return inliner.is_leaf(id); });
  }
}

// Gives the functions that remain.
std::vector<ir::GlobalId> inline_and_reduce(ir::Module& module) {
  Inliner inliner(module);
  std::vector<ir::GlobalId> functions(inliner.order().begin(), inliner.order().end());
  ir::for_each_function(module, functions, [&](ir::GlobalId id) {
    ir::Function& function = *module.globals[id].function;
    if (promote_allocas(module, function)) {
      function.flags |= ir::FunctionFlag::came_unoptimized;
      remove_dead_code(module, function);
      compact(function);
    }
    if (inliner.is_leaf(id)) reduce(module, function);
  });
  for (uint32_t height = 0; height < inliner.height_count(); ++height) {
    if (height > 0) inline_into(module, inliner, inliner.at_height(height));
    for (const ir::GlobalId id : inliner.at_height(height)) inliner.finish(id);
  }
  std::erase_if(functions, [&](ir::GlobalId id) { return inliner.is_dead(id); });
  return functions;
}

}  // namespace

void flatten(ir::Module& module) { inline_and_reduce(module); }

void optimize(ir::Module& module, const Target& target) {
  const std::vector<ir::GlobalId> functions = inline_and_reduce(module);
  for (const ir::GlobalId id : functions) extract_constant_tables(module, id);
  ir::for_each_function(module, functions, [&](ir::GlobalId id) {
    finish(module, *module.globals[id].function, target);
  });
}

void run_pass(std::string_view name, ir::Module& module, const Target& target) {
  const auto for_each_function = [&](auto run) {
    for (const ir::Global& global : module.globals) {
      if (global.function && global.function->is_defined()) run(*global.function);
    }
  };
  if (name == "default") return optimize(module, target);
  std::string names = "default";
  for (const TargetPass& pass : kTargetPasses) {
    if (pass.name == name)
      return for_each_function([&](ir::Function& function) { pass.run(module, function, target); });
    names += fmt::format(", {}", pass.name);
  }
  for (const Pass& pass : kPasses) {
    if (pass.name == name)
      return for_each_function([&](ir::Function& function) { pass.run(module, function); });
    names += fmt::format(", {}", pass.name);
  }
  throw Error(Error::Kind::usage, {},
              fmt::format("unknown pass '{}'; the passes are: {}", name, names));
}

}  // namespace wk::opt
