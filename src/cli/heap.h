// A run takes milliseconds, so system calls and page faults are much of it. These make them few.
#pragma once

#include <cstddef>

namespace wk::cli {

// The heap then grows in few steps, and memory that has been touched is used again.
void tune_allocator();

// What each thread should call for its own heap, given the size of the input.
void (*heap_preparation(size_t input_bytes))();

}  // namespace wk::cli
