// The module's header, symbols, types and constants.
#include <algorithm>
#include <bit>
#include <cstdlib>

#include "mlir/format.h"
#include "spirv/text/assembler.h"
#include "spirv/text/text.h"
#include "support/bits.h"
#include "support/small_floats.h"

namespace wk::spirv {

using mlir::AttributeKind;

Binary parse_text(const Source& source) { return Assembler(parse_dialect(source)).run(); }

Binary Assembler::run() {
  const mlir::Block body = write_header();
  for (mlir::Op op = module_[body].first; op; op = module_[op].next) {
    const Attribute* name = module_.find(module_[op], "sym_name");
    if (name != nullptr && !symbols_.try_emplace(name->text, Symbol{&module_[op]}).second) {
      fail(module_[op].location, "'@{}' is defined twice", name->text);
    }
  }
  for (mlir::Op op = module_[body].first; op; op = module_[op].next) write_global(module_[op]);
  return writer_.finish(version_);
}

// Gives the block that holds the module's symbols.
mlir::Block Assembler::write_header() {
  writer_.set_origin(location_ = {0});
  mlir::Block body = module_.top;
  while (module_[body].first && special(module_[module_[body].first]) <= Special::module) {
    const OpInfo& op = module_[module_[body].first];
    at(op);
    if (op.next) fail(module_[op.next].location, "a file holds one module; split it");
    if (module_.blocks_of(op.region(0)).size() != 1) fail(location_, "a module has one block");
    body = module_.blocks_of(op.region(0))[0];
    if (special(op) != Special::module) continue;
    writer_.add(Section::memory_model, spv::OpMemoryModel,
                {enumerant(attribute(op, "addressing_model"), Kind::AddressingModel),
                 enumerant(attribute(op, "memory_model"), Kind::MemoryModel)});
    if (const Attribute* triple = module_.find(op, "vce_triple")) write_target(*triple);
    return body;
  }
  writer_.require(spv::CapabilityShader);
  writer_.require(spv::CapabilityLinkage);
  writer_.add(Section::memory_model, spv::OpMemoryModel,
              {spv::AddressingModelLogical, spv::MemoryModelGLSL450});
  return body;
}

// v1.3, [capabilities], [extensions]
void Assembler::write_target(const Attribute& triple) {
  std::string text(triple.kind == AttributeKind::dialect ? triple.body() : "");
  std::ranges::replace_if(
      text, [](char c) { return c == ',' || c == '[' || c == ']' || c < ' '; }, ' ');
  version_ = 0;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view word = mlir::take_word(rest);
    if (word.size() == 4 && word.starts_with("v1.") && word[3] >= '0' && word[3] <= '6') {
      version_ = 0x10000 | (word[3] - '0') << 8;
    } else if (word.starts_with("SPV_")) {
      writer_.add_named(spv::OpExtension, {}, word);
    } else if (!word.empty()) {
      writer_.require(
          static_cast<spv::Capability>(enumerant_named(Kind::Capability, word, location_)));
    }
  }
  if (version_ == 0) fail(location_, "expected #spirv.vce<version, [capabilities], [extensions]>");
}

void Assembler::write_global(const OpInfo& op) {
  at(op);
  switch (special(op)) {
    case Special::function:
    case Special::plain_function: return write_function(op);
    case Special::entry_point:
    case Special::execution_mode:
    case Special::execution_mode_id: return write_entry(op);
    case Special::global_variable:
    case Special::spec_constant:
    case Special::spec_composite:
    case Special::spec_operation: symbol(attribute(op, "sym_name")); return;
    default: fail(location_, "'{}' must be inside a function", spellings()[op.kind].name);
  }
}

