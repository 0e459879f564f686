#include "spirv/text/dialect.h"

#include <algorithm>
#include <unordered_map>

#include "mlir/parser.h"
#include "spirv/text/syntax.h"

namespace wk::spirv {
namespace {

using mlir::AttributeKind;
using mlir::NamedAttribute;
using mlir::Parser;
using mlir::Type;

uint32_t read_enumerant(Parser& parser, Kind kind) {
  const Location start = parser.in.location();
  do {
    parser.in.word(name_of(kind));
  } while (parser.in.accept('|'));
  return enumerant_named(kind, parser.in.since(start), start);
}

void set_number(Parser& parser, std::string_view name, int64_t number) {
  parser.set(name, {.kind = AttributeKind::integer, .number = number});
}

void read_next_enumerant(Parser& parser) {
  const InstructionRule& rule = *find_instruction(spellings()[parser.draft().kind].opcode);
  size_t operand = 0;
  for (size_t seen = 0;
       attribute_for(rule, operand).empty() || seen++ < parser.draft().attributes.size();)
    ++operand;
  parser.in.expect('<');
  set_number(parser, attribute_for(rule, operand),
             read_enumerant(parser, enumeration_of(rule.operands[operand].kind)));
  parser.in.expect('>');
}

void read_rest(Parser& parser) {
  if (parser.in.accept(',')) parser.operands(parser.draft().groups[1]);
}

void read_storage_class(Parser& parser) {
  const Location start = parser.in.location();
  set_number(parser, "storage_class",
             enumerant_named(Kind::StorageClass, parser.in.string(parser.module.arena), start));
}

void read_memory_access(Parser& parser) {
  if (!parser.in.accept('[')) return;
  parser.set("memory_access", parser.attribute());
  if (parser.in.accept(',')) set_number(parser, "alignment", parser.in.integer());
  parser.in.expect(']');
}

// Symbols or numbers, which may follow a comma.
void read_list(Parser& parser) {
  std::vector<NamedAttribute> items;
  while (parser.in.accept(',') || (items.empty() && parser.in.peek() == '@')) {
    items.push_back({.value = parser.in.peek() == '@' ? parser.symbol() : parser.untyped_number()});
  }
  parser.set("list", parser.add_list(AttributeKind::array, items));
}

void read_control(Parser& parser) {
  if (!parser.in.accept("control")) return;
  const bool is_loop = parser.draft().kind == static_cast<uint16_t>(Special::loop);
  parser.in.expect('(');
  set_number(parser, "control",
             read_enumerant(parser, is_loop ? Kind::LoopControl : Kind::SelectionControl));
  parser.in.expect(')');
}

void read_weights(Parser& parser) {
  if (parser.in.peek() == '[') parser.set("indices", parser.attribute());
}

void read_cases(Parser& parser) {
  std::vector<NamedAttribute> cases;
  for (const std::string_view token : {"[", "default", ":"}) parser.in.expect(token);
  parser.successor();
  while (parser.in.accept(',')) {
    cases.push_back({.value = parser.untyped_number()});
    parser.in.expect(':');
    parser.successor();
  }
  parser.in.expect(']');
  parser.set("list", parser.add_list(AttributeKind::array, cases));
}

constexpr mlir::Directive kDirectives[] = {
    {"enum", read_next_enumerant},  {"rest", read_rest},    {"class", read_storage_class},
    {"access", read_memory_access}, {"symbols", read_list}, {"control", read_control},
    {"weights", read_weights},      {"cases", read_cases},
};

Type read_array(Parser& parser, TypeKind kind) {
  std::array<int64_t, 2> numbers{};
  std::string_view symbol;
  if (kind != kRuntimeArray) {
    if (kind == kArray && parser.in.peek() == '@') {
      symbol = parser.module[parser.symbol()].text;
    } else if (numbers[0] = parser.in.integer(); numbers[0] <= 0 || numbers[0] > INT32_MAX) {
      fail(parser.in.location(), "a length must be positive, and fit in 32 bits");
    }
    if (parser.in.peek() != 'x') parser.in.fail_expected("'x'");
    parser.in.advance(1);
  }
  const Type element = parser.type();
  if (kind != kMatrix && parser.in.accept(',')) {
    parser.in.expect("stride");
    parser.in.expect('=');
    numbers[1] = parser.in.integer();
  }
  return parser.module.type(kind, {&element, 1}, numbers, symbol);
}

Type read_structure(Parser& parser) {
  std::string_view name;
  std::vector<Type> members;
  std::vector<int64_t> numbers;
  const auto read_decoration = [&](int64_t member) {
    const bool is_offset = is_digit(parser.in.peek());
    const uint32_t kind =
        is_offset ? uint32_t{spv::DecorationOffset} : read_enumerant(parser, Kind::Decoration);
    numbers.insert(numbers.end(),
                   {member, kind, is_offset || parser.in.accept('=') ? parser.in.integer() : -1});
  };
  if (parser.in.peek() != '(') {
    name = parser.in.word("a name");
    if (!parser.in.accept(','))
      fail(parser.in.location(), "structures that hold themselves are not supported");
  }
  parser.in.expect('(');
  parser.list_until(')', [&] {
    members.push_back(parser.type());
    if (parser.in.accept('['))
      parser.list_until(']', [&] { read_decoration(std::ssize(members) - 1); });
  });
  while (parser.in.accept(',')) read_decoration(-1);
  return parser.module.type(kStructure, members, numbers, name);
}

Type read_pointer(Parser& parser) {
  const Type pointee = parser.type();
  parser.in.expect(',');
  const int64_t storage = read_enumerant(parser, Kind::StorageClass);
  return parser.module.type(kPointer, {&pointee, 1}, {&storage, 1});
}

class Dialect final : public mlir::Dialect {
 public:
  Dialect() {
    for (const Spelling& row : spellings()) {
      kinds_[row.name] = rows_.size();
      rows_.push_back({row.name, row.operands, row.syntax,
                       rows_.size() <= static_cast<size_t>(Special::plain_function)});
    }
    kinds_["module"] = kinds_["builtin.module"];
    kinds_["return"] = kinds_["func.return"];
  }

