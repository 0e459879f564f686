// A program's sections, symbols and relocations, before they have addresses.
#pragma once

#include <elf.h>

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
    Section kind = Section::none;
    std::string name;
    std::string bytes;  // Empty for .bss.
    uint64_t size = 0;
    uint64_t alignment = 1;
    bool has_symbols = false;
    // `r_offset` is within the section, and `r_info` indexes `symbols`.
    std::vector<Elf64_Rela> relocations;
  };

  // The sections that a linker keeps or drops together.
  struct Group {
    uint32_t signature;  // The symbol that names it.
    std::vector<uint16_t> sections;
  };

  enum class Comdats : uint8_t { merged, grouped };

  Image(const Program& program, Comdats comdats);

  Contents& operator[](Section section) { return sections[static_cast<size_t>(section)]; }

  // One for each Section, `none` included, and then those of the groups.
  std::vector<Contents> sections;
  std::vector<Group> groups;
  // The null symbol, then the local ones, then the others. `st_shndx` indexes `sections`, and
  // `st_value` is an offset there.
  std::vector<Elf64_Sym> symbols;
  uint32_t first_global = 0;
  std::string names;
  std::string note;
};

}  // namespace wk::amdgpu
