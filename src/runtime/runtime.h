// The state of a running Fortran program: its kernels, its device and its data.
#pragma once

#include <deque>
#include <mutex>

#include "runtime/gpu.h"
#include "runtime/host_threads.h"

// Whether a GPU may hold data. Compiled code tests it before each call but a launch.
extern "C" [[gnu::visibility("default")]] int32_t wavekiln_active;

namespace wk::runtime {

class Runtime {
 public:
  static Runtime& get();

  // Runs `action(runtime)` under the lock. A failure ends the program.
  template <class Action>
  static auto locked(Action action) {
    Runtime& runtime = get();
    const std::lock_guard lock(runtime.mutex_);
    try {
      return action(runtime);
    } catch (const std::exception&) {
      runtime.die();
    }
  }

  void add_unit(const launch::Procedure* procedures, const launch::Variable* variables,
                const uint8_t* program);
  // For a request of host code.
  Memory& memory();
  // Null for foreign code, for which data is then brought back.
  void* resident_entry(void* procedure);
  // Whether it has run. It takes the lock only if it needs it.
  static bool launch(launch::Kernel& kernel, void* block, int64_t iterations);
  bool assign(void* to, const void* from);

 private:
  struct KernelState {
    const launch::Plan* plan = nullptr;
    std::atomic<float> pace = 0;
  };

  explicit Runtime(Settings settings);
  void choose_device();
  const launch::Plan* find_plan(std::string_view id);
  KernelState& state_of(launch::Kernel& kernel);
  bool launch_with_care(launch::Kernel& kernel, void* block, int64_t iterations);
  [[noreturn]] void stop(const launch::Stop& stop, int32_t code);
  static void at_exit(void (*action)(Runtime&));
  void write_stats();
  [[noreturn]] void die();

  const Settings settings_;
  std::recursive_mutex mutex_;
  Memory memory_;
  HostThreads threads_;
  std::unique_ptr<Gpu> gpu_;
  std::map<const uint8_t*, launch::Program> programs_;  // One for each shared library.
  std::deque<KernelState> states_;
  std::unordered_map<void*, void*> residents_;
  Variables variables_;
  std::atomic<uint64_t> launches_ = 0;
  uint64_t early_requests_ = 0;
  const char* where_ = nullptr;  // The loop that was launched last.
  std::atomic<bool> has_chosen_ = false;
  bool is_exiting_ = false;
  bool has_failed_ = false;
  std::atomic<bool> is_in_host_loop_ = false;
};

}  // namespace wk::runtime
