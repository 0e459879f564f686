#include "offload/link_kernels.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <future>

#include "llvm/reader.h"
#include "offload/device_code.h"
#include "offload/device_library.h"
#include "offload/fortran_library.h"

namespace wk::offload {
namespace {

class Linker {
 public:
  Linker(std::span<Unit> units, const LinkOptions& options) : units_(units), options_(options) {}

  LinkedKernels link() && {
    result_.program.targets = options_.targets;
    const std::vector<Job> loops = run_jobs(UnitLoop::Kind::concurrent);
    auto job = loops.begin();
    for (Unit& unit : units_) {
      for (UnitLoop& loop : unit.loops) {
        using enum UnitLoop::Kind;
        if (loop.kind == concurrent) result_.verdicts.push_back({&loop, job->kind, job++->reason});
        if (loop.kind == serial)
          result_.verdicts.push_back({&loop, Verdict::Kind::serial, loop.reason});
        if (loop.kind == nested)
          result_.verdicts.push_back({&loop, Verdict::Kind::nested, loop.reason});
      }
    }
    if (result_.program.kernels.empty() || options_.needs_only_verdicts) return std::move(result_);
    run_jobs(UnitLoop::Kind::array_syntax);
    launch::Plan& copy = result_.program.kernels[std::string(launch::kCopyKernel)];
    copy.group_size = kGroupSize;
    compile(llvm::read_text(Source("copy", copy_kernel_text(kGroupSize))), copy);
    return std::move(result_);
  }

 private:
  struct Job {
    const Unit* unit;
    const UnitLoop* loop;
    Verdict::Kind kind = Verdict::Kind::offloaded;
    std::string reason;
    launch::Plan plan;
  };

  // Without a triple, host code links into a module for the device.
  void read_units() {
    if (!modules_.empty()) return;
    for (const Unit& unit : units_) {
      for (const auto& [name, variable] : unit.variables) variables_[name] = {&variable, &unit};
      if (unit.code.empty()) continue;
      ir::Module& module = modules_.emplace_back(llvm::read_text(Source("unit", unit.code)));
      module.triple.clear();
      for (const ir::Global& global : module.globals) {
        if (global.function) pass_ranks(module, *global.function);
      }
    }
    modules_.push_back(llvm::read_text(Source("runtime", std::string(fortran_library_text()))));
  }

  void compile(const ir::Module& module, launch::Plan& plan) const {
    const auto kernel = std::ranges::find(module.globals, kKernelName, &ir::Global::name);
    const ir::GlobalId root{static_cast<uint32_t>(kernel - module.globals.begin())};
    for (const std::string& target : options_.targets) {
      ir::Module copy = ir::extract(module, {&root, 1}, [](const ir::Global&) { return true; });
      plan.modules[target] = options_.compile(copy, target);
      if (options_.needs_only_verdicts) return;
    }
  }

  void run(Job& job, std::span<ir::Library* const> libraries) const {
    try {
      if (options_.targets.empty()) fail({}, "--offload names no GPU");
      compile(make_kernel(*job.unit, *job.loop, libraries, variables_, job.plan), job.plan);
    } catch (const MissingProcedure& error) {
      job.kind = Verdict::Kind::pending;
      job.reason = error.text;
    } catch (const Error& error) {
      job.kind = Verdict::Kind::threads;
      job.reason =
          error.kind == Error::Kind::internal ? "internal error: " + error.text : error.text;
    }
  }

  std::vector<Job> run_jobs(UnitLoop::Kind kind) {
    std::vector<Job> jobs;
    for (const Unit& unit : units_) {
      for (const UnitLoop& loop : unit.loops) {
        if (loop.kind == kind) jobs.push_back({&unit, &loop});
      }
    }
    if (jobs.empty()) return jobs;
    read_units();
    std::atomic<size_t> next = 0;
    const auto work = [&] {
      std::vector<std::unique_ptr<ir::Library>> owners;
      std::vector<ir::Library*> libraries;
      libraries.reserve(modules_.size());
      for (const ir::Module& module : modules_)
        libraries.push_back(owners.emplace_back(ir::as_library(module)).get());
      for (size_t i = next++; i < jobs.size(); i = next++) run(jobs[i], libraries);
    };
    std::vector<std::future<void>> workers;
    while (workers.size() < std::min<size_t>(options_.threads, jobs.size()))
      workers.push_back(std::async(std::launch::async, work));
    for (std::future<void>& worker : workers) worker.get();
    for (Job& job : jobs) {
      if (job.kind == Verdict::Kind::offloaded)
        result_.program.kernels[job.loop->id] = std::move(job.plan);
    }
    return jobs;
  }

  const std::span<Unit> units_;
  const LinkOptions& options_;
  std::deque<ir::Module> modules_;
  KnownVariables variables_;
  LinkedKernels result_;
};

}  // namespace

LinkedKernels link_kernels(std::span<Unit> units, const LinkOptions& options) {
  return Linker(units, options).link();
}

}  // namespace wk::offload
