// The link step: compiles the kernels of a program's units, and gives each loop its verdict.
#pragma once

#include <functional>

#include "offload/unit.h"

namespace wk::offload {

struct Verdict {
  enum class Kind : uint8_t {
    offloaded,
    nested,   // The reason is where the loop around it is.
    threads,  // It runs on host threads, even where there is a GPU.
    serial,
    pending,  // It calls a procedure that was not among the units.
  };

  UnitLoop* loop;
  Kind kind;
  std::string reason;
};

struct LinkOptions {
  std::vector<std::string> targets;
  // Gives a code object or SPIR-V. Several threads call it at once.
  std::function<std::string(ir::Module&, const std::string& target)> compile;
  unsigned threads = 1;
  bool needs_only_verdicts = false;
};

struct LinkedKernels {
  launch::Program program;  // It has no kernels unless some DO CONCURRENT is offloaded.
  std::vector<Verdict> verdicts;
};

LinkedKernels link_kernels(std::span<Unit> units, const LinkOptions& options);

}  // namespace wk::offload
