// A run takes milliseconds, so system calls and page faults are much of it. These make them few.
#pragma once

#include <cstddef>

namespace wk::cli {

// The heap then grows in few steps, and memory that has been touched is used again.
void tune_allocator();

// Each thread has a heap of its own, and calls this for it.
void prepare_heap(size_t input_bytes, bool is_first_thread);

}  // namespace wk::cli
