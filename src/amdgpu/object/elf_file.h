// Writes the container: an ELF header, program headers, sections and their table.
#pragma once

#include <elf.h>

#include <bit>
#include <iterator>
#include <string>
#include <string_view>
#include <vector>

#include "amdgpu/object/image.h"

namespace wk::amdgpu {

static_assert(std::endian::native == std::endian::little, "records are copied as they are");

template <class T>
std::string_view bytes_of(const T& record) {
  return {reinterpret_cast<const char*>(&record), sizeof record};
}

template <class Range>
std::string_view bytes_of_all(const Range& records) {
  return {reinterpret_cast<const char*>(std::data(records)),
          std::size(records) * sizeof(*std::data(records))};
}

class ElfFile {
 public:
  // Reserves room for that many program headers.
  explicit ElfFile(unsigned segments);

  // Places a section after the others and returns its index. `bytes` is read by finish().
  uint32_t add(std::string_view name, Elf64_Shdr header, std::string_view bytes);
  // `section` indexes Image::sections.
  uint32_t add(size_t section, const Image& image, uint64_t extra_flags);
  uint32_t add(Section section, const Image& image) {
    return add(static_cast<size_t>(section), image, 0);
  }
  uint32_t add_note(const Image& image);
  uint32_t add_strings(std::string_view name, uint64_t flags, const Image& image);
  // Adds .symtab and then .strtab, once every section of the image is placed.
  uint32_t add_symbols(Image& image);

  // From here on sections have addresses, on pages of their own.
  void start_segment();

  Elf64_Shdr& header(uint32_t index) { return headers_[index]; }
  uint32_t index_of(Section section) const { return indices_[static_cast<size_t>(section)]; }
  uint32_t section_count() const { return headers_.size(); }
  // Turns each symbol's section and offset into an index and an address.
  void locate(std::vector<Elf64_Sym>& symbols);

  std::string finish(uint16_t type, const Program& program, std::span<const Elf64_Phdr> segments);

  static constexpr uint64_t kPageBytes = 4096;

 private:
  std::vector<Elf64_Shdr> headers_{Elf64_Shdr{}};
  std::vector<std::string_view> contents_{std::string_view()};
  std::vector<uint32_t> indices_;  // Of the image's sections.
  std::string names_{'\0'};
  uint64_t end_;
  uint64_t address_bias_ = 0;
  bool has_addresses_ = false;
};

}  // namespace wk::amdgpu
