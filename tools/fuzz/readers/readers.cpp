// libFuzzer's entry for each reader; WAVEKILN_READER says which. An input may be refused, but only
// as wrong input, and what is accepted must also print.
#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "amdgpu/isa/parser.h"
#include "amdgpu/object/reader.h"
#include "driver/npy.h"
#include "driver/pipeline.h"
#include "fir/fir.h"
#include "ir/verify.h"
#include "llvm/bitcode/reader.h"
#include "llvm/reader.h"
#include "llvm/writer.h"
#include "spirv/format/launch_abi.h"
#include "spirv/format/verify.h"
#include "spirv/import/import.h"
#include "spirv/text/text.h"
#include "support/diagnostic.h"

namespace wk {
namespace {

void verify_and_print(const ir::Module& module) {
  ir::verify(module);
  llvm::write_text(module);
}

void read_llvm_text(const Source& source) { verify_and_print(llvm::read_text(source)); }

// As a library, then whole.
void read_bitcode(const Source& source) {
  if (!is_llvm_bitcode(source.text())) return;
  ir::Module caller = llvm::read_text(Source("caller", "declare void @k(ptr addrspace(1))"));
  const std::unique_ptr<ir::Library> library = llvm::bitcode::open_library(source);
  try {
    ir::link(caller, std::array{library.get()});
  } catch (const Error& error) {
    if (error.kind == Error::Kind::internal) throw;
  }
  verify_and_print(llvm::bitcode::read(source));
}

void read_fir(const Source& source) {
  const fir::Program program = fir::read(source);
  fir::print(program);
  llvm::write_text(fir::lower(program));
}

void use_spirv(const spirv::Binary& binary) {
  spirv::verify(binary);
  if (spirv::read_record(binary)) return;
  try {
    spirv::print_text(binary);
  } catch (const Error& error) {
    if (error.kind == Error::Kind::internal) throw;
  }
  ir::verify(spirv::import_module(binary, {32, true}));
}

void read_spirv(const Source& source) {
  if (is_spirv_binary(source.text())) use_spirv(spirv::Binary(source.text()));
}

void read_spirv_text(const Source& source) { use_spirv(spirv::parse_text(source)); }

// The first byte chooses the processor.
void read_assembly(const Source& source) {
  const std::string_view text = source.text();
  if (text.empty()) return;
  const Processor& processor = processors()[static_cast<uint8_t>(text[0]) % processors().size()];
  isa::parse_assembly(text.substr(1), Target::parse(processor.name), {});
}

// Zeroing the gigabytes that a header may rightly ask for would be all that the fuzzer did.
void read_code_object(const Source& source) {
  constexpr uint64_t kMaxImageBytes = 1 << 20;
  if (amdgpu::is_elf(source.text()))
    amdgpu::read_code_object(source.text(), kMaxImageBytes).relocated_image(1 << 16);
}

void read_npy(const Source& source) { driver::npy_header_size(source.text(), source.name()); }

// What the verifier lets through must not break a later stage either. The length picks the options.
void compile(const Source& source) {
  constexpr const char* kTargets[] = {"gfx600", "gfx803", "gfx942", "gfx1030", "gfx1201", "vulkan"};
  const size_t choice = source.text().size();
  const std::string target = kTargets[choice / 2 % std::size(kTargets)];
  driver::compile(source, {.target = target,
                           .output = target == driver::kVulkanTarget ? driver::OutputKind::spirv
                                                                     : driver::OutputKind::hsaco,
                           .optimization = choice % 2 == 0 ? 0U : 2U,
                           .verify = true});
}

struct Reader {
  std::string_view name;
  void (*read)(const Source&);
};

constexpr Reader kReaders[] = {
    {"llvm-text", read_llvm_text},     {"bitcode", read_bitcode}, {"fir", read_fir},
    {"spirv-text", read_spirv_text},   {"spirv", read_spirv},     {"assembly", read_assembly},
    {"code-object", read_code_object}, {"npy", read_npy},         {"compiler", compile},
};

const Reader& chosen_reader() {
  const char* name = std::getenv("WAVEKILN_READER");
  const Reader* reader = std::ranges::find(kReaders, name != nullptr ? name : "", &Reader::name);
  if (reader == std::end(kReaders)) misuse("WAVEKILN_READER must name a reader");
  return *reader;
}

}  // namespace
}  // namespace wk

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace wk;
  static const Reader& reader = chosen_reader();
  const Source source("input", {data, size});
  try {
    reader.read(source);
  } catch (const Error& error) {
    const std::string message = render(error, &source);
    if (error.kind == Error::Kind::internal) {
      std::fputs(message.c_str(), stderr);
      std::abort();
    }
    if (reader.read == read_llvm_text || reader.read == read_bitcode)
      llvm::origin_of(source, error.location);
  }
  return 0;
}
