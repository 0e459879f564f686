// The module's header, symbols, types and constants.
#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

#include "mlir/cursor.h"
#include "spirv/format/operands.h"
#include "spirv/format/operations.h"
#include "spirv/format/type_rules.h"
#include "spirv/text/printer.h"
#include "spirv/text/text.h"
#include "support/bits.h"
#include "support/small_floats.h"

namespace wk::spirv {
namespace {

constexpr size_t kMaxSpelledBytes = 1 << 24;
constexpr unsigned kMaxNesting = 250;

bool is_specializable(spv::Op opcode) {
  return opcode >= spv::OpSpecConstantTrue && opcode <= spv::OpSpecConstantOp;
}

std::string symbol_for(std::string_view name) {
  if (mlir::starts_word(name[0]) && std::ranges::all_of(name, mlir::is_word_character))
    return fmt::format("@{}", name);
  std::string quoted = "@\"";
  for (const uint8_t c : name) {
    quoted += c < ' ' || c > '~' || c == '"' || c == '\\' ? fmt::format("\\{:02X}", c)
                                                          : std::string(1, c);
  }
  return quoted + '"';
}

}  // namespace

std::string print_text(const Binary& binary) { return Printer(binary).run(); }

Printer::Printer(const Binary& binary)
    : binary_(binary), names_(binary.bound()), positions_(binary.bound()) {
  std::vector<Groups<const Instruction*>::Entry> entries;
  for (const Instruction& it : binary.instructions()) {
    if (it.opcode == spv::OpDecorate || it.opcode == spv::OpMemberDecorate)
      entries.push_back({it[0], &it});
  }
  annotations_ = {binary.bound(), entries};
}

std::string Printer::run() {
  name_symbols();
  print_header();
  const std::span<const Instruction> all = binary_.instructions();
  for (auto it = all.begin(); it != all.end(); ++it) {
    if (it->opcode != spv::OpFunction) {
      print_global(*it);
      continue;
    }
    const auto end = std::ranges::find(it, all.end(), spv::OpFunctionEnd, &Instruction::opcode);
    print_function({it, end});
    it = end;
  }
  for (const Instruction& it : all) print_entry(it);
  line("}}");
  return std::move(out_);
}

// A plain constant is a symbol only where another symbol needs it.
void Printer::name_symbols() {
  std::vector<std::string_view> given(binary_.bound());
  std::vector<bool> is_symbol(binary_.bound());
  std::set<std::string, std::less<>> taken;
  std::vector<Operand> operands;
  const auto name = [&](Id id, std::string wanted) {
    while (!taken.insert(wanted).second) wanted += fmt::format("_{}", id);
    names_[id] = symbol_for(wanted);
  };
  const std::span<const Instruction> all = binary_.instructions();
  for (size_t i = all.size(); i-- > 0;) {
    const Instruction& it = all[i];
    const bool is_global = it.opcode == spv::OpVariable && it[0] != spv::StorageClassFunction;
    if (it.opcode == spv::OpName) given[it[0]] = it.string(1);
    if (it.opcode == spv::OpEntryPoint && !it.string(2).empty())
      name(it[1], std::string(it.string(2)));
    const bool is_own_symbol =
        is_global || is_specializable(it.opcode) || it.opcode == spv::OpFunction;
    if (is_own_symbol) is_symbol[it.result] = true;
    if (it.opcode == spv::OpExecutionModeId) {
      for (const Id id : it.from(2)) is_symbol[id] = true;
    }
    if (!is_symbol[it.result] || it.opcode == spv::OpFunction) continue;
    split_operands(binary_, it, operands);
    for (const Operand operand : operands) {
      if (operand.kind == Kind::IdRef) is_symbol[it[operand.index]] = true;
    }
  }
  for (Id id = 1; id < binary_.bound(); ++id) {
    if (!is_symbol[id] || !names_[id].empty() || is_type(binary_[id].opcode)) continue;
    name(id, given[id].empty() ? fmt::format("id{}", id) : std::string(given[id]));
  }
}

void Printer::print_header() {
  std::vector<std::string> capabilities;
  std::vector<std::string> extensions;
  std::string models;
  for (const Instruction& it : binary_.instructions()) {
    if (it.opcode == spv::OpCapability) capabilities.push_back(name_of(Kind::Capability, it[0]));
    if (it.opcode == spv::OpExtension) extensions.emplace_back(it.string(0));
    if (it.opcode == spv::OpMemoryModel)
      models = name_of(Kind::AddressingModel, it[0]) + ' ' + name_of(Kind::MemoryModel, it[1]);
  }
  line("spirv.module {} requires #spirv.vce<v1.{}, [{}], [{}]> {{", models,
       binary_.version() >> 8 & 0xff, joined(capabilities), joined(extensions));
}

void Printer::print_entry(const Instruction& it) {
  if (it.opcode == spv::OpEntryPoint) {
    const auto interface = it.from(2 + word_count(it.string(2)));
    line("  spirv.EntryPoint \"{}\" {}{}{}", name_of(Kind::ExecutionModel, it[0]), names_[it[1]],
         interface.empty() ? "" : ", ", symbols(interface));
  } else if (it.opcode == spv::OpExecutionMode || it.opcode == spv::OpExecutionModeId) {
    std::string list;
    for (const uint32_t word : it.from(2))
      list += ", " + (it.opcode == spv::OpExecutionMode ? std::to_string(word) : names_[word]);
    line("  spirv.{} {} \"{}\"{}", it.name(), names_[it[0]], name_of(Kind::ExecutionMode, it[1]),
         list);
  }
}

void Printer::print_global(const Instruction& it) {
  if (is_type(it.opcode) || names_[it.result].empty()) return;
  const std::string& name = names_[it.result];
  const std::string marks = joined(decorations(it.result), " {", "}");
  if (it.opcode == spv::OpVariable) {
    line("  spirv.GlobalVariable {}{}{} : {}", name,
         it.size() > 1 ? " initializer(" + names_[it[1]] + ')' : "", marks, type(it.type));
  } else if (it.opcode == spv::OpSpecConstantOp) {
    const Instruction inner{static_cast<spv::Op>(it[0]), it.type, it.result, it.location,
                            it.from(1)};
    std::vector<Operand> operands;
    std::vector<std::string> items;
    split_operands(binary_, inner, operands);
    items.reserve(operands.size());
    for (const auto [kind, index] : operands)
      items.push_back(kind == Kind::IdRef ? names_[inner[index]] : std::to_string(inner[index]));
    line("  spirv.SpecConstantOp {} \"{}\" ({}){} : {}", name, inner.name(), joined(items), marks,
         type(it.type));
  } else if (binary_[it.type].opcode <= spv::OpTypeFloat) {
    const auto id = binary_.decoration(it.result, spv::DecorationSpecId);
    line("  spirv.SpecConstant {}{} = {}", name, id ? fmt::format(" spec_id({})", *id) : "",
         constant(it.result));
  } else {
    line("  spirv.SpecConstantComposite {} ({}){} : {}", name, symbols(it.operands), marks,
         type(it.type));
  }
}

std::string Printer::joined(const std::vector<std::string>& items, std::string_view open,
                            std::string_view close) {
  std::string text;
  for (const std::string& item : items) (text += &item == items.data() ? open : ", ") += item;
  return items.empty() ? text : text.append(close);
}

std::string Printer::symbols(std::span<const Id> ids) const {
  std::vector<std::string> items(ids.size());
  std::ranges::transform(ids, items.begin(), [&](Id id) { return names_[id]; });
  return joined(items);
}

std::vector<std::string> Printer::decorations(Id id) const {
  std::vector<std::string> items;
  for (const Instruction* it : annotations_[id]) {
    if (it->opcode != spv::OpDecorate || it->size() > 3) continue;
    const Enumerant& decoration = *find_enumerant(Kind::Decoration, (*it)[1]);
    const Kind kind = decoration.parameters[0].kind;
    std::string& item = items.emplace_back(snake_case(decoration.name));
    if (kind == Kind::BuiltIn) {
      item += fmt::format(" = \"{}\"", name_of(kind, (*it)[2]));
    } else if (kind != Kind::none && enumeration_of(kind) != Kind::none) {
      item += fmt::format(" = #spirv.{}<{}>", snake_case(name_of(kind)),
                          name_of(enumeration_of(kind), (*it)[2]));
    } else if (kind != Kind::none) {
      item += fmt::format(" = {} : i32", (*it)[2]);
    }
  }
  std::ranges::sort(items);
  return items;
}

std::string Printer::structure(const Instruction& it) {
  std::vector<std::vector<std::string>> marks(it.size() + 1);
  for (const Instruction* annotation : annotations_[it.result]) {
    const bool is_member = annotation->opcode == spv::OpMemberDecorate;
    const std::span<const uint32_t> words = annotation->from(is_member ? 2 : 1);
    std::vector<std::string>& list =
        marks[is_member ? std::min<size_t>((*annotation)[1], it.size()) : it.size()];
    if (words[0] == spv::DecorationOffset) {
      list.insert(list.begin(), std::to_string(words[1]));
    } else {
      list.push_back(name_of(Kind::Decoration, words[0]) +
                     (words.size() > 1 ? fmt::format("={}", words[1]) : ""));
    }
  }
  std::vector<std::string> members(it.size());
  for (size_t i = 0; i < it.size(); ++i) members[i] = type(it[i]) + joined(marks[i], " [", "]");
  return fmt::format("!spirv.struct<({}){}>", joined(members), joined(marks.back(), ", "));
}

const std::string& Printer::type(Id id) {
  if (!names_[id].empty()) return names_[id];
  const Instruction& it = binary_[id];
  if (++depth_ > kMaxNesting || type_bytes_ > kMaxSpelledBytes) {
    fail(it.location, "this type holds itself, or is too large to spell out");
  }
  const auto given_stride = binary_.decoration(id, spv::DecorationArrayStride);
  const std::string stride = given_stride ? fmt::format(", stride={}", *given_stride) : "";
  std::string text;
  switch (it.opcode) {
    case spv::OpTypeVoid: text = "()"; break;
    case spv::OpTypeMatrix: text = fmt::format("!spirv.matrix<{} x {}>", it[1], type(it[0])); break;
    case spv::OpTypeRuntimeArray:
      text = fmt::format("!spirv.rtarray<{}{}>", type(it[0]), stride);
      break;
    case spv::OpTypeStruct: text = structure(it); break;
    case spv::OpTypePointer:
      text = fmt::format("!spirv.ptr<{}, {}>", type(it[1]), name_of(Kind::StorageClass, it[0]));
      break;
    case spv::OpTypeArray:
      text = fmt::format("!spirv.array<{} x {}{}>",
                         is_specializable(binary_[it[1]].opcode)
                             ? names_[it[1]]
                             : std::to_string(binary_[it[1]].wide(0)),
                         type(it[0]), stride);
      break;
    default:
      if (it.opcode > spv::OpTypeVector)
        fail(it.location, "the dialect has no type for Op{}", it.name());
      text = describe_type(binary_, id);
  }
  --depth_;
  type_bytes_ += text.size();
  return names_[id] = std::move(text);
}

std::string Printer::scalar(const Instruction& it) const {
  const Instruction& of = binary_.scalar_of(it.type);
  const uint64_t bits = binary_.constant(it.result).value_or(0);
  if (of.opcode == spv::OpTypeBool) return bits != 0 ? "true" : "false";
  if (of.opcode == spv::OpTypeInt) return std::to_string(sign_extend(bits, of[0]));
  const double real = of[0] == 16   ? half_to_float(bits)
                      : of[0] == 32 ? std::bit_cast<float>(static_cast<uint32_t>(bits))
                                    : std::bit_cast<double>(bits);
  if (!std::isfinite(real) || is_bfloat(of))
    return fmt::format("0x{:0{}X}", bits & low_bits(of[0]), of[0] / 4);
  const std::string brief = fmt::format("{:.6e}", real);
  return std::strtod(brief.c_str(), nullptr) == real ? brief : fmt::format("{:.16e}", real);
}

// A null aggregate is `unit`, since spelling it out could take any amount of room.
std::string Printer::constant(Id id, bool with_type) {
  const Instruction& it = binary_[id];
  const spv::Op kind = binary_[it.type].opcode;
  const std::string suffix = with_type && kind != spv::OpTypeBool ? " : " + type(it.type) : "";
  if (kind <= spv::OpTypeFloat) return scalar(it) + suffix;
  const bool is_vector = kind == spv::OpTypeVector;
  if (it.size() == 0) return is_vector ? fmt::format("dense<{}>{}", scalar(it), suffix) : "unit";
  std::vector<std::string> parts;
  for (const Id part : it.operands) {
    type_bytes_ += parts.emplace_back(constant(part, !is_vector)).size();
    if (type_bytes_ > kMaxSpelledBytes)
      fail(it.location, "this constant is too large to spell out");
  }
  return is_vector ? fmt::format("dense<[{}]>{}", joined(parts), suffix) : joined(parts, "[", "]");
}

}  // namespace wk::spirv
