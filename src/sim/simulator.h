// Runs a kernel from its code object, and faults wherever a chip might compute something else.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>

#include "amdgpu/object/reader.h"
#include "sim/global_memory.h"
#include "support/error.h"

namespace wk::sim {

using Extent = std::array<uint32_t, 3>;

struct Counts {
  uint64_t groups = 0;
  uint64_t waves = 0;
  uint64_t wave_instructions = 0;
};

// The addresses are those of regions in global memory.
struct Dispatch {
  Extent grid{};  // In work-items.
  Extent block{};
  uint32_t lds_bytes = 0;
  uint32_t private_bytes = 0;
  uint64_t code_address = 0;
  uint64_t kernarg_address = 0;
  uint64_t packet_address = 0;
  uint64_t queue_address = 0;
  bool allows_races = false;
  // Called often, on the calling thread, with what is done so far.
  std::function<void(const Counts&)> on_progress;
};

// A fault or a deadlock, with the instruction that it happened at.
struct CodeFault : Error {
  CodeFault(std::string text, uint64_t address)
      : Error(Kind::fault, {}, std::move(text)), address(address) {}

  uint64_t address;  // Within the code object.
};

class StepCache;

// Keeps the kernel's decoded instructions from one launch to the next.
class Simulator {
 public:
  Simulator(const amdgpu::CodeObject& object, const amdgpu::LoadedKernel& kernel);
  Simulator(Simulator&&) noexcept;
  ~Simulator();

  Counts run(const Dispatch& dispatch, const GlobalMemory& memory);

 private:
  class Launch;

  StepCache& code_for(size_t thread);

  const amdgpu::CodeObject& object_;
  const amdgpu::LoadedKernel& kernel_;
  std::vector<std::unique_ptr<StepCache>> code_;  // One for each thread.
};

}  // namespace wk::sim
