#include "fortran/data_object.h"

#include <elf.h>

#include <array>

#include "support/bits.h"

namespace wk::fortran {

std::string data_object(std::string_view symbol, std::string_view bytes) {
  enum Section : uint8_t { kNone, kData, kStack, kSymbols, kNames, kSections };
  constexpr size_t kAlignment = 8;
  std::string names(1, '\0');
  const auto name = [&](std::string_view text) {
    const auto start = static_cast<Elf64_Word>(names.size());
    names.append(text).push_back('\0');
    return start;
  };
  std::string file(sizeof(Elf64_Ehdr), '\0');
  const auto append = [&](const void* data, size_t size) {
    file.resize(align_up(file.size(), kAlignment));
    file.append(static_cast<const char*>(data), size);
    return file.size() - size;
  };

  std::array<Elf64_Sym, 2> symbols{};
  symbols[1] = {name(symbol), ELF64_ST_INFO(STB_GLOBAL, STT_OBJECT), STV_HIDDEN, kData, 0,
                bytes.size()};
  std::array<Elf64_Shdr, kSections> sections{};
  const auto add = [&](Section index, Elf64_Word title, Elf64_Word type, const void* data,
                       size_t size) {
    sections[index] = {.sh_name = title,
                       .sh_type = type,
                       .sh_offset = append(data, size),
                       .sh_size = size,
                       .sh_addralign = kAlignment};
  };
  add(kData, name(".rodata"), SHT_PROGBITS, bytes.data(), bytes.size());
  sections[kData].sh_flags = SHF_ALLOC;
  // Without this, linkers make the stack executable.
  add(kStack, name(".note.GNU-stack"), SHT_PROGBITS, "", 0);
  add(kSymbols, name(".symtab"), SHT_SYMTAB, symbols.data(), sizeof symbols);
  sections[kSymbols].sh_link = kNames;
  sections[kSymbols].sh_info = 1;  // The first global symbol.
  sections[kSymbols].sh_entsize = sizeof(Elf64_Sym);
  const Elf64_Word title = name(".strtab");
  add(kNames, title, SHT_STRTAB, names.data(), names.size());

  const Elf64_Ehdr header{
      .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
      .e_type = ET_REL,
      .e_machine = EM_X86_64,
      .e_version = EV_CURRENT,
      .e_shoff = append(sections.data(), sizeof sections),
      .e_ehsize = sizeof(Elf64_Ehdr),
      .e_shentsize = sizeof(Elf64_Shdr),
      .e_shnum = kSections,
      .e_shstrndx = kNames};
  return file.replace(0, sizeof header, reinterpret_cast<const char*>(&header), sizeof header);
}

}  // namespace wk::fortran