void Assembler::write_entry(const OpInfo& op) {
  const Attribute& function = attribute(op, "fn");
  std::vector<uint32_t> list;
  for (const mlir::NamedAttribute& item : attribute(op, "list").members) {
    const Attribute& value = module_[item.value];
    list.push_back(value.kind == AttributeKind::symbol ? symbol(value) : value.number);
  }
  if (special(op) == Special::entry_point) {
    writer_.add_named(
        spv::OpEntryPoint,
        {enumerant(attribute(op, "execution_model"), Kind::ExecutionModel), symbol(function)},
        function.text, list);
    return;
  }
  writer_.add(
      Section::execution_modes,
      special(op) == Special::execution_mode ? spv::OpExecutionMode : spv::OpExecutionModeId,
      {symbol(function), enumerant(attribute(op, "execution_mode"), Kind::ExecutionMode)}, list);
}

const Assembler::Symbol& Assembler::find_symbol(std::string_view name) const {
  const auto found = symbols_.find(name);
  if (found == symbols_.end()) fail(location_, "'@{}' is not defined", name);
  return found->second;
}

// A symbol is declared at its first use, since the binary has no forward references.
Id Assembler::symbol(const Attribute& reference) {
  if (const Id known = find_symbol(reference.text).id) return known;
  Symbol& entry = symbols_[reference.text];
  if (std::exchange(entry.is_started, true) || ++depth_ > mlir::kMaxNesting) {
    fail(location_, "'@{}' depends on itself, or on too many later symbols", reference.text);
  }
  const Location user = location_;
  at(*entry.op);
  entry.id = declare(*entry.op);
  decorate(entry.id, *entry.op);
  writer_.add_named(spv::OpName, {entry.id}, reference.text);
  writer_.set_origin(location_ = user);
  --depth_;
  return entry.id;
}

Id Assembler::declare(const OpInfo& op) {
  if (special(op) <= Special::plain_function) return writer_.new_id();
  if (special(op) == Special::spec_constant) {
    const Attribute& value = attribute(op, "default_value");
    return constant(value, value.type, true);
  }
  const mlir::Type declared = attribute(op, "type").type;
  if (!declared) fail(location_, "this needs a type");
  std::vector<uint32_t> words;
  if (special(op) == Special::global_variable) {
    if (module_[declared].kind != kPointer) fail(location_, "a variable's type must be a pointer");
    words.push_back(module_[declared].numbers[0]);
    mark_as_block(declared);
    if (const Attribute* initializer = module_.find(op, "initializer"))
      words.push_back(symbol(*initializer));
    return writer_.declare(spv::OpVariable, type(declared), words);
  }
  if (special(op) == Special::spec_operation) {
    const InstructionRule* rule = find_instruction(attribute(op, "operation").text);
    if (rule == nullptr) fail(location_, "SPIR-V has no such operation");
    words.push_back(rule->opcode);
  }
  for (const mlir::NamedAttribute& item : attribute(op, "list").members) {
    const Attribute& value = module_[item.value];
    words.push_back(value.kind == AttributeKind::symbol ? symbol(value) : value.number);
  }
  if (words.empty()) return writer_.intern(spv::OpConstantNull, type(declared), {});
  return writer_.declare(
      special(op) == Special::spec_operation ? spv::OpSpecConstantOp : spv::OpSpecConstantComposite,
      type(declared), words);
}

// The dialect may leave out that a buffer's structure is a block.
void Assembler::mark_as_block(mlir::Type pointer) {
  const int64_t storage = module_[pointer].numbers[0];
  const mlir::Type pointee = module_[pointer].members[0];
  const std::span<const int64_t> marks = module_[pointee].numbers;
  if (module_[pointee].kind != kStructure ||
      (storage != spv::StorageClassStorageBuffer && storage != spv::StorageClassUniform &&
       storage != spv::StorageClassPushConstant)) {
    return;
  }
  const bool has_own_marks = !marks.empty() && marks[marks.size() - 3] < 0;
  if (!has_own_marks && marked_blocks_.insert(type(pointee)).second) {
    writer_.decorate(type(pointee), spv::DecorationBlock);
  }
}

const Assembler::Attribute& Assembler::attribute(const OpInfo& op, std::string_view name) const {
  if (const Attribute* found = module_.find(op, name)) return *found;
  fail(op.location, "'{}' requires attribute '{}'", spellings()[op.kind].name, name);
}

