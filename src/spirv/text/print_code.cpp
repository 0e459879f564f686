// Functions. Their blocks are printed flat, because MLIR's regions cannot hold a break from inside
// a selection; the attribute `merges` keeps the constructs.
#include <algorithm>
#include <set>

#include "mlir/format.h"
#include "spirv/format/operands.h"
#include "spirv/format/operations.h"
#include "spirv/text/printer.h"
#include "support/bits.h"

namespace wk::spirv {
namespace {

bool is_silent(const Binary& binary, const Instruction& it) {
  if (it.opcode == spv::OpExtInst) return binary[it[0]].string(0).starts_with("NonSemantic.");
  return it.opcode == spv::OpNop || it.opcode == spv::OpLine || it.opcode == spv::OpNoLine ||
         it.opcode == spv::OpFunction || it.opcode == spv::OpFunctionParameter ||
         (it.opcode >= spv::OpPhi && it.opcode <= spv::OpSelectionMerge);
}

template <class Visitor>
void for_each_phi(const Instruction& label, Visitor visit) {
  for (const Instruction* it = &label + 1;
       it->opcode == spv::OpPhi || it->opcode == spv::OpLine || it->opcode == spv::OpNoLine; ++it) {
    if (it->opcode == spv::OpPhi) visit(*it);
  }
}

}  // namespace

std::string Printer::values(std::span<const Id> ids) const {
  std::vector<std::string> items(ids.size());
  std::ranges::transform(ids, items.begin(), [&](Id id) {
    return casts_.contains(id) ? fmt::format("%v{}_for_{}", id, cast_user_)
                               : fmt::format("%{}", id);
  });
  return joined(items);
}

std::string Printer::types(std::span<const Id> ids) {
  std::vector<std::string> items(ids.size());
  std::ranges::transform(ids, items.begin(), [&](Id id) {
    return type(casts_.contains(id) ? casts_[id] : binary_[id].type);
  });
  return joined(items);
}

std::string Printer::successor(Id label) {
  std::vector<Id> passed;
  for_each_phi(binary_[label], [&](const Instruction& phi) {
    size_t i = 1;
    while (i < phi.size() && phi[i] != label_) i += 2;
    if (i >= phi.size()) fail(phi.location, "this phi has no value for the block %{}", label_);
    passed.push_back(phi[i - 1]);
  });
  return fmt::format("^bb{}{}", positions_[label],
                     passed.empty() ? "" : fmt::format("({} : {})", values(passed), types(passed)));
}

std::string Printer::merges(std::span<const Instruction> code) const {
  std::vector<std::string> rows;
  uint32_t header = 0;
  for (const Instruction& it : code) {
    if (it.opcode == spv::OpLabel) header = positions_[it.result];
    if (it.opcode == spv::OpSelectionMerge)
      rows.push_back(fmt::format("[{}, {}]", header, positions_[it[0]]));
    if (it.opcode == spv::OpLoopMerge)
      rows.push_back(fmt::format("[{}, {}, {}]", header, positions_[it[0]], positions_[it[1]]));
  }
  return joined(rows, " attributes {merges = [", "]}");
}

// A function names the module's constants and variables through operations of its own.
void Printer::import_globals(std::span<const Instruction> code) {
  std::set<Id> used;
  std::vector<Operand> operands;
  for (const Instruction& it : code) {
    if (is_silent(binary_, it) && it.opcode != spv::OpPhi) continue;
    split_operands(binary_, it, operands);
    for (const auto [kind, index] : operands) {
      if (kind != Kind::IdRef) continue;
      const Instruction& definition = binary_[it[index]];
      if (&definition < code.data() && definition.type != 0 && definition.opcode != spv::OpFunction)
        used.insert(it[index]);
    }
  }
  for (const Id id : used) {
    const Instruction& it = binary_[id];
    if (it.opcode == spv::OpUndef) {
      print_instruction(it);
    } else if (it.opcode > spv::OpConstantNull) {
      line("    %{} = spirv.mlir.{} {} : {}", id,
           it.opcode == spv::OpVariable ? "addressof" : "referenceof", names_[id], type(it.type));
    } else {
      line("    %{} = spirv.Constant {}{}", id, constant(id),
           binary_[it.type].opcode > spv::OpTypeVector ? " : " + type(it.type) : "");
    }
  }
}

void Printer::print_function(std::span<const Instruction> code) {
  const Instruction& function = code[0];
  const auto declared = [&](const Instruction& it) {
    return fmt::format("%{}: {}", it.result, type(it.type));
  };
  std::vector<std::string> parameters;
  uint32_t blocks = 0;
  for (const Instruction& it : code) {
    if (it.opcode == spv::OpFunctionParameter) parameters.push_back(declared(it));
    if (it.opcode == spv::OpLabel) positions_[it.result] = blocks++;
  }
  line("  spirv.func {}({}){} \"{}\"{}{}", names_[function.result], joined(parameters),
       binary_[function.type].opcode == spv::OpTypeVoid ? "" : " -> " + type(function.type),
       name_of(Kind::FunctionControl, function[0]), merges(code), blocks == 0 ? "" : " {");
  if (blocks == 0) return;
  import_globals(code);
  for (const Instruction& it : code) {
    if (it.opcode != spv::OpLabel) {
      if (!is_silent(binary_, it)) print_instruction(it);
      continue;
    }
    label_ = it.result;
    if (positions_[label_] != 0) {
      std::vector<std::string> arguments;
      for_each_phi(it, [&](const Instruction& phi) { arguments.push_back(declared(phi)); });
      line("  ^bb{}{}:", positions_[label_], joined(arguments, "(", ")"));
    }
  }
  line("  }}");
}

Printer::Parts Printer::take_apart(const Instruction& it) {
  Parts parts{.extras = decorations(it.result)};
  const InstructionRule& rule = *find_instruction(it.opcode);
  std::vector<Operand> operands;
  split_operands(binary_, it, operands);
  std::vector<std::string> literals;
  size_t position = 0;  // Among the rule's operands.
  const size_t skipped = it.opcode == spv::OpExtInst                                        ? 2
                         : it.opcode == spv::OpFunctionCall || it.opcode == spv::OpVariable ? 1
                                                                                            : 0;
  bool follows_access = false;
  for (const auto [kind, index] : std::span(operands).subspan(skipped)) {
    const Kind enumeration = enumeration_of(kind);
    if (kind == Kind::IdRef) {
      binary_[it[index]].opcode == spv::OpLabel ? parts.successors.push_back(successor(it[index]))
                                                : parts.values.push_back(it[index]);
    } else if (enumeration == Kind::none && follows_access) {
      parts.alignment = fmt::format(", {}", it[index]);
      parts.attributes.push_back(fmt::format("alignment = {} : i32", it[index]));
    } else if (enumeration == Kind::none) {
      literals.push_back(fmt::format("{} : i32", static_cast<int32_t>(it[index])));
    } else {
      if (category_of(kind) == Category::Id && binary_[it[index]].opcode != spv::OpConstant) {
        fail(it.location, "the dialect needs a plain constant for a {}", name_of(enumeration));
      }
      const uint32_t value = category_of(kind) == Category::Id ? binary_[it[index]][0] : it[index];
      const std::string text = fmt::format("#spirv.{}<{}>", snake_case(name_of(enumeration)),
                                           name_of(enumeration, value));
      if (follows_access && kind == Kind::IdScope) {
        parts.extras.push_back("pointer_scope = " + text);
        continue;
      }
      while (rule.operands[position].kind != kind) ++position;
      parts.enumerants.emplace_back(enumeration, value);
      parts.attributes.push_back(fmt::format("{} = {}", attribute_for(rule, position++), text));
      follows_access = kind == Kind::MemoryAccess;
    }
  }
  parts.literals = joined(literals, "[", "]");
  if (!literals.empty()) parts.attributes.push_back("indices = " + parts.literals);
  return parts;
}

std::string Printer::custom_form(const Instruction& it, const Spelling& row, const Parts& parts) {
  std::array<std::span<const Id>, 4> groups;
  std::span<const Id> rest = parts.values;
  std::string_view arities = row.operands;
  for (size_t i = 0; !arities.empty(); ++i) {
    std::string_view word = mlir::take_word(arities);
    groups[i] = rest.first(mlir::take_arity(word) == mlir::Arity::one ? 1 : rest.size());
    rest = rest.subspan(groups[i].size());
  }
  size_t enumerants = 0;
  size_t successors = 0;
  const auto next_enumerant = [&] {
    const auto [kind, value] = parts.enumerants[enumerants++];
    return name_of(kind, value);
  };
  const auto cases = [&] {
    const Instruction& selector = binary_.type_of(it[0]);
    std::string text = "[default: " + parts.successors[0];
    for (size_t i = 1; i < parts.successors.size(); ++i) {
      text += fmt::format(
          ", {}: {}",
          sign_extend(it.wide(2 + (i - 1) * (literal_words(selector) + 1)), selector[0]),
          parts.successors[i]);
    }
    return text + ']';
  };
  const auto spell = [&](std::string_view word) -> std::string {
    if (word[0] == '$') return values(groups[word[1] - '0']);
    if (word.starts_with("type$")) return types(groups[word[5] - '0']);
    if (word[0] == '#') return parts.literals;
    if (word == "operand-types") return types(parts.values);
    if (word == "result-types") return type(it.type);
    if (word == "signature") return fmt::format("({}) -> {}", types(parts.values), type(it.type));
    if (word == "attr-dict") return joined(parts.extras, "{", "}");
    if (word == "successor") return parts.successors[successors++];
    if (word == "@callee") return names_[it[0]];
    if (word == "&enum") return '<' + next_enumerant() + '>';
    if (word == "&rest") return groups[1].empty() ? "" : ", " + values(groups[1]);
    if (word == "&class") return '"' + name_of(Kind::StorageClass, binary_.type_of(it[0])[0]) + '"';
    if (word == "&access")
      return parts.enumerants.empty()
                 ? ""
                 : fmt::format("[\"{}\"{}]", next_enumerant(), parts.alignment);
    if (word == "&weights") return it.size() == 5 ? fmt::format("[{}, {}]", it[3], it[4]) : "";
    if (word == "&cases") return cases();
    return word == ")?" ? "" : std::string(word);
  };
  std::string text = row.name;
  for (std::string_view syntax = row.syntax; !syntax.empty();) {
    const std::string_view word = mlir::take_word(syntax);
    if (word == "(?") {
      if (groups[syntax[syntax.find('$') + 1] - '0'].empty())
        syntax.remove_prefix(syntax.find(")?"));
      continue;
    }
    const std::string piece = spell(word);
    const bool is_tight = word == "(" || word == "[" || word == "]" || word == ")" ||
                          word == "#indices" || piece.starts_with(',') || text.ends_with('(') ||
                          text.ends_with('[');
    if (!piece.empty()) (text += is_tight ? "" : " ") += piece;
  }
  return text;
}

// SPIR-V mixes signed and unsigned integers freely, where the dialect wants one type.
void Printer::cast_operands(const Instruction& it, const Spelling& row,
                            std::span<const Id> operands) {
  if (row.result != Result::first && row.result != Result::flag_like_first) return;
  const Id wanted = row.result == Result::first ? it.type : binary_[operands[0]].type;
  const bool has_one_type = row.syntax.ends_with(": type$0");
  cast_user_ = it.result;
  for (const Id id : operands.first(has_one_type ? operands.size() : 1)) {
    const Instruction& given = binary_.scalar_of(binary_[id].type);
    if (binary_[id].type == wanted || given.opcode != spv::OpTypeInt ||
        given[0] != binary_.scalar_of(wanted)[0] || !casts_.try_emplace(id, wanted).second) {
      continue;
    }
    line("    {} = spirv.Bitcast %{} : {} to {}", values({&id, 1}), id, type(binary_[id].type),
         type(wanted));
  }
}

void Printer::print_instruction(const Instruction& it) {
  const bool is_glsl = it.opcode == spv::OpExtInst && binary_[it[0]].string(0) == kGlslSet;
  const Spelling* row = it.opcode == spv::OpFunctionCall
                            ? &spellings()[static_cast<size_t>(Special::call)]
                            : find_spelling(it.opcode, is_glsl ? it[1] : 0);
  if (row == nullptr) fail(it.location, "the dialect has no operation for this Op{}", it.name());
  casts_.clear();
  Parts parts = take_apart(it);
  const bool has_value = it.type != 0 && (binary_[it.type].opcode != spv::OpTypeVoid ||
                                          it.opcode != spv::OpFunctionCall);
  const std::string result = has_value ? fmt::format("%{} = ", it.result) : "";
  cast_operands(it, *row, parts.values);
  if (!row->syntax.empty() &&
      (row->result != Result::first || types({parts.values.data(), 1}) == type(it.type))) {
    return line("    {}{}", result, custom_form(it, *row, parts));
  }
  parts.attributes.insert(parts.attributes.end(), parts.extras.begin(), parts.extras.end());
  line("    {}\"{}\"({}){} : ({}) -> {}", result, row->name, values(parts.values),
       joined(parts.attributes, " {", "}"), types(parts.values), has_value ? type(it.type) : "()");
}

}  // namespace wk::spirv
