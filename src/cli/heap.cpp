#include "heap.h"

#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>

namespace wk::cli {
namespace {

constexpr int kMebibyte = 1 << 20;
constexpr size_t kHugePageBytes = size_t{2} * kMebibyte;
constexpr size_t kThreadHeapBytes = size_t{48} * kMebibyte;  // glibc's hold less than 64.
constexpr size_t kHeapBytesPerInputByte = 256;  // At worst. Only what is touched costs.
// A virtual machine may have to ask its host for a huge page, which takes longer than a small job.
constexpr size_t kLargeInputBytes = 128 << 10;

size_t most_address_space() {
  rlimit limit{.rlim_cur = RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &limit);
  return std::min<size_t>(limit.rlim_cur, sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
}

}  // namespace

void tune_allocator() {
  mallopt(M_TOP_PAD, 16 * kMebibyte);
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
}

// With huge pages, one fault brings in what would take 512. The system may ignore the advice.
void prepare_heap(size_t input_bytes, bool is_first_thread) {
  const size_t wanted = std::min(kHeapBytesPerInputByte * input_bytes, most_address_space() / 4);
  const size_t size = std::max(kThreadHeapBytes, is_first_thread ? wanted : 0);
  auto* heap = static_cast<char*>(std::malloc(size));
  if (heap == nullptr) return;
  const bool is_large = input_bytes >= kLargeInputBytes;
  const size_t gap = -reinterpret_cast<uintptr_t>(heap) % kHugePageBytes;
  madvise(heap + gap + (is_large ? 0 : kHugePageBytes), size - 2 * kHugePageBytes, MADV_HUGEPAGE);
  // The gap stays taken, and untouched, so that the next block is in the first huge page.
  [[maybe_unused]] thread_local void* volatile taken = nullptr;
  taken = std::realloc(heap, is_large ? gap + 1 : 1);
}

}  // namespace wk::cli
