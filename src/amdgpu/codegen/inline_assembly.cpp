#include "amdgpu/codegen/inline_assembly.h"

#include <charconv>

#include "amdgpu/isa/parser.h"
#include "support/error.h"

namespace wk::amdgpu {
namespace {

std::string name_of(Operand x, std::string_view modifier) {
  if (is_literal(x)) {
    const auto number = static_cast<int32_t>(modifier == ":n" ? -x.value : x.value);
    return number >= -16 && number <= 64 ? fmt::format("{}", number)
                                         : fmt::format("{:#x}", static_cast<uint32_t>(number));
  }
  if (is_sgpr(x) && x.value >= isa::kVcc) {
    return x.value == isa::kM0    ? "m0"
           : x.dwords == 2        ? "vcc"
           : x.value == isa::kVcc ? "vcc_lo"
                                  : "vcc_hi";
  }
  const char bank = is_vgpr(x) ? 'v' : 's';
  return x.dwords == 1 ? fmt::format("{}{}", bank, x.value)
                       : fmt::format("{}[{}:{}]", bank, x.value, x.value + x.dwords - 1);
}

}  // namespace

void expand_inline_assembly(const InlineAssembly& assembly, const Target& target,
                            std::vector<Instruction>& out) {
  const Location location{assembly.location};
  std::string text;
  std::string_view rest = assembly.text;
  for (size_t dollar = 0; (dollar = rest.find('$')) != std::string_view::npos;) {
    text += rest.substr(0, dollar);
    rest.remove_prefix(dollar + 1);
    if (rest.starts_with('$')) {
      text += '$';
      rest.remove_prefix(1);
      continue;
    }
    // $0, ${0} or ${0:modifier}
    const bool is_braced = rest.starts_with('{');
    size_t number = 0;
    const auto [end, error] =
        std::from_chars(rest.data() + (is_braced ? 1 : 0), rest.data() + rest.size(), number);
    rest.remove_prefix(end - rest.data());
    const size_t close = is_braced ? rest.find('}') : 0;
    if (error != std::errc() || number >= assembly.arguments.size() ||
        close == std::string_view::npos) {
      fail(location,
           "a '$' in this inline assembly names no operand; write '$$' for the sign itself");
    }
    text += name_of(assembly.arguments[number].operand, rest.substr(0, close));
    rest.remove_prefix(is_braced ? close + 1 : 0);
  }
  text += rest;
  const std::vector<Instruction> parsed = isa::parse_assembly(text, target, location);
  out.insert(out.end(), parsed.begin(), parsed.end());
}

}  // namespace wk::amdgpu
