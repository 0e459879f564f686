#include "support/threads.h"

#include <sched.h>

#include <memory>

#include "support/uninterrupted.h"

namespace wk {

unsigned usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

void send_to_another_core(pthread_t thread) {
  cpu_set_t usable;
  if (sched_getaffinity(0, sizeof usable, &usable) != 0) return;
  cpu_set_t others = usable;
  CPU_CLR(sched_getcpu(), &others);
  pthread_setaffinity_np(thread, sizeof others, &others);
  pthread_setaffinity_np(thread, sizeof usable, &usable);
}

std::jthread start_helper(std::function<void()> work) {
  const Uninterrupted guard;  // Or it could take a signal while a file is half written.
  const auto is_placed = std::make_shared<std::atomic<bool>>();
  std::jthread thread([is_placed, work = std::move(work)] {
    work();
    is_placed->wait(false);
  });
  send_to_another_core(thread.native_handle());
  *is_placed = true;
  is_placed->notify_one();
  return thread;
}

// It gives way now and then, and otherwise pauses, which spares its core's sibling.
uint32_t await_change(const std::atomic<uint32_t>& word, uint32_t old,
                      std::chrono::microseconds time_awake) {
  using Clock = std::chrono::steady_clock;
  constexpr int kPausesBetweenYields = 1024;
  for (const auto end = Clock::now() + time_awake; Clock::now() < end; sched_yield()) {
    for (int i = 0; i < kPausesBetweenYields; ++i) {
      if (const uint32_t value = word.load(std::memory_order_acquire); value != old) return value;
#ifdef __x86_64__
      __builtin_ia32_pause();
#endif
    }
  }
  word.wait(old);
  return word;
}

}  // namespace wk
