#include "fortran/kernels.h"

#include <filesystem>
#include <thread>

#include "driver/pipeline.h"
#include "fortran/data_object.h"
#include "launch/abi.h"
#include "offload/link_kernels.h"

namespace wk::fortran {
namespace {

using offload::Verdict;
using enum Verdict::Kind;

// Flang names sources by their full paths.
std::string_view short_place(std::string_view where) {
  const std::string folder = std::filesystem::current_path().string() + '/';
  if (where.starts_with(folder)) where.remove_prefix(folder.size());
  if (where.starts_with("./")) where.remove_prefix(2);
  return where;
}

std::string describe(const Verdict& verdict, bool is_final) {
  if (verdict.kind == offloaded) return "this loop was offloaded";
  if (verdict.kind == nested)
    return fmt::format("this loop runs as part of the one at {}", short_place(verdict.reason));
  if (verdict.kind == pending && !is_final)
    return "this loop calls a procedure of another file, so its verdict comes when it is linked";
  return fmt::format("this loop stays on the host, {}, because {}",
                     verdict.kind == serial ? "in order" : "on its threads", verdict.reason);
}

std::string compile(ir::Module& module, const std::string& target) {
  using enum driver::OutputKind;
  return driver::compile(
             module, {.target = target, .output = target == driver::kVulkanTarget ? spirv : hsaco})
      .output;
}

launch::Program judge(std::span<offload::Unit> units, const OffloadOptions& options,
                      bool is_final) {
  // The host's back end is still at work, and takes longer.
  const unsigned cores = std::max(std::thread::hardware_concurrency(), 2U) - 1;
  offload::LinkedKernels linked =
      offload::link_kernels(units, {options.targets, compile, cores, !is_final});
  for (const Verdict& verdict : linked.verdicts) {
    const bool was_asked_for = verdict.kind == threads && options.targets.empty();
    const bool is_warning =
        verdict.kind >= threads && !was_asked_for && (is_final || verdict.kind != pending);
    const bool was_warned = std::exchange(verdict.loop->was_warned, is_warning);
    if (options.reports || (is_warning && !was_warned)) {
      fmt::print(stderr, "{}: {}: {}\n", short_place(verdict.loop->where),
                 is_warning ? "warning" : "remark", describe(verdict, is_final));
    }
  }
  return std::move(linked.program);
}

}  // namespace

void give_early_verdicts(offload::Unit& unit, const OffloadOptions& options) {
  judge({&unit, 1}, options, false);
}

std::string compile_kernels(std::span<offload::Unit> units, const OffloadOptions& options) {
  const std::string program = launch::write_program(judge(units, options, true));
  const uint64_t size = program.size();
  return data_object(launch::kProgramSymbol,
                     std::string(reinterpret_cast<const char*>(&size), sizeof size) + program);
}

}  // namespace wk::fortran
