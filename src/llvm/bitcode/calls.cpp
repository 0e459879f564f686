// Calls: of functions, of intrinsics and of inline assembly.
#include "llvm/bitcode/function_reader.h"

namespace wk::llvm::bitcode {

using ir::Op;
using ir::Type;
using ir::Value;

Value FunctionReader::read_call(const Emitter& out) {
  // | has flags: 1 | notail, typed, musttail: 3 | convention: 13 | tail: 1 |
  const uint64_t attributes = record_->next();
  const uint64_t bits = record_->next();
  const ir::Flags own_flags = (bits >> 17 & 1) != 0 ? flags(Op::call) : ir::Flags{};
  const Types::Function type = types_.function(record_->next(), here());
  signature_.convention = convention_of(bits >> 1 & low_bits(13), here());
  signature_.result = {types_.any_type(type.result, here())};
  signature_.parameters.clear();
  signature_.variadic = type.is_variadic;
  operands_.clear();

  const Operand callee = operand();
  Symbol* const symbol = values_.symbol(callee.id);
  if (symbol != nullptr && is_reserved(symbol->name))
    return read_intrinsic(*symbol, type, attributes, own_flags, out);
  const Type result = signature_.result.type;
  if (result == kOpaqueType) fail(here(), "tokens are not supported");
  Value call;
  if (const Record constant = values_.record_of(callee.id, here());
      static_cast<ConstantCode>(constant.code) == ConstantCode::inline_asm) {
    read_arguments(type, attributes);
    call = read_inline_asm(constant, out);
  } else {
    operands_.push_back(make(callee));
    read_arguments(type, attributes);
    signature_.parameters.resize(type.parameters.size());
    const uint32_t index = tables_.callees.index_of(signature_);
    call = out.emit(Op::call, result, operands_, index, own_flags);
  }
  return result.is_void() ? Value{} : call;
}

void FunctionReader::read_arguments(const Types::Function& type, uint64_t attributes,
                                    bool is_constrained) {
  for (const uint64_t parameter : type.parameters) {
    if (is_constrained && types_.is_metadata(parameter, here())) {
      check_float_constraint(tables_.nodes.string(relative_id(), here()), here());
      continue;
    }
    signature_.parameters.push_back({types_.value_type(parameter, here())});
    operands_.push_back(value(signature_.parameters.back().type));
  }
  while (type.is_variadic && !record_->empty()) {
    operands_.push_back(typed_value());
    signature_.parameters.push_back({body_->type(operands_.back())});
  }
  tables_.attributes.apply(attributes, signature_, here());
}

Value FunctionReader::read_intrinsic(Symbol& callee, const Types::Function& type,
                                     uint64_t attributes, ir::Flags flags, const Emitter& out) {
  using enum Intrinsic::Form;
  if (callee.intrinsic == nullptr) callee.intrinsic = &intrinsic_named(callee.name, here());
  const Intrinsic::Form form = callee.intrinsic->form;
  if (form != ignored && form != read_register)
    read_arguments(type, form == memory ? attributes : 0, form == constrained);
  const Value result = lower_intrinsic(out, *callee.intrinsic, signature_, operands_, flags);
  if (form == read_register) register_reads_.emplace_back(result, relative_id());
  return result;
}

Value FunctionReader::read_inline_asm(Record assembly, const Emitter& out) {
  assembly.next();  // Its type.
  const bool has_side_effects = (assembly.next() & 1) != 0;
  const uint32_t index = tables_.callees.add(
      {assembly.text(assembly.next()), assembly.text(assembly.next()), has_side_effects});
  return out.emit(Op::inline_asm, signature_.result.type, operands_, index);
}

}  // namespace wk::llvm::bitcode