uint32_t Assembler::enumerant(const Attribute& value, Kind kind) const {
  if (value.kind == AttributeKind::integer && value.text.empty()) return value.number;
  if (value.kind == AttributeKind::string && kind != Kind::Scope && kind != Kind::MemorySemantics) {
    return enumerant_named(kind, value.text, location_);
  }
  const std::string wanted = "spirv." + snake_case(name_of(kind));
  if (value.kind != AttributeKind::dialect || value.name() != wanted)
    fail(location_, "expected #{}<...>", wanted);
  return enumerant_named(kind, value.body(), location_);
}

// An attribute that is named after a decoration stands for it.
void Assembler::decorate(Id target, const OpInfo& op) {
  for (const mlir::NamedAttribute& item : op.attributes) {
    if (item.name.empty() || item.name == "alignment" ||
        (item.place == mlir::Place::syntax && special(op) == Special::count))
      continue;
    for (const Enumerant& decoration : enumerants_of(Kind::Decoration)) {
      if (std::tolower(decoration.name[0]) != item.name.front() ||
          snake_case(decoration.name) != item.name)
        continue;
      const Kind parameter = decoration.parameters[0].kind;
      if (decoration.parameters[1].kind != Kind::none || parameter == Kind::LiteralString) {
        fail(location_, "the attribute '{}' is not supported", item.name);
      }
      const Attribute& value = module_[item.value];
      const uint32_t word =
          enumeration_of(parameter) != Kind::none ? enumerant(value, parameter) : value.number;
      writer_.decorate(target, static_cast<spv::Decoration>(decoration.value),
                       {&word, parameter == Kind::none ? 0U : 1U});
    }
  }
}

Id Assembler::type(mlir::Type type) {
  if (!type) fail(location_, "this needs a type");
  if (types_[type] == 0) types_[type] = declare_type(module_[type]);
  return types_[type];
}

Id Assembler::declare_type(const mlir::TypeInfo& info) {
  std::vector<Id> members(info.members.size());
  std::ranges::transform(info.members, members.begin(),
                         [&](mlir::Type member) { return type(member); });
  const auto number = [&](size_t index) { return static_cast<uint32_t>(info.numbers[index]); };
  switch (info.kind) {
    case mlir::kind::integer:
      if (number(0) == 1) return writer_.type(spv::OpTypeBool);
      return writer_.type(spv::OpTypeInt, {number(0), info.numbers[1] == mlir::kSigned ? 1U : 0U});
    case mlir::kind::f16: return writer_.type(spv::OpTypeFloat, {16});
    case mlir::kind::bf16: return writer_.type(spv::OpTypeFloat, {16, 0});
    case mlir::kind::f32: return writer_.type(spv::OpTypeFloat, {32});
    case mlir::kind::f64: return writer_.type(spv::OpTypeFloat, {64});
    case mlir::kind::vector:
      if (info.numbers.size() != 1) break;
      return writer_.type(spv::OpTypeVector, {members[0], number(0)});
    case kMatrix: return writer_.type(spv::OpTypeMatrix, {members[0], number(0)});
    case kPointer: return writer_.type(spv::OpTypePointer, {number(0), members[0]});
    case kArray:
      members.push_back(info.name.empty() ? writer_.u32(number(0)) : symbol({.text = info.name}));
      [[fallthrough]];
    case kRuntimeArray: {
      const Id array = writer_.declare(
          info.kind == kArray ? spv::OpTypeArray : spv::OpTypeRuntimeArray, 0, members);
      if (number(1) != 0) writer_.decorate(array, spv::DecorationArrayStride, {number(1)});
      return array;
    }
    case kStructure: {
      const Id structure = writer_.declare(spv::OpTypeStruct, 0, members);
      for (size_t i = 0; i < info.numbers.size(); i += 3) {
        std::vector<uint32_t> words{structure, number(i), number(i + 1), number(i + 2)};
        if (info.numbers[i + 2] < 0) words.pop_back();
        if (info.numbers[i] < 0) words.erase(words.begin() + 1);
        writer_.add(Section::annotations,
                    info.numbers[i] < 0 ? spv::OpDecorate : spv::OpMemberDecorate, words);
      }
      return structure;
    }
    default: break;
  }
  fail(location_,
       "a type must be an 8/16/32/64-bit integer, a 16/32/64-bit float, i1, or made of those; "
       "found '{}'",
       info.spelling);
}

