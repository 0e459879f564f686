// What compiled code calls. offload/requests.h and offload/coherence.cpp say when.
#include <malloc.h>

#include "runtime/runtime.h"

// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming): Flang's name.
extern "C" void _FortranAAssign(void* to, const void* from, const char* file, int line);

namespace wk::runtime {
namespace {

using launch::Use;

// An absent argument has no address. A callee that writes may also change the descriptor.
Range range_of(Memory& memory, const void* address, int64_t bytes) {
  if (address == nullptr) return {};
  const Range range = Range::at(address, bytes);
  if (bytes == launch::kDescribed) return memory.acquire_descriptor(range.start, Use::read).data();
  return {range.start, bytes == launch::kUnknownSize ? UINTPTR_MAX : bytes < 0 ? 0 : range.end};
}

template <class Action>
void with_range(const void* address, int64_t bytes, Action action) {
  Runtime::locked([&](Runtime& runtime) {
    Memory& memory = runtime.memory();
    action(memory, range_of(memory, address, bytes));
  });
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

void wavekiln_register(const launch::Procedure* procedures, const launch::Variable* variables,
                       const uint8_t* program) {
  Runtime::locked([&](Runtime& runtime) { runtime.add_unit(procedures, variables, program); });
}

int32_t wavekiln_launch(launch::Kernel* kernel, void* block, int64_t iterations) {
  return Runtime::launch(*kernel, block, iterations) ? 1 : 0;
}

void wavekiln_acquire(const void* address, int64_t bytes, Use use) {
  with_range(address, bytes, [&](Memory& memory, Range range) { memory.acquire(range, use); });
}

void wavekiln_acquire_all() {
  Runtime::locked([](Runtime& runtime) { runtime.memory().acquire_all(); });
}

void* wavekiln_resident(void* procedure) {
  return Runtime::locked([&](Runtime& runtime) { return runtime.resident_entry(procedure); });
}

void wavekiln_fresh(const void* address, int64_t bytes) {
  with_range(address, bytes, [](Memory& memory, Range range) { memory.mark_fresh(range); });
}

void wavekiln_own(const void* address, int64_t bytes) {
  Runtime::locked(
      [&](Runtime& runtime) { runtime.memory().mark_owned(Range::at(address, 0).start, bytes); });
}

void wavekiln_end(const void* address, int64_t bytes) {
  with_range(address, bytes, [](Memory& memory, Range range) { memory.end(range); });
}

void wavekiln_freeing(void* address) {
  if (wavekiln_active != 0)
    wavekiln_end(address, static_cast<int64_t>(malloc_usable_size(address)));
}

void wavekiln_assign(void* to, const void* from, const char* file, int line) {
  if (!Runtime::locked([&](Runtime& runtime) { return runtime.assign(to, from); }))
    _FortranAAssign(to, from, file, line);
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace wk::runtime
