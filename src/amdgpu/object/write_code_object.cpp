// Links a program into the shared object that an HSA loader takes.
//
//   read        headers .note .dynstr .dynsym .hash .rela.dyn .rodata
//   execute     .text
//   write       .dynamic .data .bss
//   not loaded  .symtab .strtab .shstrtab
#include <cstring>
#include <utility>

#include "amdgpu/object/elf_file.h"
#include "support/error.h"

namespace wk::amdgpu {
namespace {

constexpr unsigned kSegmentCount = 5;

// The System V ABI's function.
uint32_t elf_hash(std::string_view name) {
  uint32_t hash = 0;
  for (const char c : name) {
    hash = (hash << 4) + static_cast<uint8_t>(c);
    hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
  }
  return hash;
}

class Linker {
 public:
  explicit Linker(const Program& program)
      : program_(program), image_(program, Image::Comdats::merged) {}

  std::string link() {
    collect_exports();
    place_sections();
    file_.locate(exports_);
    file_.add_symbols(image_);
    for (const Section section : kSections) relocate(section);
    fill_dynamic();
    return file_.finish(ET_DYN, program_, segments());
  }

 private:
  std::string_view name_of(const Elf64_Sym& symbol) const { return &image_.names[symbol.st_name]; }
  uint64_t address_of(uint32_t section) { return file_.header(section).sh_addr; }

  void collect_exports() {
    exports_.push_back(image_.symbols[0]);
    for (const Elf64_Sym& symbol : std::span(image_.symbols).subspan(image_.first_global)) {
      const bool is_defined = symbol.st_shndx != static_cast<uint16_t>(Section::none);
      if (is_defined && symbol.st_other != STV_HIDDEN) exports_.push_back(symbol);
    }
    // Two counts, a bucket for each symbol, and the chains.
    const uint32_t count = exports_.size();
    hash_table_.assign(2 + size_t{2} * count, 0);
    hash_table_[0] = hash_table_[1] = count;
    for (uint32_t i = 1; i < count; ++i) {
      hash_table_[2 + count + i] =
          std::exchange(hash_table_[2 + elf_hash(name_of(exports_[i])) % count], i);
    }
  }

  void place_sections() {
    load_relocations_.resize(image_[Section::data].relocations.size());
    file_.start_segment();
    note_ = file_.add_note(image_);
    names_ = file_.add_strings(".dynstr", SHF_ALLOC, image_);
    symbols_ = file_.add(".dynsym",
                         {.sh_type = SHT_DYNSYM,
                          .sh_flags = SHF_ALLOC,
                          .sh_link = names_,
                          .sh_info = 1,
                          .sh_addralign = 8,
                          .sh_entsize = sizeof(Elf64_Sym)},
                         bytes_of_all(exports_));
    hash_ = file_.add(".hash",
                      {.sh_type = SHT_HASH,
                       .sh_flags = SHF_ALLOC,
                       .sh_link = symbols_,
                       .sh_addralign = 4,
                       .sh_entsize = 4},
                      bytes_of_all(hash_table_));
    if (!load_relocations_.empty()) {
      relocations_ = file_.add(".rela.dyn",
                               {.sh_type = SHT_RELA,
                                .sh_flags = SHF_ALLOC,
                                .sh_link = symbols_,
                                .sh_addralign = 8,
                                .sh_entsize = sizeof(Elf64_Rela)},
                               bytes_of_all(load_relocations_));
    }
    file_.add(Section::rodata, image_);
    file_.start_segment();
    file_.add(Section::text, image_);
    file_.start_segment();
    dynamic_ = file_.add(".dynamic",
                         {.sh_type = SHT_DYNAMIC,
                          .sh_flags = SHF_ALLOC | SHF_WRITE,
                          .sh_link = names_,
                          .sh_addralign = 8,
                          .sh_entsize = sizeof(Elf64_Dyn)},
                         bytes_of_all(dynamic_entries_));
    file_.add(Section::data, image_);
    file_.add(Section::bss, image_);
  }

