#include "amdgpu/object/reader.h"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <optional>

#include "amdgpu/object/descriptor.h"
#include "amdgpu/object/metadata_reader.h"
#include "support/error.h"

namespace wk::amdgpu {
namespace {

constexpr uint8_t kOsAbiHsa = 64;
constexpr uint8_t kAbiVersionOfV4 = 2;
constexpr uint8_t kAbiVersionOfV6 = 4;
constexpr uint32_t kMetadataNote = 32;

enum RelocationType : uint8_t { kNone, kAbs32Lo, kAbs32Hi, kAbs64, kRelative64 = 13 };

[[noreturn]] void damaged(std::string_view part) {
  fail({}, "the code object is truncated or damaged: cannot read its {}", part);
}

// Bytes that are read only within bounds.
class Bytes {
 public:
  Bytes(std::string_view bytes, std::string_view name) : bytes_(bytes), name_(name) {}

  std::string_view view() const { return bytes_; }

  Bytes part(uint64_t offset, uint64_t size, std::string_view name) const {
    if (offset > bytes_.size() || size > bytes_.size() - offset) damaged(name);
    return {bytes_.substr(offset, size), name};
  }

  template <class T>
  T at(uint64_t offset) const {
    T value;
    part(offset, sizeof(T), name_).view().copy(reinterpret_cast<char*>(&value), sizeof(T));
    return value;
  }

  template <class T>
  std::vector<T> table() const {
    std::vector<T> rows(bytes_.size() / sizeof(T));
    for (size_t i = 0; i < rows.size(); ++i) rows[i] = at<T>(i * sizeof(T));
    return rows;
  }

  std::string_view string_at(uint64_t offset) const {
    const size_t end = bytes_.find('\0', offset);
    if (end == std::string_view::npos) damaged(name_);
    return bytes_.substr(offset, end - offset);
  }

 private:
  std::string_view bytes_;
  std::string_view name_;
};

unsigned field(uint32_t word, unsigned first, unsigned width = 1) {
  return word >> first & low_bits(width);
}

// Source: LLVM's AMDGPUUsage, "Kernel Descriptor".
void read_descriptor(const Bytes& bytes, LoadedKernel& loaded) {
  const Target& target = loaded.target;
  const auto resources3 = bytes.at<uint32_t>(44);
  const auto resources1 = bytes.at<uint32_t>(48);
  const auto resources2 = bytes.at<uint32_t>(52);
  const auto properties = bytes.at<uint16_t>(56);
  const auto kernarg_preload = bytes.at<uint16_t>(58);
  const bool is_rdna = target.generation() >= Generation::gfx10;
  if ((field(properties, 10) != 0) != (target.wave_size() == 32)) {
    fail({}, "the descriptor and the metadata of kernel '{}' disagree on its wave size",
         loaded.name);
  }

  KernelDescriptor& descriptor = loaded.kernel.descriptor;
  descriptor.lds_bytes = bytes.at<uint32_t>(0);
  descriptor.private_bytes = bytes.at<uint32_t>(4);

  const bool shares_vgprs_with_agprs = target.has(Feature::unified_vgpr_file);
  const unsigned granule = target.wave_size() == 32 || shares_vgprs_with_agprs ? 8 : 4;
  const unsigned vector_registers = (field(resources1, 0, 6) + 1) * granule;
  descriptor.vgprs = std::min(vector_registers, 256U);
  if (shares_vgprs_with_agprs) {
    descriptor.vgprs = std::min((field(resources3, 0, 6) + 1) * 4, vector_registers);
    descriptor.agprs = std::min(vector_registers - descriptor.vgprs, 256U);
    loaded.splits_groups = field(resources3, 16) != 0;
  } else if (target.has(Feature::agprs)) {
    descriptor.agprs = descriptor.vgprs;
  }
  descriptor.sgprs = target.processor().named_sgprs;
  if (is_rdna) {
    loaded.splits_groups = field(resources1, 29) != 0;
  } else {
    loaded.sgprs_with_tail = (field(resources1, 6, 4) + 1) * 8;
    descriptor.sgprs = std::min<unsigned>(descriptor.sgprs, loaded.sgprs_with_tail);
  }

  loaded.rounding = field(resources1, 12, 4);
  descriptor.denormals_f32 = field(resources1, 16, 2);
  descriptor.denormals_f16_f64 = field(resources1, 18, 2);
  const bool has_mode_bits = target.generation() < Generation::gfx12;
  descriptor.dx10_clamp = !has_mode_bits || field(resources1, 21) != 0;
  descriptor.ieee_mode = !has_mode_bits || field(resources1, 23) != 0;

  descriptor.uses_scratch = field(resources2, 0) != 0;
  descriptor.uses_dynamic_stack = field(properties, 11) != 0;
  descriptor.workitem_id_dimensions = std::min(field(resources2, 11, 2) + 1, 3U);
  descriptor.preloads = Preloads::from_bits(field(properties, 0, 7) |
                                            field(resources2, 7, 4)
                                                << static_cast<unsigned>(Preload::workgroup_id_x));
  descriptor.preloads.set(
      Preload::scratch_wave_offset,
      descriptor.uses_scratch && !target.has(Feature::architected_flat_scratch));
  loaded.user_sgprs = field(resources2, 1, 5);
  loaded.preloaded_kernarg_dwords = field(kernarg_preload, 0, 7);
  loaded.first_preloaded_kernarg_dword = field(kernarg_preload, 7, 9);
}

class Reader {
 public:
  Reader(std::string_view file, uint64_t max_image_bytes)
      : file_(file, "ELF header"),
        header_(file_.at<Elf64_Ehdr>(0)),
        max_image_bytes_(max_image_bytes) {}

