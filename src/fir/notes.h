// What FIR says and the IR does not: variables and their sizes, parallel loops, and the types of
// arguments. Lowering takes these notes on request, for the passes that offload loops.
#pragma once

#include <tsl/robin_map.h>
#include <tsl/robin_set.h>

#include <string_view>

#include "fir/reduction.h"

namespace wk::fir {

// Where the elements of a type hold addresses. Shapes are numbered, and may form cycles.
struct Shape {
  enum class Kind : uint8_t {
    descriptor,
    reference,  // To `target_bytes`, which is 0 if the size is not known.
    sized,      // The next word is the size in bytes, or -1.
  };
  struct Link {
    uint64_t offset = 0;
    Kind kind = Kind::descriptor;
    uint32_t target = 0;
    uint64_t target_bytes = 0;
    bool is_plain = false;  // As for an object.
    std::string name;
  };

  uint64_t bytes = 0;
  std::vector<Link> links;
  bool has_addresses = false;  // Also those that are too many, or too unknown, to be links.
};
inline constexpr uint32_t kFlatShape = 0;  // Of all types that hold no address.

enum class ObjectFlag : uint8_t {
  plain,   // A scalar or a descriptor that is always current on the host.
  scalar,  // Of intrinsic type, and no string.
  descriptor,
  snapshot,  // A descriptor that copies the one at `source`.
  view,      // A descriptor of data at `source`.
  allocatable,
  local,  // Only this procedure, and those within it, can name it.
  dummy,
  optional,
  target,
  read_only,
  asynchronous,  // Or volatile.
};

// Storage that starts at a pointer.
struct Object {
  ir::Value bytes;  // None if the size is not known.
  ir::Type element;
  uint32_t shape = kFlatShape;
  EnumSet<ObjectFlag, uint16_t> flags;
  ir::Value source;
  ir::BlockId block;      // Where FIR makes it.
  std::string_view name;  // Empty for the compiler's temporaries.
};

// A loop over one index. Its header has the test, and branches to the body or else to the exit.
struct Loop {
  enum class Kind : uint8_t {
    serial,
    concurrent,
    recovered,  // A DO CONCURRENT that Flang wrote as branches, without its REDUCE list.
    elemental,  // Array syntax.
    ordered,    // WHERE and FORALL, which Flang writes in order.
  };

  Kind kind = Kind::serial;
  Location location;
  ir::BlockId header;
  ir::Value entry;  // The branch to the header from outside.
  ir::Value trips;  // May be negative.
  ir::Value lower;
  ir::Value step;
  ir::Value index;  // A phi; in a recovered loop, the address of the index.
  std::vector<std::pair<ir::Value, Operator>> reductions;  // By address.
};

// A store of `x op y` to x, or a relaxed atomic update whose result is not used.
struct Update {
  ir::Value load;
  Operator how;
};

struct Call {
  struct Argument {
    ir::Value pointer;
    bool is_descriptor = false;
    bool has_addresses = false;  // In the data.
    bool is_record = false;
    uint64_t scalar_bytes = 0;      // 0 unless it is a number or a logical.
    uint64_t descriptor_bytes = 0;  // 0 unless the callee may change the descriptor.
  };

  bool is_runtime = false;   // To Flang's or C's library.
  bool is_function = false;  // It has a result.
  bool is_pure = false;
  std::vector<Argument> arguments;
};

// Each map is keyed by an IR value's number.
struct FunctionNotes {
  ir::GlobalId function;
  bool is_pure = false;
  tsl::robin_map<uint32_t, Object> objects;
  tsl::robin_set<uint32_t> bases;              // Loads of a descriptor's base address.
  tsl::robin_set<uint32_t> descriptor_stores;  // Also of records that hold descriptors.
  tsl::robin_map<uint32_t, std::vector<ir::Value>>
      subscripts;  // Of an address; none for a section's range.
  tsl::robin_map<uint32_t, Update> updates;
  tsl::robin_map<uint32_t, Call> calls;
  std::vector<ir::Value> unmarked_indices;  // The variables that may belong to recovered loops.
  std::vector<Loop> loops;                  // Outer ones first.
};

struct Notes {
  struct Variable {
    uint32_t shape = kFlatShape;
    bool is_plain = false;
    ir::GlobalId only_user;  // None if several functions name it.
  };

  std::vector<Shape> shapes{1};
  std::vector<FunctionNotes> functions;
  tsl::robin_set<uint32_t> addressed;            // Functions whose address is taken.
  tsl::robin_map<uint32_t, Variable> variables;  // The globals that code names.
};

}  // namespace wk::fir