  void relocate(Section section) {
    Image::Contents& contents = image_[section];
    for (size_t i = 0; i < contents.relocations.size(); ++i) {
      const Elf64_Rela& relocation = contents.relocations[i];
      const Elf64_Sym& symbol = image_.symbols[ELF64_R_SYM(relocation.r_info)];
      if (symbol.st_shndx == SHN_UNDEF) {
        fail({},
             "'{}' is used but not defined; add its library with --link, or write an object with "
             "--emit obj and link that",
             name_of(symbol));
      }
      const uint64_t place = address_of(file_.index_of(section)) + relocation.r_offset;
      const uint64_t target = symbol.st_value + relocation.r_addend;
      const uint64_t distance = target - place;
      const auto store = [&](auto value) {
        std::memcpy(&contents.bytes[relocation.r_offset], &value, sizeof value);
      };
      const uint32_t type = ELF64_R_TYPE(relocation.r_info);
      if ((type == kAbs64) != (section == Section::data))
        bug("data holds addresses, and code holds distances");
      switch (type) {
        case kRel32Lo: store(static_cast<uint32_t>(distance)); break;
        case kRel32Hi: store(static_cast<uint32_t>(distance >> 32)); break;
        case kRel64: store(distance); break;
        default: load_relocations_[i] = {place, kRelative64, static_cast<int64_t>(target)};
      }
    }
  }

  // The unused entries stay DT_NULL.
  void fill_dynamic() {
    auto* next = dynamic_entries_.data();
    const auto add = [&](int64_t tag, uint64_t value) { *next++ = {tag, {value}}; };
    add(DT_SYMTAB, address_of(symbols_));
    add(DT_SYMENT, sizeof(Elf64_Sym));
    add(DT_STRTAB, address_of(names_));
    add(DT_STRSZ, image_.names.size());
    add(DT_HASH, address_of(hash_));
    if (load_relocations_.empty()) return;
    add(DT_RELA, address_of(relocations_));
    add(DT_RELASZ, bytes_of_all(load_relocations_).size());
    add(DT_RELAENT, sizeof(Elf64_Rela));
  }

  // Spans the sections from `first` to `last`; section zero is at the start of the file.
  Elf64_Phdr segment(uint32_t type, uint32_t flags, uint32_t first, uint32_t last) {
    const Elf64_Shdr& start = file_.header(first);
    const Elf64_Shdr& end = file_.header(last);
    const Elf64_Shdr& stored_end = file_.header(end.sh_type == SHT_NOBITS ? last - 1 : last);
    return {type,
            flags,
            start.sh_offset,
            start.sh_addr,
            start.sh_addr,
            stored_end.sh_addr + stored_end.sh_size - start.sh_addr,
            end.sh_addr + end.sh_size - start.sh_addr,
            type == PT_LOAD ? ElfFile::kPageBytes : start.sh_addralign};
  }

  std::array<Elf64_Phdr, kSegmentCount> segments() {
    const uint32_t text = file_.index_of(Section::text);
    return {segment(PT_LOAD, PF_R, 0, file_.index_of(Section::rodata)),
            segment(PT_LOAD, PF_R | PF_X, text, text),
            segment(PT_LOAD, PF_R | PF_W, dynamic_, file_.index_of(Section::bss)),
            segment(PT_DYNAMIC, PF_R | PF_W, dynamic_, dynamic_),
            segment(PT_NOTE, PF_R, note_, note_)};
  }

  const Program& program_;
  Image image_;
  ElfFile file_{kSegmentCount};
  // These have their sizes before the sections are placed, and their addresses after.
  std::vector<Elf64_Sym> exports_;
  std::vector<uint32_t> hash_table_;
  std::vector<Elf64_Rela> load_relocations_;
  std::array<Elf64_Dyn, 9> dynamic_entries_{};
  // Indices of sections.
  uint32_t note_ = 0;
  uint32_t names_ = 0;
  uint32_t symbols_ = 0;
  uint32_t hash_ = 0;
  uint32_t relocations_ = 0;
  uint32_t dynamic_ = 0;
};

}  // namespace

std::string write_code_object(const Program& program) { return Linker(program).link(); }

}  // namespace wk::amdgpu
