#include "amdgpu/object/elf_file.h"

namespace wk::amdgpu {
namespace {

constexpr uint8_t kOsAbiHsa = 64;

uint64_t flags_of(Section section) {
  if (section == Section::rodata) return SHF_ALLOC;
  return SHF_ALLOC | (section == Section::text ? SHF_EXECINSTR : SHF_WRITE);
}

}  // namespace

ElfFile::ElfFile(unsigned segments) : end_(sizeof(Elf64_Ehdr) + segments * sizeof(Elf64_Phdr)) {}

// A segment's addresses are its file offsets plus a whole number of pages.
void ElfFile::start_segment() {
  if (has_addresses_) address_bias_ += kPageBytes;
  has_addresses_ = true;
}

uint32_t ElfFile::add(std::string_view name, Elf64_Shdr header, std::string_view bytes) {
  header.sh_name = names_.size();
  (names_ += name) += '\0';
  header.sh_addralign = std::max<uint64_t>(header.sh_addralign, 1);
  header.sh_offset = align_up(end_ + address_bias_, header.sh_addralign) - address_bias_;
  if (has_addresses_ && (header.sh_flags & SHF_ALLOC) != 0) {
    header.sh_addr = header.sh_offset + address_bias_;
  } else {
    header.sh_offset = align_up(end_, header.sh_addralign);
  }
  if (header.sh_type != SHT_NOBITS) {
    header.sh_size = bytes.size();
    end_ = header.sh_offset + header.sh_size;
  }
  headers_.push_back(header);
  contents_.push_back(bytes);
  return headers_.size() - 1;
}

uint32_t ElfFile::add(size_t section, const Image& image, uint64_t extra_flags) {
  const Image::Contents& contents = image.sections[section];
  const uint32_t type = contents.kind == Section::bss ? SHT_NOBITS : SHT_PROGBITS;
  indices_.resize(image.sections.size());
  return indices_[section] = add(contents.name,
                                 {.sh_type = type,
                                  .sh_flags = flags_of(contents.kind) | extra_flags,
                                  .sh_size = contents.size,
                                  .sh_addralign = contents.alignment},
                                 contents.bytes);
}

uint32_t ElfFile::add_note(const Image& image) {
  return add(".note", {.sh_type = SHT_NOTE, .sh_flags = SHF_ALLOC, .sh_addralign = 4}, image.note);
}

uint32_t ElfFile::add_strings(std::string_view name, uint64_t flags, const Image& image) {
  return add(name, {.sh_type = SHT_STRTAB, .sh_flags = flags}, image.names);
}

uint32_t ElfFile::add_symbols(Image& image) {
  locate(image.symbols);
  const uint32_t index = add(".symtab",
                             {.sh_type = SHT_SYMTAB,
                              .sh_link = section_count() + 1,
                              .sh_info = image.first_global,
                              .sh_addralign = 8,
                              .sh_entsize = sizeof(Elf64_Sym)},
                             bytes_of_all(image.symbols));
  add_strings(".strtab", 0, image);
  return index;
}

void ElfFile::locate(std::vector<Elf64_Sym>& symbols) {
  for (Elf64_Sym& symbol : symbols) {
    symbol.st_shndx = indices_[symbol.st_shndx];
    symbol.st_value += headers_[symbol.st_shndx].sh_addr;
  }
}

std::string ElfFile::finish(uint16_t type, const Program& program,
                            std::span<const Elf64_Phdr> segments) {
  const std::string names = names_ + ".shstrtab" + '\0';
  const auto names_index = static_cast<uint16_t>(add(".shstrtab", {.sh_type = SHT_STRTAB}, names));
  const auto abi_version = static_cast<uint8_t>(program.code_object_version - 2);
  const Elf64_Ehdr header{
      .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT,
                  kOsAbiHsa, abi_version},
      .e_type = type,
      .e_machine = EM_AMDGPU,
      .e_version = EV_CURRENT,
      .e_phoff = segments.empty() ? 0 : sizeof(Elf64_Ehdr),
      .e_shoff = align_up(end_, 8),
      .e_flags = program.target.elf_flags(),
      .e_ehsize = sizeof(Elf64_Ehdr),
      .e_phentsize = static_cast<uint16_t>(segments.empty() ? 0 : sizeof(Elf64_Phdr)),
      .e_phnum = static_cast<uint16_t>(segments.size()),
      .e_shentsize = sizeof(Elf64_Shdr),
      .e_shnum = static_cast<uint16_t>(headers_.size()),
      .e_shstrndx = names_index};

  std::string file;
  file.reserve(header.e_shoff + bytes_of_all(headers_).size());
  (file += bytes_of(header)) += bytes_of_all(segments);
  for (size_t i = 1; i < headers_.size(); ++i) {
    if (contents_[i].empty()) continue;
    file.resize(headers_[i].sh_offset);
    file += contents_[i];
  }
  file.resize(header.e_shoff);
  file += bytes_of_all(headers_);
  return file;
}

}  // namespace wk::amdgpu
