// Which section a symbol goes to, and how. Assembly and ELF follow the same rules.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "amdgpu/object/descriptor.h"
#include "amdgpu/object/program.h"

namespace wk::amdgpu {

enum class Section : uint8_t { rodata, text, data, bss, none };
inline constexpr std::array kSections{Section::rodata, Section::text, Section::data, Section::bss};

constexpr std::string_view section_name(Section section) {
  switch (section) {
    case Section::rodata: return ".rodata";
    case Section::text: return ".text";
    case Section::data: return ".data";
    default: return ".bss";
  }
}

// Of the section that a member of a comdat has to itself.
inline std::string own_section_name(Section section, const Symbol& symbol) {
  return std::string(section_name(section)) + '.' + symbol.name;
}

// The loader writes the addresses in a constant, so such a one must be writable.
inline Section section_of(const Symbol& symbol) {
  if (symbol.kind == Symbol::Kind::undefined) return Section::none;
  if (symbol.kind == Symbol::Kind::function) return Section::text;
  if (!symbol.relocations.empty()) return Section::data;
  if (symbol.kind == Symbol::Kind::constant) return Section::rodata;
  return std::ranges::all_of(symbol.bytes, [](uint8_t byte) { return byte == 0; }) ? Section::bss
                                                                                   : Section::data;
}

inline uint32_t alignment_of(const Symbol& symbol) {
  const uint32_t least = symbol.kernel                           ? kKernelAlignment
                         : symbol.kind == Symbol::Kind::function ? 4
                                                                 : 1;
  return std::max(symbol.alignment, least);
}

// Code reaches a definition by its distance, which only holds if no other can replace it.
inline Visibility visibility_of(const Symbol& symbol) {
  const bool is_replaceable = symbol.visibility == Visibility::default_visibility &&
                              symbol.binding != Binding::local &&
                              symbol.kind != Symbol::Kind::undefined;
  return is_replaceable ? Visibility::protected_visibility : symbol.visibility;
}

inline constexpr uint32_t kNopWord = 0xbf800000;

// What follows the last function, so that the instruction prefetcher stays in mapped memory.
struct CodePadding {
  uint32_t word = kNopWord;
  uint32_t alignment = 4;
  uint32_t bytes = 0;
};

inline CodePadding code_padding(const Target& target) {
  constexpr uint32_t kCodeEndWord = 0xbf9f0000;
  if (target.has(Feature::unified_vgpr_file)) return {kNopWord, 64, 16 * 64};
  if (target.generation() < Generation::gfx10) return {};
  const uint32_t cache_line = target.generation() >= Generation::gfx11 ? 128 : 64;
  return {kCodeEndWord, cache_line, 3 * cache_line};
}

}  // namespace wk::amdgpu
