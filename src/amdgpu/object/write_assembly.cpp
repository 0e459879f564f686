// Writes a program as text that llvm-mc assembles to the bytes of our relocatable object.
#include <fmt/format.h>

#include <bit>

#include "amdgpu/object/metadata.h"
#include "amdgpu/object/placement.h"
#include "amdgpu/object/text.h"

namespace wk::amdgpu {
namespace {

void switch_to(Section section, std::string& text) {
  append(text, "\n\t.section {}\n", section_name(section));
}
void switch_to_own(Section section, const Symbol& symbol, std::string& text) {
  const char* access = section == Section::text ? "x" : section == Section::rodata ? "" : "w";
  append(text, "\n\t.section {},\"a{}G\",@{},{},comdat\n",
         quoted(own_section_name(section, symbol)), access,
         section == Section::bss ? "nobits" : "progbits", quoted_if_needed(symbol.comdat));
}
void align_to(uint32_t alignment, std::string& text) {
  append(text, "\t.p2align {}\n", std::countr_zero(alignment));
}

void print_linkage(const Symbol& symbol, std::string_view name, std::string& text) {
  if (symbol.binding != Binding::local)
    append(text, "\t.{} {}\n", symbol.binding == Binding::weak ? "weak" : "globl", name);
  const Visibility visibility = visibility_of(symbol);
  if (visibility != Visibility::default_visibility) {
    append(text, "\t.{} {}\n", visibility == Visibility::hidden ? "hidden" : "protected", name);
  }
}

// Prints the symbol's bytes from `start` up to `end`.
void print_bytes(const Symbol& symbol, uint64_t start, uint64_t end, std::string& text) {
  constexpr uint64_t kBytesPerLine = 16;
  const uint64_t stored_end =
      section_of(symbol) == Section::bss ? 0 : std::min<uint64_t>(end, symbol.bytes.size());
  while (start < stored_end) {
    const uint64_t count = std::min(kBytesPerLine, stored_end - start);
    append(text, "\t.byte {}\n", fmt::join(std::span(symbol.bytes).subspan(start, count), ", "));
    start += count;
  }
  if (start < end) append(text, "\t.zero {}\n", end - start);
}

void print_data(const Symbol& symbol, const Program& program, std::string& text) {
  std::vector<Symbol::Relocation> relocations = symbol.relocations;
  std::ranges::sort(relocations, {}, &Symbol::Relocation::offset);
  uint64_t done = 0;
  for (const auto& [offset, target] : relocations) {
    print_bytes(symbol, done, offset, text);
    append(text, "\t.quad {}{:+}\n", quoted(program.symbols[target.symbol].name), target.addend);
    done = offset + sizeof(uint64_t);
  }
  print_bytes(symbol, done, symbol.size, text);
}

void print_symbol(const Symbol& symbol, const Program& program, std::string& text) {
  const std::string name = quoted_if_needed(symbol.name);
  const Section section = section_of(symbol);
  if (section == Section::none) return print_linkage(symbol, name, text);
  symbol.comdat.empty() ? switch_to(section, text) : switch_to_own(section, symbol, text);
  print_linkage(symbol, name, text);
  align_to(alignment_of(symbol), text);
  append(text, "\t.type {0},@{1}\n{0}:\n", name, section == Section::text ? "function" : "object");
  if (section == Section::text) {
    text += symbol.assembly;
  } else {
    print_data(symbol, program, text);
  }
  append(text, "\t.size {}, {}\n", name, symbol.size);
  if (!symbol.kernel) return;
  switch_to(Section::rodata, text);
  align_to(kDescriptorBytes, text);
  append(text, "\t.amdhsa_kernel {}\n", name);
  print_descriptor(symbol.kernel->descriptor, symbol.size, program.target, text);
  text += "\t.end_amdhsa_kernel\n";
}

}  // namespace

std::string write_assembly(const Program& program) {
  std::string text;
  append(text, "\t.amdgcn_target \"{}\"\n\t.amdhsa_code_object_version {}\n",
         target_name(program.target), program.code_object_version);
  // Sections lie in the order of their first mention, and descriptors precede any group.
  if (std::ranges::any_of(program.symbols, [](const Symbol& symbol) {
        return symbol.kernel && !symbol.comdat.empty();
      }))
    switch_to(Section::rodata, text);
  for (const Symbol& symbol : program.symbols) print_symbol(symbol, program, text);
  if (const CodePadding padding = code_padding(program.target); padding.bytes > 0) {
    switch_to(Section::text, text);
    append(text, "\t.p2alignl {0}, {1:#x}\n\t.fill {2}, 4, {1:#x}\n",
           std::countr_zero(padding.alignment), padding.word, padding.bytes / 4);
  }
  text += "\n\t.amdgpu_metadata\n---\n";
  print_metadata(program, text);
  text += "...\n\t.end_amdgpu_metadata\n";
  return text;
}

}  // namespace wk::amdgpu