  std::span<const mlir::OpSyntax> operations() const override { return rows_; }
  std::span<const mlir::Directive> directives() const override { return kDirectives; }
  std::optional<uint16_t> find_operation(std::string_view name) const override {
    const auto row = kinds_.find(name);
    return row == kinds_.end() ? std::nullopt : std::optional(row->second);
  }

  Type parse_type(Parser& parser, std::string_view name) override {
    const Location start = parser.in.location();
    parser.in.expect('<');
    Type type;
    if (name == "spirv.ptr") type = read_pointer(parser);
    if (name == "spirv.array") type = read_array(parser, kArray);
    if (name == "spirv.rtarray") type = read_array(parser, kRuntimeArray);
    if (name == "spirv.matrix") type = read_array(parser, kMatrix);
    if (name == "spirv.struct") type = read_structure(parser);
    if (!type) fail(start, "the type '!{}' is not one of compute shaders on buffers", name);
    parser.in.expect('>');
    return type;
  }

  // The text is printed from the binary, never from MLIR's tables.
  void print_type(mlir::Printer& /*printer*/, Type /*type*/) override {
    bug("a spirv type was printed by MLIR");
  }

  void complete(Parser& parser) override {
    mlir::Draft& op = parser.draft();
    const Spelling& row = spellings()[op.kind];
    if (row.syntax.empty()) fail(op.location, "'{}' has only the generic form", row.name);
    if (op.kind == static_cast<uint16_t>(Special::constant) && op.result_types.empty()) {
      const mlir::AttributeInfo& value = *parser.module.find(op.attributes, "value");
      if (!value.type && value.text != "true" && value.text != "false")
        fail(op.location, "this constant needs a type");
      op.result_types.push_back(value.type ? value.type : parser.module.integer_type(1));
    }
    if (row.result != Result::written && row.opcode != spv::OpAtomicStore) {
      op.result_types.push_back(infer(parser.module, op, row.result));
    }
  }

 private:
  static Type infer(mlir::Module& module, const mlir::Draft& op, Result rule) {
    Type type = module.type_of(op.groups[rule == Result::last ? 1 : 0][0]);
    const auto step = [&](uint64_t index) {
      const mlir::TypeInfo& whole = module[type];
      if (whole.kind != kStructure) index = 0;
      if (index >= whole.members.size()) fail(op.location, "the operand's type has no such member");
      type = whole.members[index];
    };
    if (rule == Result::pointee) {
      if (module[type].kind != kPointer)
        fail(op.location, "the first operand must be any SPIR-V pointer type");
      step(0);
    } else if (const mlir::AttributeInfo* indices = module.find(op.attributes, "indices");
               rule == Result::member) {
      if (indices == nullptr) step(0);
      for (const NamedAttribute& index :
           indices != nullptr ? indices->members : std::span<const NamedAttribute>()) {
        step(module[index.value].number);
      }
    } else if (rule == Result::flag_like_first) {
      const Type flag = module.integer_type(1);
      const std::span<const int64_t> shape = module[type].numbers;
      return module[type].kind == mlir::kind::vector
                 ? module.type(mlir::kind::vector, {&flag, 1}, shape)
                 : flag;
    }
    return type;
  }

  std::vector<mlir::OpSyntax> rows_;
  std::unordered_map<std::string_view, uint16_t> kinds_;
};

}  // namespace

uint32_t enumerant_named(Kind kind, std::string_view text, Location location) {
  uint32_t value = 0;
  for (size_t start = 0, end = 0; end != text.size(); start = end + 1) {
    end = category_of(kind) == Category::BitEnum ? std::min(text.find('|', start), text.size())
                                                 : text.size();
    std::string name(text.substr(start, end - start));
    std::erase_if(name, [](char c) { return !mlir::is_word_character(c); });
    const Enumerant* enumerant = find_enumerant(kind, name);
    if (enumerant == nullptr)
      fail(location, "expected '{:.60}' to be one of SPIR-V's names for a {}", name, name_of(kind));
    value |= enumerant->value;
  }
  return value;
}

mlir::Module parse_dialect(const Source& source) {
  Dialect dialect;
  return mlir::parse(source, dialect);
}

}  // namespace wk::spirv
