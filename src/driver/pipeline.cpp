#include "driver/pipeline.h"

#include "ir/verify.h"
#include "llvm/reader.h"

namespace wk::driver {
namespace {

// Says what a file is, where a syntax error at its first byte would not.
void refuse_other_formats(const Source& source) {
  struct Format {
    std::string_view magic;
    std::string_view advice;
  };
  constexpr Format kFormats[] = {
      {"BC\xc0\xde", "is LLVM bitcode; turn it into text with llvm-dis"},
      {"\177ELF", "is an object file, not LLVM IR text"},
      {"\x03\x02\x23\x07", "is SPIR-V, not LLVM IR text"},
      {"\x1f\x8b", "is compressed; unpack it with gunzip"},
      {"\xff\xfe", "is in UTF-16 or UTF-32; save it as UTF-8"},
      {"\xfe\xff", "is in UTF-16; save it as UTF-8"},
  };
  for (const Format& format : kFormats) {
    if (source.text().starts_with(format.magic)) fail({}, "'{}' {}", source.name(), format.advice);
  }
}

}  // namespace

ir::Module read_module(const Source& source) {
  refuse_other_formats(source);
  ir::Module module = llvm::read_text(source);
  ir::verify(module);
  return module;
}

}  // namespace wk::driver