  CodeObject read() && {
    check_header();
    const auto segments =
        file_.part(header_.e_phoff, header_.e_phnum * sizeof(Elf64_Phdr), "program headers")
            .table<Elf64_Phdr>();
    sections_ = file_.part(header_.e_shoff, header_.e_shnum * sizeof(Elf64_Shdr), "section headers")
                    .table<Elf64_Shdr>();

    std::optional<std::string_view> metadata;
    for (const Elf64_Phdr& segment : segments) {
      if (segment.p_type == PT_LOAD) load(segment);
      if (segment.p_type == PT_NOTE && !metadata) metadata = find_metadata(segment);
    }
    if (!metadata) fail({}, "the code object has no metadata note");
    for (const Elf64_Shdr& section : sections_) {
      if (section.sh_type == SHT_SYMTAB || section.sh_type == SHT_DYNSYM) read_symbols(section);
      if (section.sh_type == SHT_RELA && (section.sh_flags & SHF_ALLOC) != 0) {
        read_relocations(section);
      }
    }
    for (KernelMetadata& kernel : read_metadata(*metadata)) add_kernel(std::move(kernel));
    return std::move(object_);
  }

 private:
  void check_header() const {
    const unsigned char* ident = header_.e_ident;
    if (!is_elf(file_.view()) || ident[EI_CLASS] != ELFCLASS64 || ident[EI_DATA] != ELFDATA2LSB ||
        header_.e_machine != EM_AMDGPU || ident[EI_OSABI] != kOsAbiHsa) {
      fail({}, "this is not an AMDGPU code object for HSA");
    }
    if (header_.e_type != ET_DYN) {
      fail({}, "the object is not linked; compile with '--emit hsaco', or use 'ld.lld -shared'");
    }
    if (ident[EI_ABIVERSION] < kAbiVersionOfV4 || ident[EI_ABIVERSION] > kAbiVersionOfV6) {
      fail({}, "code object v{} is not supported, only v4 to v6", ident[EI_ABIVERSION] + 2);
    }
  }

  void load(const Elf64_Phdr& segment) {
    const std::string_view bytes =
        file_.part(segment.p_offset, segment.p_filesz, "segments").view();
    if (segment.p_filesz > segment.p_memsz) damaged("segments");
    if (segment.p_vaddr > max_image_bytes_ ||
        segment.p_memsz > max_image_bytes_ - segment.p_vaddr) {
      fail({}, "the code object takes more than {} MiB of memory", max_image_bytes_ >> 20);
    }
    std::vector<uint8_t>& image = object_.image;
    image.resize(std::max(image.size(), segment.p_vaddr + segment.p_memsz));
    std::ranges::copy(bytes, image.data() + segment.p_vaddr);
    object_.segments.push_back({segment.p_vaddr, segment.p_memsz, (segment.p_flags & PF_W) != 0,
                                (segment.p_flags & PF_X) != 0});
  }

  std::optional<std::string_view> find_metadata(const Elf64_Phdr& segment) const {
    const Bytes notes = file_.part(segment.p_offset, segment.p_filesz, "notes");
    for (uint64_t offset = 0; offset < segment.p_filesz;) {
      const auto note = notes.at<Elf64_Nhdr>(offset);
      const uint64_t name = offset + sizeof(note);
      const uint64_t content = name + align_up<uint64_t>(note.n_namesz, 4);
      if (note.n_type == kMetadataNote && notes.string_at(name) == "AMDGPU") {
        return notes.part(content, note.n_descsz, "metadata").view();
      }
      offset = content + align_up<uint64_t>(note.n_descsz, 4);
    }
    return std::nullopt;
  }

