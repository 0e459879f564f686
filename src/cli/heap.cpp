#include "heap.h"

#include <malloc.h>
#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>

namespace wk::cli {
namespace {

constexpr int kMebibyte = 1 << 20;
constexpr size_t kHugePageBytes = size_t{2} * kMebibyte;
constexpr size_t kAdvisedBytes = size_t{48} * kMebibyte;

// One fault then brings in what would take 512. The system is free to ignore the advice.
template <bool AtOnce>
void use_huge_pages() {
  auto* heap = static_cast<char*>(std::malloc(kAdvisedBytes));
  if (heap == nullptr) return;
  const size_t gap = -reinterpret_cast<uintptr_t>(heap) % kHugePageBytes;
  const size_t start = AtOnce ? gap : gap + kHugePageBytes;
  madvise(heap + start, kAdvisedBytes - 2 * kHugePageBytes, MADV_HUGEPAGE);
  // The gap stays taken, and untouched, so that the next block is in the first huge page.
  [[maybe_unused]] thread_local void* volatile taken = nullptr;
  taken = std::realloc(heap, AtOnce ? gap + 1 : 1);
}

}  // namespace

void tune_allocator() {
  mallopt(M_TOP_PAD, 16 * kMebibyte);
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, 256 * kMebibyte);
}

// A virtual machine may have to ask its host for a huge page, which takes longer than a small job.
void (*heap_preparation(size_t input_bytes))() {
  constexpr size_t kLargeInputBytes = 128 << 10;
  return input_bytes >= kLargeInputBytes ? use_huge_pages<true> : use_huge_pages<false>;
}

}  // namespace wk::cli
