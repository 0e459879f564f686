// What a kernel needs at each launch: which of the host's data, and in which arguments.
//
// The data forms trees. A root is the loop's block or a module variable, and each other region is
// reached through addresses in its parent. The runtime walks the trees on the host.
#pragma once

#include <bit>
#include <cstdint>
#include <map>

#include <string>
#include <vector>

namespace wk::launch {

// The floats among what is loaded and stored, so that a check knows where rounding may differ.
enum Floats : uint8_t { kNoFloats = 0, kSingles = 1, kDoubles = 2 };

struct Region {
  enum class Kind : uint8_t { block, variable, descriptor, reference, sized };
  static constexpr uint32_t kNoParent = UINT32_MAX;

  Kind kind = Kind::block;
  std::string variable;
  std::string name;  // For messages.
  uint32_t parent = kNoParent;
  std::vector<uint64_t> offsets;  // Of its addresses, in the parent or in each element of it.
  uint64_t bytes = 0;             // Unless a descriptor or the next word says.
  uint64_t element_bytes = 0;
  bool is_repeated = false;  // There are many, and the kernel looks each up by its host address.
  bool is_mapped = false;    // The kernel uses it in the device's memory.
  bool is_written = false;
  bool is_transient = false;  // Host code does not ask for it, so it comes back at once.
  uint8_t floats = kNoFloats;
};

struct Argument {
  enum class Kind : uint8_t {
    value,    // `bytes` from `offset` in the region.
    address,  // The region's: on the device if it is mapped.
    count,    // Of iterations.
    threads,  // In the grid.
    results,  // Where each group puts its results.
    status,   // A Status.
    table,    // TableEntry for each repeated region, by open addressing from hash_address().
    table_mask,
    temporary,        // The start of the threads' copies. `region` is its number.
    temporary_bytes,  // The distance between them.
  };

  Kind kind = Kind::value;
  uint32_t region = 0;
  uint64_t offset = 0;
  uint32_t bytes = 8;

  // What it takes among the arguments, which is also its alignment.
  uint32_t size() const { return std::max(std::bit_ceil(bytes), 4U); }
};

struct TableEntry {
  uint64_t host;  // 0 if the entry is free.
  uint64_t device;

  bool operator==(const TableEntry&) const = default;
};
inline constexpr uint64_t kHashFactor = 0x9e3779b97f4a7c15;
constexpr uint64_t hash_address(uint64_t address) { return address * kHashFactor >> 32; }

// A kernel that stops the program writes these.
struct Status {
  uint32_t stop;  // One more than its position in Plan::stops.
  int32_t code;
};
struct Stop {
  enum class Kind : uint8_t { code, text, failure };

  Kind kind = Kind::code;
  std::string text;
  bool is_quiet = false;
};

// A variable that the loop reduces.
struct Result {
  std::string name;
  uint64_t offset = 0;
  uint64_t bytes = 0;
  uint8_t floats = kNoFloats;
};

// A step of a computation on a kernel's arguments. It is an operation of the IR on integers.
struct Step {
  uint16_t op = 0;
  uint16_t result_bits = 0;
  uint16_t operand_bits = 0;
  uint64_t imm = 0;
  std::vector<uint32_t> operands;  // Earlier steps.
};

struct Plan {
  std::vector<Region> regions;  // Parents first.
  std::vector<Argument> arguments;
  // Arrays of a run-time size that each thread has its own of. The last step gives the bytes.
  std::vector<std::vector<Step>> temporaries;
  std::vector<Stop> stops;
  std::vector<Result> results;
  uint32_t group_size = 0;
  std::map<std::string, std::string> modules;  // By target.
};

struct Program {
  std::vector<std::string> targets;
  std::map<std::string, Plan> kernels;  // By id.
};

inline constexpr std::string_view kCopyKernel = "wavekiln.copy";

// The arguments of the kernel that copies an array section, in words of 4 bytes.
struct StridedCopy {
  static constexpr unsigned kRank = 4;
  static constexpr uint64_t kWordBytes = 4;

  struct Dimension {
    uint64_t extent;
    int64_t to_stride;  // In bytes.
    int64_t from_stride;
  };

  uint64_t to;
  uint64_t from;
  uint64_t words;
  uint64_t threads;
  Dimension dimensions[kRank];
};

std::string write_program(const Program& program);
Program read_program(std::string_view bytes);

}  // namespace wk::launch