  Bytes content(const Elf64_Shdr& section, std::string_view name) const {
    return file_.part(section.sh_offset, section.sh_size, name);
  }

  const Elf64_Shdr& linked_section(const Elf64_Shdr& section) const {
    if (section.sh_link >= sections_.size()) damaged("section headers");
    return sections_[section.sh_link];
  }

  std::string_view name_of(const Elf64_Sym& symbol, const Elf64_Shdr& table) const {
    return content(linked_section(table), "symbol names").string_at(symbol.st_name);
  }

  Bytes image() const {
    return {{reinterpret_cast<const char*>(object_.image.data()), object_.image.size()}, "image"};
  }

  void read_symbols(const Elf64_Shdr& table) {
    for (const Elf64_Sym& symbol : content(table, "symbols").table<Elf64_Sym>()) {
      if (symbol.st_shndx == SHN_UNDEF) continue;
      const std::string_view name = name_of(symbol, table);
      if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC) {
        object_.functions.push_back({std::string(name), symbol.st_value});
      } else if (table.sh_type == SHT_DYNSYM) {
        exports_.emplace_back(name, symbol.st_value);
      }
    }
  }

  void read_relocations(const Elf64_Shdr& section) {
    for (const Elf64_Rela& entry : content(section, "relocations").table<Elf64_Rela>()) {
      const uint32_t type = ELF64_R_TYPE(entry.r_info);
      if (type == kNone) continue;
      if (type > kAbs64 && type != kRelative64) {
        fail({}, "the code object has a relocation of type {}, which a loader cannot apply", type);
      }
      CodeObject::Relocation relocation{.address = entry.r_offset,
                                        .value = static_cast<uint64_t>(entry.r_addend)};
      if (type == kAbs32Lo || type == kAbs32Hi) relocation.size = 4;
      if (type == kAbs32Hi) relocation.shift = 32;
      image().part(relocation.address, relocation.size, "relocations");

      if (type != kRelative64) {
        const Elf64_Shdr& table = linked_section(section);
        const auto symbol =
            content(table, "symbols").at<Elf64_Sym>(ELF64_R_SYM(entry.r_info) * sizeof(Elf64_Sym));
        if (symbol.st_shndx == SHN_UNDEF) {
          if (ELF64_ST_BIND(symbol.st_info) == STB_WEAK) continue;  // It stays null.
          fail({}, "the code object needs '{}', which it does not define", name_of(symbol, table));
        }
        relocation.value += symbol.st_value;
      }
      object_.relocations.push_back(relocation);
    }
  }

  void add_kernel(KernelMetadata metadata) {
    const auto symbol = std::ranges::find(exports_, metadata.descriptor_symbol, &Export::first);
    if (symbol == exports_.end()) {
      fail({}, "the code object does not export the descriptor '{}'", metadata.descriptor_symbol);
    }
    if (metadata.wave_size != 32 && metadata.wave_size != 64) damaged("wave size");
    LoadedKernel loaded{.name = std::move(metadata.name),
                        .target = Target::from_elf_flags(header_.e_flags, metadata.wave_size),
                        .kernel = std::move(metadata.kernel)};
    const Bytes descriptor = image().part(symbol->second, kDescriptorBytes, "kernel descriptors");
    read_descriptor(descriptor, loaded);
    loaded.kernel.descriptor.kernarg_bytes = metadata.kernarg_bytes;
    loaded.entry = symbol->second + descriptor.at<uint64_t>(kEntryOffsetField);
    if (symbol->second % 64 != 0 || loaded.entry % 256 != 0) {
      fail({}, "the descriptor or the entry point of kernel '{}' is misaligned", loaded.name);
    }
    image().part(loaded.entry, 4, "entry points");
    object_.kernels.push_back(std::move(loaded));
  }

  using Export = std::pair<std::string_view, uint64_t>;

  Bytes file_;
  Elf64_Ehdr header_;
  std::vector<Elf64_Shdr> sections_;
  std::vector<Export> exports_;
  uint64_t max_image_bytes_;
  CodeObject object_;
};

}  // namespace

std::vector<uint8_t> CodeObject::relocated_image(uint64_t base) const {
  std::vector<uint8_t> result = image;
  for (const Relocation& relocation : relocations) {
    const uint64_t value = (base + relocation.value) >> relocation.shift;
    std::memcpy(&result[relocation.address], &value, relocation.size);
  }
  return result;
}

bool is_elf(std::string_view file) { return file.starts_with(ELFMAG); }

CodeObject read_code_object(std::string_view file, uint64_t max_image_bytes) {
  return Reader(file, max_image_bytes).read();
}

}  // namespace wk::amdgpu
