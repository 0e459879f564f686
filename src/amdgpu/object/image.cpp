#include "amdgpu/object/image.h"

#include <map>

#include "amdgpu/object/elf_file.h"
#include "amdgpu/object/metadata.h"
#include "support/error.h"

namespace wk::amdgpu {
namespace {

constexpr uint32_t kMetadataNoteType = 32;

void pad_with(uint32_t word, uint64_t size, Image::Contents& contents) {
  while (contents.bytes.size() < size) contents.bytes += bytes_of(word);
  contents.size = size;
}

// Returns the offset of the new bytes.
uint64_t place(Image::Contents& contents, std::span<const uint8_t> bytes, uint64_t size,
               uint64_t alignment) {
  const Section section = contents.kind;
  const uint64_t offset = align_up(contents.size, alignment);
  if (section == Section::text) pad_with(kNopWord, offset, contents);
  contents.alignment = std::max(contents.alignment, alignment);
  contents.size = offset + size;
  contents.has_symbols = true;
  if (section != Section::bss) {
    contents.bytes.resize(offset);
    contents.bytes += bytes_of_all(bytes);
    contents.bytes.resize(contents.size);
  }
  return offset;
}

Elf64_Sym make_symbol(const Symbol& symbol, Section section, uint32_t name) {
  const unsigned binding = symbol.binding == Binding::local  ? STB_LOCAL
                           : symbol.binding == Binding::weak ? STB_WEAK
                                                             : STB_GLOBAL;
  const unsigned type = section == Section::none   ? STT_NOTYPE
                        : section == Section::text ? STT_FUNC
                                                   : STT_OBJECT;
  const Visibility visibility = visibility_of(symbol);
  const uint8_t other = visibility == Visibility::hidden                 ? STV_HIDDEN
                        : visibility == Visibility::protected_visibility ? STV_PROTECTED
                                                                         : STV_DEFAULT;
  return {name,  static_cast<uint8_t>(ELF64_ST_INFO(binding, type)),
          other, static_cast<uint16_t>(section),
          0,     0};
}

RelocationType type_of(Reference::Kind kind) {
  return kind == Reference::Kind::abs64      ? kAbs64
         : kind == Reference::Kind::rel32_lo ? kRel32Lo
                                             : kRel32Hi;
}

std::string make_note(const Program& program) {
  constexpr std::string_view kOwner{"AMDGPU\0\0", 8};
  const std::string metadata = encode_metadata(program);
  const Elf64_Nhdr header{sizeof("AMDGPU"), static_cast<uint32_t>(metadata.size()),
                          kMetadataNoteType};
  std::string note(bytes_of(header));
  (note += kOwner) += metadata;
  note.resize(align_up(note.size(), 4));
  return note;
}

constexpr uint32_t kNoSymbol = ~uint32_t{0};

// Each comdat's members, and the symbol that has its name.
struct Comdat {
  std::vector<uint32_t> members;
  uint32_t namesake = kNoSymbol;
};

std::map<std::string_view, Comdat> find_comdats(const Program& program) {
  std::map<std::string_view, Comdat> comdats;
  size_t member_count = 0;
  for (uint32_t i = 0; i < program.symbols.size(); ++i) {
    const Symbol& symbol = program.symbols[i];
    if (symbol.comdat.empty() || section_of(symbol) == Section::none) continue;
    comdats[symbol.comdat].members.push_back(i);
    ++member_count;
  }
  // A member may take three sections: its own, its relocations and its group.
  constexpr size_t kMaxMembers = SHN_LORESERVE / 3 - 8;
  if (member_count > kMaxMembers)
    fail({}, "an object can have at most {} symbols in comdats; split the module", kMaxMembers);
  for (uint32_t i = 0; i < program.symbols.size(); ++i) {
    if (const auto found = comdats.find(program.symbols[i].name); found != comdats.end())
      found->second.namesake = i;
  }
  return comdats;
}

}  // namespace

Image::Image(const Program& program, Comdats comdats) : names(1, '\0'), note(make_note(program)) {
  for (const Section section : kSections)
    sections.push_back({section, std::string(section_name(section))});
  sections.emplace_back();
  symbols.push_back({.st_shndx = static_cast<uint16_t>(Section::none)});

  std::vector<uint16_t> homes;
  homes.reserve(program.symbols.size());
  for (const Symbol& symbol : program.symbols)
    homes.push_back(static_cast<uint16_t>(section_of(symbol)));
  std::map<std::string_view, Comdat> found;
  if (comdats == Comdats::grouped) found = find_comdats(program);
  for (const auto& [name, comdat] : found) {
    Group& group = groups.emplace_back(Group{static_cast<uint32_t>(symbols.size())});
    for (const uint32_t member : comdat.members) {
      const auto kind = static_cast<Section>(homes[member]);
      group.sections.push_back(homes[member] = sections.size());
      sections.push_back({kind, own_section_name(kind, program.symbols[member])});
    }
    if (comdat.namesake != kNoSymbol) continue;
    symbols.push_back(
        {.st_name = static_cast<uint32_t>(names.size()), .st_shndx = group.sections[0]});
    (names += name) += '\0';
  }

  // A kernel's descriptor has the index after the kernel's own.
  std::vector<uint32_t> indices(program.symbols.size());
  uint32_t count = symbols.size();
  for (const bool local : {true, false}) {
    first_global = count;
    for (size_t i = 0; i < indices.size(); ++i) {
      if ((program.symbols[i].binding == Binding::local) != local) continue;
      indices[i] = count;
      count += program.symbols[i].kernel ? 2 : 1;
    }
  }
  symbols.resize(count);
  for (auto group = groups.begin(); const auto& [name, comdat] : found) {
    if (comdat.namesake != kNoSymbol) group->signature = indices[comdat.namesake];
    ++group;
  }

  const auto define = [&](uint32_t index, const Symbol& symbol, Section section,
                          std::string_view suffix) -> Elf64_Sym& {
    symbols[index] = make_symbol(symbol, section, names.size());
    ((names += symbol.name) += suffix) += '\0';
    return symbols[index];
  };
  for (size_t i = 0; i < indices.size(); ++i) {
    const Symbol& symbol = program.symbols[i];
    const Section section = section_of(symbol);
    Elf64_Sym& entry = define(indices[i], symbol, section, "");
    if (section == Section::none) continue;
    entry.st_size = symbol.size;
    entry.st_shndx = homes[i];
    entry.st_value = place(sections[homes[i]], symbol.bytes, symbol.size, alignment_of(symbol));
    for (const auto& [offset, target] : symbol.relocations) {
      sections[homes[i]].relocations.push_back(
          {entry.st_value + offset, ELF64_R_INFO(indices[target.symbol], type_of(target.kind)),
           target.addend});
    }
    if (!symbol.kernel) continue;
    const auto bytes = encode_descriptor(symbol.kernel->descriptor, symbol.size, program.target);
    Elf64_Sym& descriptor = define(indices[i] + 1, symbol, Section::rodata, kDescriptorSuffix);
    descriptor.st_size = kDescriptorBytes;
    descriptor.st_value =
        place((*this)[Section::rodata], bytes, kDescriptorBytes, kDescriptorBytes);
    (*this)[Section::rodata].relocations.push_back({descriptor.st_value + kEntryOffsetField,
                                                    ELF64_R_INFO(indices[i], kRel64),
                                                    kEntryOffsetField});
  }

  const CodePadding padding = code_padding(program.target);
  Contents& text = (*this)[Section::text];
  text.alignment = std::max<uint64_t>(text.alignment, padding.alignment);
  pad_with(padding.word, align_up(text.size, padding.alignment) + padding.bytes, text);
}

}  // namespace wk::amdgpu
