// Writes a program as an object for a linker.
#include "amdgpu/object/elf_file.h"

namespace wk::amdgpu {

std::string write_relocatable(const Program& program) {
  Image image(program);
  ElfFile file(0);
  for (const Section section : kSections) {
    if (image[section].has_symbols || section == Section::text) file.add(section, image);
  }
  file.add_note(image);
  const uint32_t symbols = file.add_symbols(image);
  for (const Section section : kSections) {
    const std::vector<Elf64_Rela>& relocations = image[section].relocations;
    if (relocations.empty()) continue;
    file.add(std::string(".rela").append(section_name(section)),
             {.sh_type = SHT_RELA,
              .sh_flags = SHF_INFO_LINK,
              .sh_link = symbols,
              .sh_info = file.index_of(section),
              .sh_addralign = 8,
              .sh_entsize = sizeof(Elf64_Rela)},
             bytes_of_all(relocations));
  }
  return file.finish(ET_REL, program, {});
}

}  // namespace wk::amdgpu
