// The rules and limits that text and bitcode share, apart from those of single instructions.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "ir/module.h"

namespace wk::llvm {

// Stands for every type without values of ours: opaque structures, labels, metadata and tokens.
inline constexpr ir::Type kOpaqueType = ir::Type::scalar(ir::TypeKind::void_type, 1);

// A longer array of numbers is kept as bytes.
inline constexpr uint64_t kMaxBuiltArray = 16;

// Counts a level of a recursive construct while it is being read, so that the stack stays small.
class NestingGuard {
 public:
  static constexpr unsigned kMaxDepth = 256;

  NestingGuard(unsigned& depth, Location location) : depth_(depth) {
    if (depth_ == kMaxDepth) fail_too_deep(location);
    ++depth_;
  }
  NestingGuard(const NestingGuard&) = delete;
  NestingGuard& operator=(const NestingGuard&) = delete;
  ~NestingGuard() { --depth_; }

  [[noreturn]] static void fail_too_deep(Location location);

 private:
  unsigned& depth_;
};

ir::Type integer_type(uint64_t bits, Location location);
AddressSpace address_space(uint64_t number, Location location);
ir::Type vector_type(ir::Type element, uint64_t lanes, Location location);
// An aggregate with an opaque member is opaque too, which is fine behind a typed pointer.
ir::Type array_type(ir::Layout& layout, ir::Type element, uint64_t length, Location location);
ir::Type structure_type(ir::Layout& layout, std::span<const ir::Type> members, bool packed,
                        Location location);
// A variable that is only declared may have a type without values.
ir::Type declared_type(ir::Layout& layout, ir::Type type);
[[noreturn]] void fail_without_values(ir::Type type, Location location);  // Void or opaque.
[[noreturn]] void fail_wrong_type(const ir::Layout& layout, ir::Type actual, ir::Type wanted,
                                  Location location);

uint32_t checked_alignment(uint64_t bytes, Location location);
// "agent", "agent-one-as", "one-as" or "".
void set_scope(ir::MemoryAccess& access, std::string_view name, Location location);
// A metadata argument of a constrained intrinsic.
void check_float_constraint(std::string_view rule, Location location);

std::string unnamed_global(uint32_t number);
// Whether the intrinsic stays a call, for the math library to replace.
bool is_math_call(std::string_view name);
inline bool is_reserved(std::string_view name) {
  return name.starts_with("llvm.") && !is_math_call(name);
}
// Such variables speak to the compiler, and take no memory.
void apply_reserved_variable(ir::Module& module, std::string_view name, ir::Value initializer,
                             Location location);

// LLVM lists a phi's predecessor once for each of its edges, and we list it once.
class RepeatedPredecessors {
 public:
  void start(size_t block_count) { seen_.assign(block_count, {}); }
  void drop(ir::Body& body, ir::Value phi);

 private:
  struct Seen {
    ir::Value phi;  // The last that listed the block, and for which value.
    ir::Value incoming;
  };

  std::vector<Seen> seen_;
};

}  // namespace wk::llvm
