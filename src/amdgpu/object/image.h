// A program's sections, symbols and relocations, before they have addresses.
#pragma once

#include <elf.h>

#include <array>
#include <string>
#include <vector>

#include "amdgpu/object/placement.h"

namespace wk::amdgpu {

// The R_AMDGPU_* numbers.
enum RelocationType : uint8_t {
  kAbs64 = 3,
  kRel64 = 5,
  kRel32Lo = 10,
  kRel32Hi = 11,
  kRelative64 = 13
};

struct Image {
  struct Contents {
    std::string bytes;  // Empty for .bss.
    uint64_t size = 0;
    uint64_t alignment = 1;
    bool has_symbols = false;
    // `r_offset` is within the section, and `r_info` indexes `symbols`.
    std::vector<Elf64_Rela> relocations;
  };

  explicit Image(const Program& program);

  Contents& operator[](Section section) { return sections[static_cast<size_t>(section)]; }

  std::array<Contents, kSections.size()> sections;
  // The null symbol, then the local ones, then the others. `st_shndx` is a Section and `st_value`
  // an offset in it.
  std::vector<Elf64_Sym> symbols;
  uint32_t first_global = 0;
  std::string names;
  std::string note;
};

}  // namespace wk::amdgpu
