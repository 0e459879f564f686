#include "amdgpu/codegen/compile_function.h"

#include <algorithm>

#include "amdgpu/codegen/dead_code.h"
#include "amdgpu/codegen/finish.h"
#include "amdgpu/codegen/lower.h"
#include "amdgpu/codegen/memory_ops.h"
#include "amdgpu/codegen/select.h"
#include "amdgpu/codegen/tidy_branches.h"
#include "legalize/control_flow.h"
#include "legalize/expand.h"

namespace wk::amdgpu {
namespace {

// A branch reaches 32,767 dwords, and an instruction is at most five with its padding.
constexpr size_t kMaxInstructionsWithShortJumps = 32767 / 5;

// A function that saves nothing leaves these to its callers, for the SGPRs that they spill.
constexpr unsigned kCallerLaneVgprs = 4;
constexpr unsigned kAgprs = 256;
constexpr unsigned kLaneVgprDivisor = 3;

RegisterLimits register_limits(const ir::Function& function, const Target& target,
                               const CodegenOptions& options) {
  const auto at_most = [](unsigned limit, unsigned wish) {
    return wish != 0 ? std::min(limit, wish) : limit;
  };
  const unsigned group_waves =
      is_shader(function) ? 1 : target.waves_for_group(function.max_group_size);
  const unsigned waves =
      std::clamp<unsigned>(function.min_waves_per_simd, group_waves, target.processor().max_waves);
  return {at_most(at_most(target.usable_sgprs(), function.max_sgprs), options.max_sgprs),
          at_most(at_most(target.vgprs_for_waves(waves), function.max_vgprs), options.max_vgprs),
          function.is_kernel() && function.max_vgprs == 0 && options.max_vgprs == 0 &&
                  target.has(Feature::unified_vgpr_file) && waves == 1
              ? kAgprs
              : 0};
}

void count_registers(const Code& code, const Allocation& allocation, Resources& resources) {
  std::array<uint32_t, static_cast<size_t>(Operand::Kind::vgpr_temp) + 1> ends{};  // By kind.
  const auto count = [&](const Operand& x) {
    uint32_t& end = ends[static_cast<size_t>(x.kind)];
    if (x.value + x.dwords > end && (x.kind != Operand::Kind::sgpr || x.value < isa::kVcc))
      end = x.value + x.dwords;
  };
  for (const Instruction& instruction : code.instructions) {
    for (const Operand& x : instruction.dst) count(x);
    for (const Operand& x : instruction.src) count(x);
  }
  // Inputs and the clobbers of inline assembly need not be named by any instruction.
  for (const Bank bank : {Bank::scalar, Bank::vector}) {
    for (unsigned number = 0; number < 256; ++number) {
      if (allocation.written[bank][number]) count(physical(bank, number));
    }
  }
  if (code.instructions.size() > kMaxInstructionsWithShortJumps) count(kSpareSgprs);
  resources.sgprs = std::max(resources.sgprs, ends[static_cast<size_t>(Operand::Kind::sgpr)]);
  resources.vgprs = std::max(resources.vgprs, ends[static_cast<size_t>(Operand::Kind::vgpr)]);
  resources.agprs = std::max(resources.agprs, ends[static_cast<size_t>(Operand::Kind::agpr)]);
  resources.spilled_sgprs = allocation.spilled_dwords[static_cast<size_t>(Bank::scalar)];
  resources.spilled_vgprs = allocation.spilled_dwords[static_cast<size_t>(Bank::vector)];
}

Code generate(SelectionInput input, const CodegenOptions& options, Resources& resources,
              RegisterSet& clobbers) {
  const Target& target = input.target;
  RegisterLimits limits = register_limits(input.function, target, options);
  if (input.plan.is_private_leaf(input.id) && limits.vgprs > 16 * kCallerLaneVgprs)
    limits.vgprs -= kCallerLaneVgprs;
  // Spilled SGPRs take the lanes of VGPRs, and must leave most of those to the rest.
  if (!input.spares_sgprs) limits.sgpr_slots = limits.vgprs / kLaneVgprDivisor * target.wave_size();
  Frame& frame = resources.frame;
  const Frame first_frame = frame;
  MachineFunction function = select_instructions(input, frame);
  if (frame.has_calls || !function.inline_assembly.empty()) limits.agprs = 0;
  remove_dead_code(function, target);
  Liveness liveness(function);
  if (options.optimize) schedule(function, liveness, target, limits);
  const std::optional<Allocation> allocated =
      allocate_registers(function, liveness, frame, target, limits);
  if (!allocated) {
    frame = first_frame;
    input.spares_sgprs = true;
    return generate(input, options, resources, clobbers);
  }
  const Allocation& allocation = *allocated;
  if (options.verify) check_allocation(function, liveness, allocation, frame, target);

  if (allocation.spill_slots[static_cast<size_t>(Bank::vector)] != 0 &&
      !std::exchange(frame.uses_scratch, true)) {
    // Where the kernel must set scratch up itself, asking for it moves every other input.
    if (!target.has(Feature::architected_flat_scratch) || is_shader(input.function)) {
      frame = {.uses_scratch = true};
      return generate(input, options, resources, clobbers);
    }
  }
  Code code = lower(function, allocation, frame, target);
  function = {};  // The later passes can use its memory.
  tidy_branches(code);
  finish_code(code, target, frame.is_entry_point, options.optimize);
  count_registers(code, allocation, resources);
  resources.vgpr_limit = limits.vgprs;
  clobbers = allocation.written;
  for (const Operand always : {kReturnAddress, kSpareSgprs, Operand::sgpr(isa::kVcc, 2)})
    clobbers[Bank::scalar].set(always.value).set(always.value + 1);
  for (const Operand kept : {kStackPointer, kFramePointer})
    clobbers[Bank::scalar].reset(kept.value);
  return code;
}

Resources compile_expanded(ir::GlobalId id, ir::Function& function, const ModulePlan& plan,
                           const CodegenOptions& options, std::span<RegisterSet> clobbers,
                           Program& program) {
  const Target& target = program.target;
  Resources resources{.placement = plan.place(id)};

  legalize::canonicalize_control_flow(function.body, function.signature.result.type);
  const ir::Cfg cfg(function.body);
  const analysis::Loops loops(function.body, cfg);
  legalize::LegalFunction legal;
  if (options.optimize) legal.hoists_out_of = &loops;
  legalize::legalize(plan.module(), function, cfg, target, resources.placement, legal);

  const analysis::Usage usage(legal.body, loops.order());
  const analysis::Uniformity uniformity(legal.body, loops);
  if (legalize::expand_divergent_buffers(plan.module(), function, target, legal, uniformity))
    return compile_expanded(id, function, plan, options, clobbers, program);
  function.body = {};
  const Code code = generate({plan, target, id, function, resources.placement, legal, cfg, loops,
                              usage, uniformity, clobbers},
                             options, resources, clobbers[plan.symbol(id)]);
  (options.assembly ? print_assembly : assemble)(code, plan.symbol(id), program);
  return resources;
}

}  // namespace

Resources compile_function(ir::GlobalId id, ir::Function& function, const ModulePlan& plan,
                           const CodegenOptions& options, std::span<RegisterSet> clobbers,
                           Program& program) {
  legalize::expand_to_loops(plan.module(), function, program.target, has_atomic, has_builtin);
  return compile_expanded(id, function, plan, options, clobbers, program);
}

}  // namespace wk::amdgpu
