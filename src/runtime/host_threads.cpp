#include "runtime/host_threads.h"

#include <pthread.h>

#include <boost/container/small_vector.hpp>
#include <chrono>
#include <cstring>
#include <utility>

#include "support/threads.h"

namespace wk::runtime {
namespace {

using Clock = std::chrono::steady_clock;

// Handing work to another core and hearing back takes about a microsecond.
constexpr float kBriefNanoseconds = 4000;
// Waking a sleeping thread takes far longer, and the next loop often comes soon.

constexpr std::chrono::milliseconds kSpinTime{5};

// Fortran keeps large arrays on the stack.
constexpr size_t kStackBytes = 64 << 20;

}  // namespace

void merge_results(const launch::Kernel& kernel, void* block, const uint8_t* results,
                   size_t count) {
  if (kernel.result_bytes == 0) return;
  uint8_t* const totals = static_cast<uint8_t*>(block) + kernel.result_bytes;
  std::memcpy(totals, block, kernel.result_bytes);
  for (size_t i = 0; i < count; ++i) kernel.merge(block, totals, results + i * kernel.result_bytes);
}

void HostThreads::Job::run(int64_t chunk) const {
  const auto start = [&](int64_t k) {
    return iterations / chunks * k + std::min(k, iterations % chunks);
  };
  if (start(chunk) != start(chunk + 1)) {
    kernel->run(block, results + chunk * kernel->result_bytes, start(chunk), start(chunk + 1));
  }
}

void HostThreads::run(const launch::Kernel& kernel, void* block, int64_t iterations,
                      std::atomic<float>& pace) {
  const float known = pace.load(std::memory_order_relaxed);
  const bool is_brief = known > 0 && known * static_cast<float>(iterations) < kBriefNanoseconds;
  // A loop in a procedure that a loop calls finds the threads busy.
  const bool is_shared = count_ > 1 && iterations > 1 && !is_brief && !is_busy_.test_and_set();
  const int64_t all_chunks = count_ * kChunksPerThread;
  const bool is_cut = is_shared || (kernel.result_bytes != 0 && count_ > 1);
  const size_t used = is_cut ? std::min(iterations, all_chunks) : 1;
  boost::container::small_vector<std::max_align_t, 16> results(
      used * kernel.result_bytes / sizeof(std::max_align_t) + 1, boost::container::default_init);
  const Job job{&kernel, block, iterations, is_cut ? all_chunks : 1,
                reinterpret_cast<uint8_t*>(results.data())};

  const Clock::time_point start = Clock::now();
  if (is_shared) {
    share(job);
    is_busy_.clear();
  } else {
    for (size_t chunk = 0; chunk < used; ++chunk) job.run(static_cast<int64_t>(chunk));
  }
  const float elapsed = std::chrono::duration<float, std::nano>(Clock::now() - start).count();
  pace.store(elapsed / static_cast<float>(iterations), std::memory_order_relaxed);
  merge_results(kernel, block, job.results, used);
}

// A thread that cannot be started leaves its chunks to the others.
void HostThreads::start_threads() {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  for (unsigned i = 1; i < count_; ++i) {
    pthread_t thread{};
    const auto serve = [](void* self) -> void* { static_cast<HostThreads*>(self)->serve(); };
    if (pthread_create(&thread, &attributes, serve, this) == 0) send_to_another_core(thread);
  }
  pthread_attr_destroy(&attributes);
}

void HostThreads::share(const Job& job) {
  if (!std::exchange(has_started_, true)) start_threads();
  job_ = job;
  unfinished_ = job.chunks;
  for (Queue& queue : queues_) queue.left.store(kChunksPerThread, std::memory_order_release);
  ++generation_;
  generation_.notify_all();
  take_chunks(0);
  for (uint32_t left = unfinished_; left != 0;) left = await_change(unfinished_, left, kSpinTime);
}

// A chunk that has been claimed keeps its job alive, so a thread that comes late does no harm.
void HostThreads::take_chunks(unsigned thread) {
  uint32_t done = 0;
  for (unsigned i = 0; i < count_; ++i) {
    const unsigned owner = (thread + i) % count_;
    std::atomic<int64_t>& left = queues_[owner].left;
    while (left.load(std::memory_order_relaxed) > 0) {
      const int64_t ticket = left.fetch_sub(1, std::memory_order_acquire);
      if (ticket <= 0) break;
      job_.run((owner + 1) * kChunksPerThread - ticket);
      ++done;
    }
  }
  if (done != 0 && unfinished_.fetch_sub(done) == done) unfinished_.notify_one();
}

void HostThreads::serve() {
  const unsigned thread = ++started_;
  for (uint32_t seen = 0;;) {
    seen = await_change(generation_, seen, kSpinTime);
    take_chunks(thread);
  }
}

}  // namespace wk::runtime
