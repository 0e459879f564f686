// Writes a program as an object for a linker.
#include "amdgpu/object/elf_file.h"

namespace wk::amdgpu {

std::string write_relocatable(const Program& program) {
  Image image(program, Image::Comdats::grouped);
  ElfFile file(0);
  std::vector<uint32_t> needs_symbols;  // The sections whose link is the symbol table.
  const auto add_with_relocations = [&](size_t section, uint64_t flags) {
    const uint32_t index = file.add(section, image, flags);
    const Image::Contents& contents = image.sections[section];
    if (contents.relocations.empty()) return;
    needs_symbols.push_back(file.add(".rela" + contents.name,
                                     {.sh_type = SHT_RELA,
                                      .sh_flags = SHF_INFO_LINK | flags,
                                      .sh_info = index,
                                      .sh_addralign = 8,
                                      .sh_entsize = sizeof(Elf64_Rela)},
                                     bytes_of_all(contents.relocations)));
  };

  for (const Section section : kSections) {
    if (image[section].has_symbols || section == Section::text)
      add_with_relocations(static_cast<size_t>(section), 0);
  }
  // A group is a flag word and the indices of its members, which follow it.
  std::vector<std::vector<uint32_t>> lists;
  lists.reserve(image.groups.size());
  for (const Image::Group& group : image.groups) {
    std::vector<uint32_t>& list = lists.emplace_back(1, GRP_COMDAT);
    for (const uint16_t section : group.sections) {
      for (int i = image.sections[section].relocations.empty() ? 1 : 2; i > 0; --i)
        list.push_back(file.section_count() + list.size());
    }
    needs_symbols.push_back(file.add(
        ".group",
        {.sh_type = SHT_GROUP, .sh_info = group.signature, .sh_addralign = 4, .sh_entsize = 4},
        bytes_of_all(list)));
    for (const uint16_t section : group.sections) add_with_relocations(section, SHF_GROUP);
  }
  file.add_note(image);
  const uint32_t symbols = file.add_symbols(image);
  for (const uint32_t section : needs_symbols) file.header(section).sh_link = symbols;
  return file.finish(ET_REL, program, {});
}

}  // namespace wk::amdgpu
