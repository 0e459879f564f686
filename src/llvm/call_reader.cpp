#include "llvm/call_reader.h"

#include <optional>

#include "llvm/attributes.h"

namespace wk::llvm {

using ir::Op;
using ir::Type;
using ir::Value;

Value CallReader::read(ir::Function& caller, const Emitter& out) {
  const ir::Flags flags = values_.flags(Op::call);
  signature_.convention = read_calling_convention(in_);
  signature_.result = {};
  signature_.parameters.clear();
  operands_.clear();
  read_parameter_attributes(in_, types_, signature_.result);
  AddressSpace space = AddressSpace::flat;
  types_.accept_address_space(space);
  signature_.result.type = in_.accept("token") ? kOpaqueType : types_.result_type();
  const size_t fixed_count = in_.peek() == '(' ? read_fixed_parameter_count() : kAllFixed;
  signature_.variadic = fixed_count != kAllFixed;

  std::optional<Name> name;
  if (in_.peek() == '@') name = in_.name();
  if (name && is_reserved(name->text)) return read_intrinsic(*name, flags, caller, out);
  if (signature_.result.type == kOpaqueType) fail(out.location(), "tokens are not supported");
  if (!name && in_.accept("asm")) return read_inline_asm(out);

  const Type pointer = Type::pointer(space);
  operands_.push_back(name ? values_.global(*name, pointer) : values_.value(pointer));
  read_arguments();
  skip_ending();
  if (signature_.parameters.size() > fixed_count) signature_.parameters.resize(fixed_count);
  const uint32_t signature = callees_.index_of(signature_);
  const Value call = out.emit(Op::call, signature_.result.type, operands_, signature, flags);
  return signature_.result.type.is_void() ? Value{} : call;
}

// At the parameters of a function type. The arguments repeat all that it says but this.
size_t CallReader::read_fixed_parameter_count() {
  size_t count = 0;
  in_.expect('(');
  for (; !in_.accept(')'); ++count) {
    if (count > 0) in_.expect(',');
    if (in_.accept("...")) {
      in_.expect(')');
      return count;
    }
    types_.any_type();
  }
  return kAllFixed;
}

void CallReader::read_constraint() {
  const Location start = in_.location();
  in_.expect('!');
  check_float_constraint(in_.string(), start);
}

void CallReader::read_arguments(bool is_constrained) {
  in_.expect('(');
  if (in_.accept(')')) return;
  do {
    if (is_constrained && in_.accept("metadata")) {
      read_constraint();
      continue;
    }
    const Location start = in_.location();
    ir::Parameter& parameter = signature_.parameters.emplace_back();
    parameter.type = types_.value_type();
    read_parameter_attributes(in_, types_, parameter, start);
    operands_.push_back(values_.value(parameter.type));
  } while (in_.accept(','));
  in_.expect(')');
}

// Operand bundles only restrict transformations that are never made here.
void CallReader::skip_ending() {
  skip_call_attributes(in_);
  if (in_.peek() == '[') in_.skip_group();
}

Value CallReader::read_intrinsic(const Name& name, ir::Flags flags, ir::Function& caller,
                                 const Emitter& out) {
  const Intrinsic& intrinsic = globals_.intrinsic(name);
  const auto lower = [&] { return lower_intrinsic(out, intrinsic, signature_, operands_, flags); };
  Value result;
  if (intrinsic.form == Intrinsic::Form::read_register) {
    result = lower();
    in_.expect('(');
    in_.expect("metadata");
    metadata_.read_node({Annotation::Meaning::register_name, &caller, result});
    in_.expect(')');
  } else {
    if (intrinsic.form == Intrinsic::Form::ignored && in_.peek() == '(') {
      in_.skip_group();
    } else {
      read_arguments(intrinsic.form == Intrinsic::Form::constrained);
    }
    result = lower();
  }
  skip_ending();
  return result;
}

Value CallReader::read_inline_asm(const Emitter& out) {
  ir::InlineAsm assembly{.has_side_effects = in_.accept("sideeffect")};
  in_.accept("alignstack");
  in_.accept("inteldialect");
  in_.accept("unwind");
  assembly.text = in_.string();
  in_.expect(',');
  assembly.constraints = in_.string();
  read_arguments();
  skip_ending();

  const Type type = signature_.result.type;
  const Value call = out.emit(Op::inline_asm, type, operands_, callees_.add(std::move(assembly)));
  return type.is_void() ? Value{} : call;
}

}  // namespace wk::llvm
