#include "driver/spirv_input.h"

#include <cstring>

#include "driver/pipeline.h"
#include "driver/run_argument.h"
#include "ir/verify.h"
#include "spirv/format/launch_abi.h"
#include "spirv/format/verify.h"
#include "spirv/import/import.h"
#include "spirv/text/text.h"
#include "support/diagnostic.h"
#include "support/files.h"

namespace wk::driver {
namespace {

using spirv::Instruction;

// FIR has the same suffix, and its files never name this dialect.
bool is_dialect(const Source& source, std::string_view format) {
  if (format.empty() ? !has_extension(source.name(), ".mlir") : format != "mlir") return false;
  return source.text().find("spirv.") != std::string_view::npos;
}

// As the words of a literal hold it: a narrow signed integer has its sign extended.
uint64_t parse_constant(const Instruction& type, const std::string& text) {
  if (type.opcode == spv::OpTypeBool) {
    if (text != "true" && text != "false" && text != "0" && text != "1") {
      misuse("--spec: '{}' is neither true nor false", text);
    }
    return text == "true" || text == "1" ? 1 : 0;
  }
  const char kind = type.opcode == spv::OpTypeFloat         ? 'f'
                    : type[1] != 0 || text.starts_with('-') ? 'i'
                                                            : 'u';
  RunArgument value(fmt::format("{}{}:{}", kind, type[0], text));
  uint64_t bits = 0;
  std::memcpy(&bits, value.bind({device::ArgumentKind::value, type[0] / 8}, 0).bytes.data(),
              type[0] / 8);
  return type[1] != 0 ? sign_extend(bits, type[0]) : bits;
}

void specialize(spirv::Binary& binary, const std::string& setting) {
  const size_t equals = setting.find('=');
  if (equals == std::string::npos) misuse("--spec takes ID=VALUE, not '{}'", setting);
  bool found = false;
  for (const Instruction& constant : binary.instructions()) {
    if (constant.opcode < spv::OpSpecConstantTrue || constant.opcode > spv::OpSpecConstant)
      continue;
    const auto id = binary.decoration(constant.result, spv::DecorationSpecId);
    if (!id || std::to_string(*id) != setting.substr(0, equals)) continue;
    binary.set_constant(constant.result,
                        parse_constant(binary[constant.type], setting.substr(equals + 1)));
    found = true;
  }
  if (!found) misuse("the module has no specialization constant {}", setting.substr(0, equals));
}

}  // namespace

bool is_spirv(const Source& source, std::string_view format) {
  return is_spirv_binary(source.text()) || is_dialect(source, format) ||
         (format.empty() ? has_extension(source.name(), ".spv") : format == "spv");
}

spirv::Binary read_spirv(const Source& source, const CompileOptions& options) {
  const bool is_binary = is_spirv_binary(source.text());
  if (!is_binary && !is_dialect(source, options.format)) {
    fail({}, "word 0 of '{}' is not SPIR-V's magic number", source.name());
  }
  spirv::Binary binary = is_binary ? spirv::Binary(source.text()) : spirv::parse_text(source);
  spirv::verify(binary);
  for (const std::string& setting : options.specializations) specialize(binary, setting);
  return binary;
}

ir::Module import_spirv(const spirv::Binary& binary, const CompileOptions& options) {
  if (spirv::read_record(binary)) {
    fail({}, "this module was compiled for Vulkan; use --device vulkan, or start from its source");
  }
  const Target target = choose_target({}, options);
  // From gfx10 on, the halves of a wave of 64 cannot read each other.
  const bool is_split = target.generation() >= Generation::gfx10 && target.wave_size() == 64;
  ir::Module module = spirv::import_module(
      binary, {target.wave_size(), target.generation() >= Generation::gfx8 && !is_split});
  ir::verify(module);
  return module;
}

}  // namespace wk::driver
