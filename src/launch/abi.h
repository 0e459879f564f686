// What compiled Fortran and its runtime library agree on.
#pragma once

#include <cstdint>

namespace wk::launch {

// A parallel loop. Its `block` holds the first values of the variables that it reduces, room for
// their last values, and then all else that it takes from its procedure.
struct Kernel {
  const char* id;
  const char* where;  // file:line:column
  int64_t result_bytes;
  // Merges one thread's results into others. Null if there are none.
  void (*merge)(const void* block, void* into, const void* from);
  // Runs iterations `first` to `end - 1`. Null for array syntax, whose caller has its own loop.
  void (*run)(const void* block, void* results, int64_t first, int64_t end);
  void* state;  // The runtime's.
};

// A table of either ends with a null first member.
struct Variable {
  const char* name;
  void* address;
};
struct Procedure {
  void* entry;     // For any caller: it returns with all data on the host.
  void* resident;  // For ours: it leaves data where it is.
};

// How the host is about to use a range.
enum class Use : int32_t {
  read,
  write,
  escape,  // Foreign code gets the address, and may use it at any time from now on.
};

// In place of a number of bytes.
inline constexpr int64_t kUnknownSize = -1;
inline constexpr int64_t kDescribed = -2;  // The address is a descriptor's, and its data is meant.

// The symbol of a program's kernels: their size in 8 bytes, then what write_program() gives.
inline constexpr char kProgramSymbol[] = "wavekiln_kernels";

}  // namespace wk::launch
