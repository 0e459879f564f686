// Runs a kernel on the host's cores.
#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "launch/abi.h"

namespace wk::runtime {

// Merges the results of `count` threads or groups into the block, in order.
void merge_results(const launch::Kernel& kernel, void* block, const uint8_t* results, size_t count);

// The iterations are cut into a fixed number of chunks, so the results do not depend on which
// thread takes which. Each thread starts with its own chunks, whose data its cache may hold, and
// then helps.
class HostThreads {
 public:
  explicit HostThreads(unsigned count) : count_(count), queues_(count) {}

  // `pace` keeps the loop's time for each iteration, so that a brief one wakes no thread.
  void run(const launch::Kernel& kernel, void* block, int64_t iterations, std::atomic<float>& pace);

 private:
  static constexpr int64_t kChunksPerThread = 8;

  struct Job {
    const launch::Kernel* kernel;
    const void* block;
    int64_t iterations;
    int64_t chunks;
    uint8_t* results;

    void run(int64_t chunk) const;
  };
  struct alignas(64) Queue {
    std::atomic<int64_t> left = 0;  // Of its chunks.
  };

  void share(const Job& job);
  void take_chunks(unsigned thread);
  void start_threads();
  [[noreturn]] void serve();

  const unsigned count_;
  std::vector<Queue> queues_;
  Job job_{};
  bool has_started_ = false;
  std::atomic<unsigned> started_ = 0;
  std::atomic_flag is_busy_;
  alignas(64) std::atomic<uint32_t> generation_ = 0;
  alignas(64) std::atomic<uint32_t> unfinished_ = 0;  // Chunks.
};

}  // namespace wk::runtime
