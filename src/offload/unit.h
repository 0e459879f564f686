// What an object file holds for the link step: its kernels and pure procedures, not yet compiled.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "fir/notes.h"
#include "launch/plan.h"

namespace wk::offload {

// Of the functions that a kernel's id names.
inline constexpr std::string_view kWorkSuffix = ".work";    // (block, results, first, stride, end)
inline constexpr std::string_view kStartSuffix = ".start";  // (block, results)
inline constexpr std::string_view kMergeSuffix = ".merge";  // As launch::Kernel::merge.

struct UnitLoop {
  enum class Kind : uint8_t { concurrent, array_syntax, serial, nested };

  Kind kind = Kind::concurrent;
  std::string where;
  std::string id;
  std::string reason;  // Why a serial loop is so, or where the loop around a nested one is.
  uint32_t block_shape = 0;
  uint64_t result_bytes = 0;
  std::vector<launch::Result> results;
  bool was_warned = false;  // When its file was compiled.
};

struct UnitVariable {
  uint64_t bytes = 0;
  uint32_t shape = 0;
  bool is_plain = false;  // A scalar or a descriptor, which host code uses without asking.
  std::string text;       // Of a constant string.
};

struct Unit {
  std::string code;  // LLVM IR text. Its variables are only declared.
  std::vector<fir::Shape> shapes;
  std::map<std::string, UnitVariable> variables;
  std::vector<UnitLoop> loops;
};

std::string write_unit(const Unit& unit);
// Those in an object file or an archive of them, in order.
std::vector<Unit> find_units(std::string_view file, std::string_view name);

}  // namespace wk::offload
