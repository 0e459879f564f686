// Loads a linked HSA code object, v4 to v6, from any compiler.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "amdgpu/object/program.h"
#include "target/target.h"

namespace wk::amdgpu {

// Addresses are relative to where the code object is loaded.
struct LoadedKernel {
  std::string name;
  Target target;  // With this kernel's wave size.
  Kernel kernel;
  uint64_t entry = 0;

  // What a descriptor holds beyond KernelDescriptor.
  unsigned sgprs_with_tail = 0;  // Zero from gfx10, where every wave has them all.
  unsigned user_sgprs = 0;
  unsigned preloaded_kernarg_dwords = 0;
  unsigned first_preloaded_kernarg_dword = 0;
  unsigned rounding = 0;       // As in the MODE register.
  bool splits_groups = false;  // The waves of a group may run on different compute units.
};

struct CodeObject {
  struct Segment {
    uint64_t address = 0;
    uint64_t size = 0;
    bool is_writable = false;
    bool is_executable = false;
  };

  struct Function {
    std::string name;
    uint64_t address = 0;
  };

  // The loader adds its base to `value` and stores `size` bytes of the sum, shifted right.
  struct Relocation {
    uint64_t address = 0;
    uint64_t value = 0;
    uint8_t size = 8;
    uint8_t shift = 0;
  };

  std::vector<uint8_t> relocated_image(uint64_t base) const;

  std::vector<uint8_t> image;
  std::vector<Segment> segments;
  std::vector<Relocation> relocations;
  std::vector<Function> functions;
  std::vector<LoadedKernel> kernels;
};

bool is_elf(std::string_view file);

// Fails on a file that is damaged, not linked, or in need of a symbol from elsewhere.
CodeObject read_code_object(std::string_view file, uint64_t max_image_bytes = uint64_t{1} << 31);

}  // namespace wk::amdgpu
