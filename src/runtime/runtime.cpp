#include "runtime/runtime.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "runtime/check.h"
#include "support/diagnostic.h"
#include "support/files.h"

int32_t wavekiln_active = 0;

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): Flang's names.
extern "C" [[noreturn]] void _FortranAStopStatement(int code, bool is_error, bool is_quiet);
extern "C" [[noreturn]] void _FortranAStopStatementText(const char* text, size_t length,
                                                        bool is_error, bool is_quiet);
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace wk::runtime {
namespace {

// Looking for a GPU takes milliseconds, so it waits for the first loop, or until the requests of
// host code would take as long.
constexpr uint64_t kMaxEarlyRequests = 100000;

[[noreturn]] void report_failure(const char* where, bool is_exiting) {
  const Error error = current_error();
  fmt::print(stderr, "{}: error: {}\n", where != nullptr ? where : "wavekiln", error.text);
  if (is_exiting) std::_Exit(static_cast<int>(error.kind));
  std::exit(static_cast<int>(error.kind));
}

}  // namespace

// It is never destroyed, since its threads and its device's driver last until the process ends.
Runtime& Runtime::get() {
  static Runtime* const runtime = [] {
    try {
      return new Runtime(Settings::from_environment());
    } catch (const std::exception&) {
      report_failure(nullptr, false);
    }
  }();
  return *runtime;
}

Runtime::Runtime(Settings settings)
    : settings_(std::move(settings)), memory_(settings_.poisons), threads_(settings_.threads) {
  const std::string& name = settings_.device;
  if (!name.empty() && name != "hip" && name != "vulkan" && name != "host" && name != "sim" &&
      !name.starts_with("sim:")) {
    fail({}, "WAVEKILN_DEVICE is '{}', but must be hip, vulkan, sim or host", name);
  }
  has_chosen_ = name == "host";
  std::atexit([] { at_exit([](Runtime& runtime) { runtime.write_stats(); }); });
}

void Runtime::die() {
  wavekiln_active = 0;
  report_failure(where_, std::exchange(has_failed_, true) || is_exiting_);
}

// A host thread may stop the program while the thread that launched its loop holds the lock.
void Runtime::at_exit(void (*action)(Runtime&)) {
  get().is_exiting_ = true;
  if (!get().is_in_host_loop_) return locked(action);
  try {
    action(get());
  } catch (const std::exception&) {
    get().die();
  }
}

void Runtime::write_stats() {
  where_ = nullptr;
  if (settings_.stats_file.empty()) return;
  const Traffic& traffic = memory_.traffic();
  write_file(settings_.stats_file,
             fmt::format(R"({{"device": "{}", "launches": {}, "bytes_to_device": {}, )"
                         R"("bytes_to_host": {}, "scalar_bytes": {}}})"
                         "\n",
                         gpu_ ? gpu_->kind() : "host", launches_.load(), traffic.to_device,
                         traffic.to_host, traffic.scalars));
}

void Runtime::add_unit(const launch::Procedure* procedures, const launch::Variable* variables,
                       const uint8_t* program) {
  if (has_chosen_ && !gpu_ && !settings_.checks) return;
  for (; procedures->entry != nullptr; ++procedures)
    residents_[procedures->entry] = procedures->resident;
  for (; variables->name != nullptr; ++variables) variables_[variables->name] = variables->address;
  if (program == nullptr || programs_.contains(program)) return;
  uint64_t bytes = 0;
  std::memcpy(&bytes, program, sizeof bytes);
  const launch::Program& read = programs_[program] =
      launch::read_program({reinterpret_cast<const char*>(program) + sizeof bytes, bytes});
  if (!has_chosen_ && !read.kernels.empty()) wavekiln_active = 1;
}

void Runtime::choose_device() {
  if (has_chosen_.exchange(true)) return;
  if (programs_.empty()) {
    constexpr std::string_view kReason =
        "this program has no kernels, since 'wavekiln fortran' did not link it";
    if (!settings_.device.empty()) fail({}, "{}", kReason);
    return fmt::print(stderr, "{}: warning: {}\n", where_, kReason);
  }
  const bool has_kernels = wavekiln_active != 0;
  if (has_kernels || !settings_.device.empty())
    gpu_ = Gpu::open(settings_, programs_.begin()->second.targets, memory_);
  wavekiln_active = gpu_ && has_kernels ? 1 : 0;
  if (!gpu_) return;
  // This runs before the driver's own handlers. What has not been fetched by now never will be.
  std::atexit([] {
    at_exit([](Runtime& runtime) {
      if (!runtime.has_failed_) runtime.gpu_->finish();
    });
  });
}

Memory& Runtime::memory() {
  if (!has_chosen_ && settings_.device.empty() && ++early_requests_ > kMaxEarlyRequests)
    choose_device();
  return memory_;
}

void* Runtime::resident_entry(void* procedure) {
  if (const auto found = residents_.find(procedure); found != residents_.end())
    return found->second;
  memory().acquire_exposed();
  return nullptr;
}

const launch::Plan* Runtime::find_plan(std::string_view id) {
  for (const auto& [address, program] : programs_) {
    if (const auto found = program.kernels.find(std::string(id)); found != program.kernels.end())
      return &found->second;
  }
  return nullptr;
}

Runtime::KernelState& Runtime::state_of(launch::Kernel& kernel) {
  const std::atomic_ref<void*> known(kernel.state);
  if (known.load() == nullptr) {
    // The main lock may be held by the loop that this one is called from.
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    KernelState& state = states_.emplace_back();
    state.plan = find_plan(kernel.id);
    known = &state;
  }
  return *static_cast<KernelState*>(known.load());
}

bool Runtime::launch(launch::Kernel& kernel, void* block, int64_t iterations) {
  Runtime& runtime = get();
  if (wavekiln_active != 0 || !runtime.has_chosen_ ||
      (runtime.settings_.checks && !runtime.is_in_host_loop_))
    return locked([&](Runtime&) { return runtime.launch_with_care(kernel, block, iterations); });
  if (kernel.run == nullptr) return false;
  ++runtime.launches_;
  runtime.threads_.run(kernel, block, iterations, runtime.state_of(kernel).pace);
  return true;
}

bool Runtime::launch_with_care(launch::Kernel& kernel, void* block, int64_t iterations) {
  const bool is_array_syntax = kernel.run == nullptr;
  const launch::Plan* plan = state_of(kernel).plan;
  const bool follows_data = is_array_syntax && !settings_.is_eager;
  if ((is_array_syntax && plan == nullptr) || (follows_data && !memory().has_data())) return false;
  const char* const previous = std::exchange(where_, kernel.where);
  choose_device();
  std::optional<Binding> binding;
  if (plan != nullptr) binding.emplace(*plan, block, variables_, memory_);
  const bool is_unbounded = binding && binding->has_assumed_size();
  if (is_array_syntax && (!gpu_ || is_unbounded || (follows_data && !binding->favours_device()))) {
    where_ = previous;
    return false;
  }
  if (is_unbounded && gpu_) fail({}, "an array here has an assumed size");
  ++launches_;
  std::optional<Check> check;
  if (settings_.checks && binding && !is_unbounded && !is_array_syntax)
    check.emplace(kernel, *binding, memory_);
  // What runs on the host finds all data there, and needs nothing of us.
  const auto on_host = [&](auto action) {
    memory_.acquire_all();
    const int32_t was_active = std::exchange(wavekiln_active, 0);
    is_in_host_loop_ = true;
    action();
    is_in_host_loop_ = false;
    wavekiln_active = was_active;
  };
  if (!gpu_ || !binding) {
    on_host([&] { threads_.run(kernel, block, iterations, state_of(kernel).pace); });
  } else if (const auto status = gpu_->run(kernel, *binding, block, iterations)) {
    stop(plan->stops[status->stop - 1], status->code);
  }
  if (check) on_host([&] { check->compare(block, iterations); });
  return true;
}

void Runtime::stop(const launch::Stop& stop, int32_t code) {
  if (stop.kind == launch::Stop::Kind::failure) fail({}, "{}", stop.text);
  if (!stop.is_quiet) fmt::print(stderr, "{}: note: this loop stops the program\n", where_);
  if (stop.kind == launch::Stop::Kind::text)
    _FortranAStopStatementText(stop.text.data(), stop.text.size(), true, stop.is_quiet);
  _FortranAStopStatement(code, true, stop.is_quiet);
}

bool Runtime::assign(void* to, const void* from) {
  using launch::Use;
  const Descriptor& source = memory().acquire_descriptor(Range::at(from, 0).start, Use::read);
  const Descriptor& target = memory_.acquire_descriptor(Range::at(to, 0).start, Use::read);
  if (target.needs_allocating_like(source) && memory_.is_newer_on_device(source.data())) {
    memory_.acquire_descriptor(Range::at(to, 0).start, Use::write);
    static_cast<Descriptor*>(to)->allocate_like(source);
  }
  if (gpu_ && gpu_->assign(*find_plan(launch::kCopyKernel), target, source)) return true;
  memory_.acquire(source.data(), Use::read);
  memory_.acquire(memory_.acquire_descriptor(Range::at(to, 0).start, Use::write).data(),
                  Use::write);
  return false;
}

}  // namespace wk::runtime