std::vector<uint32_t> Assembler::literal(const Attribute& value, mlir::Type type) const {
  const mlir::TypeInfo& info = module_[type];
  const bool is_integer = info.kind == mlir::kind::integer;
  const unsigned width = is_integer                      ? info.numbers[0]
                         : info.kind <= mlir::kind::bf16 ? 16
                         : info.kind == mlir::kind::f32  ? 32
                                                         : 64;
  if (value.kind != AttributeKind::integer && (is_integer || value.kind != AttributeKind::real)) {
    fail(location_, "expected a number of type '{}'", info.spelling);
  }
  uint64_t bits = value.number;
  if (const std::string text(value.text); !is_integer && !text.starts_with("0x")) {
    const double real = std::strtod(text.c_str(), nullptr);
    bits = info.kind == mlir::kind::bf16 ? to_bfloat(real)
           : width == 16                 ? to_half(real)
           : width == 32                 ? std::bit_cast<uint32_t>(static_cast<float>(real))
                                         : std::bit_cast<uint64_t>(real);
  } else if (bits > low_bits(width) && !fits_signed(value.number, width)) {
    fail(location_, "{} does not fit in '{}'", value.text, info.spelling);
  }
  bits = is_integer && info.numbers[1] == mlir::kSigned ? sign_extend(bits, width)
                                                        : bits & low_bits(width);
  std::vector<uint32_t> words{static_cast<uint32_t>(bits), static_cast<uint32_t>(bits >> 32)};
  words.resize(width > 32 ? 2 : 1);
  return words;
}

Id Assembler::constant(const Attribute& value, mlir::Type wanted, bool is_specializable) {
  constexpr uint64_t kMaxMembers = 65532;
  const auto make = [&](spv::Op opcode, Id of, Words words) {
    constexpr int kToSpecializable = spv::OpSpecConstant - spv::OpConstant;
    return is_specializable
               ? writer_.declare(static_cast<spv::Op>(opcode + kToSpecializable), of, words)
               : writer_.intern(opcode, of, words);
  };
  if (value.kind == AttributeKind::unit && !is_specializable)
    return writer_.intern(spv::OpConstantNull, type(wanted), {});
  if (value.kind == AttributeKind::dense && value.members.size() == 1) {
    return constant(module_[value.members[0].value], wanted, is_specializable);
  }
  const bool is_flag = value.text == "true" || value.text == "false";
  if (is_flag && (!wanted || module_[wanted].members.empty())) {
    return make(value.text == "true" ? spv::OpConstantTrue : spv::OpConstantFalse,
                wanted ? type(wanted) : writer_.type(spv::OpTypeBool), {});
  }
  const Id of = type(wanted);
  const mlir::TypeInfo& info = module_[wanted];
  if (info.members.empty()) return make(spv::OpConstant, of, literal(value, wanted));
  const bool is_list = value.kind == AttributeKind::array;
  const uint64_t count = info.kind == kStructure ? info.members.size()
                         : info.name.empty()     ? info.numbers[0]
                                                 : value.members.size();
  if (count > kMaxMembers || (is_list && value.members.size() != count) || is_specializable) {
    fail(location_, "this constant does not have the shape of '{}'", info.spelling);
  }
  std::vector<Id> parts;
  for (size_t i = 0; i < count; ++i) {
    const bool repeats = i > 0 && !is_list && info.kind != kStructure;
    parts.push_back(repeats ? parts[0]
                            : constant(is_list ? module_[value.members[i].value] : value,
                                       info.members[info.kind == kStructure ? i : 0]));
  }
  return make(spv::OpConstantComposite, of, parts);
}

}  // namespace wk::spirv
