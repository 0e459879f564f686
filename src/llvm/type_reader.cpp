#include "llvm/type_reader.h"

#include "llvm/word_map.h"

namespace wk::llvm {
namespace {

using ir::Type;

constexpr auto kRareTypes = make_word_map<Type>({
    {"half", ir::kF16},
    {"bfloat", ir::kBF16},
    {"double", ir::kF64},
    {"x86_fp80", Type::scalar(ir::TypeKind::x86_fp80)},
    {"fp128", Type::scalar(ir::TypeKind::fp128)},
    {"void", ir::kVoid},
    {"opaque", kOpaqueType},
    {"label", kOpaqueType},
    {"metadata", kOpaqueType},
    {"token", kOpaqueType},
});

}  // namespace

bool TypeReader::at_suffix() const {
  return in_.peek() == '*' || in_.peek() == '(' ||
         (in_.peek() == 'a' && in_.peek(1) == 'd' && in_.peek_word() == "addrspace");
}

Type TypeReader::any_type() {
  Type type = base_type();
  while (at_suffix()) {
    const Location start = in_.location();
    const bool is_function = in_.peek() == '(';
    if (is_function) in_.skip_group();
    AddressSpace space = AddressSpace::flat;
    if (!accept_address_space(space) && is_function && in_.peek() != '*') {
      in_.seek(start);
      break;
    }
    in_.expect('*');
    type = Type::pointer(space);
  }
  return type;
}

Type TypeReader::result_type() {
  const Location start = in_.location();
  const Type type = any_type();
  if (type == kOpaqueType) fail_without_values(type, start);
  return type;
}

Type TypeReader::value_type() {
  const Location start = in_.location();
  const Type type = result_type();
  if (type.is_void()) fail_without_values(type, start);
  return type;
}

Type TypeReader::pointee_type() {
  const Location start = in_.location();
  Type pointee;
  Type type = in_.peek() == '%' ? resolve(in_.name()) : base_type();
  for (AddressSpace space{}; accept_address_space(space), in_.accept('*'); space = {}) {
    pointee = std::exchange(type, Type::pointer(space));
  }
  if (pointee.kind() == ir::TypeKind::void_type) {
    fail(start, "the size of what this parameter points to is unknown; write it, as in byval(i32)");
  }
  return pointee;
}

bool TypeReader::accept_address_space(AddressSpace& space) {
  if (!in_.accept("addrspace")) return false;
  in_.expect('(');
  const Location start = in_.location();
  if (in_.peek() == '"') {
    const std::string_view role = in_.string();
    if (role != "A" && role != "G" && role != "P") fail(start, "unknown address space");
    space = role == "A"   ? layout_.stack_space()
            : role == "G" ? AddressSpace::global
                          : AddressSpace::flat;
  } else {
    space = address_space(in_.number(), start);
  }
  in_.expect(')');
  return true;
}

Type TypeReader::base_type() {
  if (in_.accept("float")) return ir::kF32;
  if (in_.accept("i32")) return ir::kI32;
  if (in_.accept("ptr")) {
    AddressSpace space = AddressSpace::flat;
    accept_address_space(space);
    return Type::pointer(space);
  }
  if (in_.peek() == 'i' && is_digit(in_.peek(1))) return read_integer();
  if (const Type* type = in_.accept_from(kRareTypes)) return *type;
  if (in_.peek() == '%') return named_type();

  const NestingGuard guard(depth_, in_.location());
  switch (in_.peek()) {
    case '<': return read_vector();
    case '[': return read_array();
    case '{': return read_structure(false);
    default: in_.fail_expecting("a type that AMD GPUs support");
  }
}

Type TypeReader::read_integer() {
  const Location start = in_.location();
  in_.advance(1);
  return integer_type(in_.number(), start);
}

Type TypeReader::read_vector() {
  const Location start = in_.location();
  in_.expect('<');
  if (in_.peek() == '{') {
    const Type packed = read_structure(true);
    in_.expect('>');
    return packed;
  }
  if (in_.accept("vscale")) fail(start, "scalable vectors are not supported");
  const uint64_t lanes = in_.number();
  in_.expect("x");
  const Type element = value_type();
  in_.expect('>');
  return vector_type(element, lanes, start);
}

Type TypeReader::member_type() {
  const Location start = in_.location();
  const Type type = any_type();
  if (type.is_void()) fail(start, "a member cannot be void");
  return type;
}

Type TypeReader::read_array() {
  const Location start = in_.location();
  in_.expect('[');
  const uint64_t length = in_.number();
  in_.expect("x");
  const Type element = member_type();
  in_.expect(']');
  return array_type(layout_, element, length, start);
}

Type TypeReader::read_structure(bool packed) {
  const Location start = in_.location();
  std::vector<Type> members;
  in_.expect('{');
  if (in_.peek() != '}') {
    do members.push_back(member_type());
    while (in_.accept(','));
  }
  in_.expect('}');
  return structure_type(layout_, members, packed, start);
}

Type TypeReader::named_type() {
  const Name name = in_.name();
  // What a pointer points to does not matter, and leaving it unread breaks cycles.
  const bool is_pointee = at_suffix() && (in_.peek() != '(' || depth_ > 0);
  return is_pointee ? kOpaqueType : resolve(name);
}

Type TypeReader::resolve(const Name& name) {
  const NamedType entry = named_[name];
  if (!entry.type.is_void()) return entry.type;
  if (!entry.body.known()) {
    fail(name.location, "the type '%{}' is not defined; define it before this use",
         name.spelling());
  }
  const Location resume = in_.location();
  named_[name].type = kOpaqueType;  // What it is if it contains itself.
  in_.seek(entry.body);
  const Type type = member_type();
  in_.seek(resume);
  return named_[name].type = type;
}

void TypeReader::read_definition() {
  const Name name = in_.name();
  in_.expect('=');
  in_.expect("type");
  if (named_[name].body.known())
    fail(name.location, "the type '%{}' is defined twice", name.spelling());
  named_[name].body = in_.location();
  defined_.push_back(name);
  if (in_.peek() == '{' || in_.peek() == '<' || in_.peek() == '[') {
    in_.skip_group();
  } else {
    any_type();
  }
  while (at_suffix()) {
    if (in_.peek() == '(') in_.skip_group();
    if (!in_.accept('*')) in_.accept("addrspace");
  }
}

void TypeReader::finish() {
  for (const Name& name : defined_) resolve(name);
}

}  // namespace wk::llvm
