// The constraints of inline assembly. Its text is parsed after register allocation.
#include <charconv>

#include "amdgpu/codegen/selector.h"
#include "legalize/folder.h"

namespace wk::amdgpu {
namespace {

constexpr unsigned kMaxOperandDwords = 32;

bool consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::optional<unsigned> consume_number(std::string_view& text) {
  unsigned number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc()) return std::nullopt;
  text.remove_prefix(end - text.data());
  return number;
}

// "{v3}", "{s[4:5]}", "{vcc}" and the like. Nothing for any other name.
Operand named_register(std::string_view text, const Target& target) {
  if (!consume(text, "{") || !text.ends_with("}")) return {};
  text.remove_suffix(1);
  if (text == "vcc") return Operand::sgpr(isa::kVcc, 2);
  if (text == "vcc_lo" || text == "vcc_hi")
    return Operand::sgpr(text == "vcc_lo" ? isa::kVcc : isa::kVccHi);
  if (text == "m0") return Operand::sgpr(isa::kM0);
  const bool is_vector = consume(text, "v");
  if (!is_vector && !consume(text, "s")) return {};
  const bool is_range = consume(text, "[");
  const std::optional<unsigned> first = consume_number(text);
  const std::optional<unsigned> last =
      is_range && consume(text, ":") ? consume_number(text) : first;
  const unsigned limit = is_vector ? 256 : target.processor().named_sgprs;
  if (!first || !last || *last < *first || *last >= limit || *last - *first >= kMaxOperandDwords ||
      text != (is_range ? "]" : ""))
    return {};
  return physical(is_vector ? Bank::vector : Bank::scalar, *first, *last - *first + 1);
}

bool is_immediate_code(std::string_view code) {
  return code == "i" || code == "n" || code == "I" || code == "J" || code == "B" || code == "C" ||
         code == "A";
}

}  // namespace

Pair Selector::select_inline_asm(Value v) {
  const ir::InlineAsm& source_asm = in_.plan.module().inline_asm[body_.imm(v)];
  const Location location = body_.location(v);
  std::vector<std::string_view> constraints;
  for (std::string_view rest = source_asm.constraints; !rest.empty(); consume(rest, ",")) {
    constraints.push_back(rest.substr(0, rest.find(',')));
    rest.remove_prefix(constraints.back().size());
  }
  const size_t outputs =
      std::ranges::count_if(constraints, [](auto text) { return text.starts_with('='); });
  const size_t clobbers =
      std::ranges::count_if(constraints, [](auto text) { return text.starts_with('~'); });
  if (constraints.size() - clobbers != body_.operands(v).size()) {
    fail(location, "the constraints \"{}\" do not match this inline assembly's operands",
         source_asm.constraints);
  }
  const std::span<const Value> inputs = body_.operands(v).first(body_.operands(v).size() - outputs);
  const auto place_for = [&](std::string_view code, unsigned dwords) {
    if (dwords <= kMaxOperandDwords && (code == "v" || code == "s" || code == "r")) {
      return out_.temps(code == "v" ? Bank::vector : Bank::scalar, dwords);
    }
    Operand named = named_register(code, target_);
    if (code == "{vcc}" && dwords == 1) named.dwords = 1;
    if (named.dwords != dwords) {
      fail(location,
           "the constraint '{}' is not supported for a value of {} dwords; use v, s, i or a "
           "register",
           code, dwords);
    }
    return named;
  };

  InlineAssembly assembly{source_asm.text, location.offset, {}};
  std::vector<InlineAssembly::Argument>& arguments = assembly.arguments;
  std::vector<InlineAssembly::Argument> clobbered;
  for (std::string_view code : constraints) {
    if (consume(code, "~")) {
      if (const Operand named = named_register(code, target_))
        clobbered.push_back({named, true, true});
    } else if (consume(code, "=") != (arguments.size() < outputs)) {
      fail(location, "the outputs of inline assembly must come before its inputs");
    } else if (arguments.size() < outputs) {
      const bool is_early = consume(code, "&");
      arguments.push_back(
          {place_for(code, body_.imm(input(v, inputs.size() + arguments.size()))), true, is_early});
    } else if (const Value x = inputs[arguments.size() - outputs]; is_immediate_code(code)) {
      if (!is_literal(dword(x)))
        fail(location, "the constraint '{}' needs a 32-bit constant", code);
      arguments.push_back({dword(x)});
    } else {
      const unsigned dwords = legalize::dword_count(body_.type(x));
      const std::optional<unsigned> tied = consume_number(code);
      if (tied && (*tied >= outputs || arguments[*tied].operand.dwords != dwords)) {
        fail(location, "this input cannot share the registers of output {}", *tied);
      }
      const Operand place = tied ? arguments[*tied].operand : place_for(code, dwords);
      for (unsigned i = 0; i < dwords; ++i) out_.copy(slice(place, i), dword(x, i));
      arguments.push_back({place});
    }
  }
  arguments.insert(arguments.end(), clobbered.begin(), clobbered.end());
  out_.append(
      {.op = Op::p_inline_asm, .offset = static_cast<int32_t>(function_.inline_assembly.size())});

  const std::span<const InlineAssembly::Argument> results(arguments.data(), outputs);
  const bool any_vector =
      std::ranges::any_of(results, [](const auto& result) { return is_vgpr(result.operand); });
  const Operand gathered =
      out_.temps(any_vector ? Bank::vector : Bank::scalar, legalize::dword_count(body_.type(v)));
  unsigned next = 0;
  for (const InlineAssembly::Argument& result : results) {
    for (unsigned i = 0; i < result.operand.dwords; ++i)
      out_.copy(slice(gathered, next++), slice(result.operand, i));
  }
  function_.inline_assembly.push_back(std::move(assembly));
  initialize_m0();
  return outputs == 0 ? Pair{} : Pair::of(gathered);
}

}  // namespace wk::amdgpu
