// Arguments, calls, returns and inline assembly, whose values travel as dwords.
#include "legalize/legalizer.h"

namespace wk::legalize {

using ir::kI32;
using ir::Op;
using ir::ParameterFlag;
using ir::Type;
using ir::Value;

namespace {

constexpr unsigned kMaxBundle = 128;

bool is_scalar(const ir::Parameter& parameter) { return parameter.flags.has(ParameterFlag::inreg); }

void check_signature(const ir::Signature& signature, Location location) {
  if (signature.variadic) fail(location, "GPU code cannot take a variable number of arguments");
  for (const ir::Parameter& parameter : signature.parameters) {
    if (parameter.flags.has(ParameterFlag::nest))
      fail(location, "GPU code has no 'nest' parameters");
  }
}

}  // namespace

Type Legalizer::bundle_type(unsigned dwords) const {
  if (dwords > kMaxBundle) {
    fail(location(),
         "this value needs {} registers, and at most {} can be passed at once; use a pointer",
         dwords, kMaxBundle);
  }
  return dwords == 0 ? ir::kVoid : dwords == 1 ? kI32 : Type::vector(kI32, dwords);
}

Term Legalizer::bundle(Pieces dwords) {
  if (dwords.size() == 1) return dwords[0];
  return folder_.emit(Op::build, bundle_type(dwords.size()), dwords);
}

void Legalizer::unbundle(Term bundled, Type type, Terms& out) {
  dwords_.clear();
  for (unsigned i = 0; i < dword_count(bundled.type()); ++i) dwords_.push_back(bundled.dword(i));
  layout_.from_registers(type, dwords_, out);
}

void Legalizer::lower_arguments() {
  const std::vector<ir::Parameter>& parameters = function_.signature.parameters;
  check_signature(function_.signature, source_.location(source_.first(ir::Body::kEntry)));
  for (const ir::Parameter& parameter : parameters) check_type(parameter.type);
  Terms out;
  if (function_.is_kernel()) {
    const Term segment = folder_.emit(Op::kernarg_segment_ptr, ir::kI64, {});
    for (uint32_t i = 0; i < parameters.size(); ++i) {
      const uint32_t offset = placement_.argument_offsets[i];
      out.clear();
      if (parameters[i].flags.has(ParameterFlag::byref)) {
        out.push_back(segment + offset);
      } else {
        load(parameters[i].type, {segment, offset, AddressSpace::constant, true}, {}, out);
      }
      mapped_[Value{i}] = keep(out);
    }
    return;
  }

  Terms registers;
  for (const bool scalar : {true, false}) {
    for (const ir::Parameter& parameter : parameters) {
      if (is_scalar(parameter) != scalar) continue;
      for (unsigned i = layout_.register_count(parameter.type); i > 0; --i) {
        registers.push_back(folder_.term(result_.body.add_argument(kI32)));
      }
    }
    if (scalar) result_.scalar_arguments = registers.size();
  }
  std::array<size_t, 2> next{result_.scalar_arguments, 0};
  for (uint32_t i = 0; i < parameters.size(); ++i) {
    size_t& first = next[is_scalar(parameters[i]) ? 1 : 0];
    out.clear();
    layout_.from_registers(parameters[i].type, Pieces(registers).subspan(first), out);
    first += layout_.register_count(parameters[i].type);
    mapped_[Value{i}] = keep(out);
  }
}

void Legalizer::append_registers(const ir::Parameter& parameter, Pieces pieces, Terms& dwords) {
  const Type type = parameter.type;
  layout_.to_registers(type, pieces, dwords);
  if (!type.is_integer() || type.is_vector()) return;
  if (parameter.flags.has(ParameterFlag::signext))
    dwords.back() = sign_extend(dwords.back(), type.width());
  if (parameter.flags.has(ParameterFlag::zeroext))
    dwords.back() = zero_extend(dwords.back(), type.width());
}

void Legalizer::lower_call(Value v, Terms& out) {
  const ir::Signature& signature = module_.signatures[source_.imm(v)];
  check_signature(signature, location());
  Terms operands{operand(v, 0)[0]};
  if (operands[0].type() != ir::kI64) unsupported(v);
  uint64_t scalar_dwords = 0;
  for (const bool scalar : {true, false}) {
    for (size_t i = 0; i < signature.parameters.size(); ++i) {
      const ir::Parameter& parameter = signature.parameters[i];
      if (is_scalar(parameter) == scalar) append_registers(parameter, operand(v, i + 1), operands);
    }
    if (scalar) scalar_dwords = operands.size() - 1;
  }
  const Type result = bundle_type(layout_.register_count(source_.type(v)));
  unbundle(folder_.emit(Op::call, result, operands, scalar_dwords), source_.type(v), out);
}

void Legalizer::lower_return(Value v) {
  const ir::Signature& signature = function_.signature;
  Terms scalars;
  Terms vectors;
  const Pieces returned = source_.operands(v).empty() ? Pieces{} : operand(v, 0);
  if (signature.convention == ir::CallingConvention::amdgpu_ps ||
      signature.convention == ir::CallingConvention::amdgpu_cs) {
    // A shader hands its integers on in SGPRs.
    Pieces rest = returned;
    layout_.for_each_leaf(signature.result.type, 0, [&](Type leaf, uint64_t) {
      layout_.to_registers(leaf, rest, leaf.is_float() ? vectors : scalars);
      rest = rest.subspan(layout_.count(leaf));
    });
  } else {
    append_registers(signature.result, returned, vectors);
  }
  const size_t scalar_dwords = scalars.size();
  scalars.insert(scalars.end(), vectors.begin(), vectors.end());
  bundle_type(scalars.size());
  // A terminator's immediate is its list of blocks, so the count is a last operand.
  scalars.push_back(folder_.i32(scalar_dwords));
  folder_.emit(Op::ret, ir::kVoid, scalars);
}

void Legalizer::lower_inline_asm(Value v, Terms& out) {
  Terms operands;
  const auto check = [&](Type type) {
    if (type.is_aggregate() || type.element() == ir::kI1) {
      fail(location(), "inline assembly cannot take or give a value of type {}",
           module_.layout.name_of(type));
    }
  };
  for (size_t i = 0; i < source_.operands(v).size(); ++i) {
    check(operand_type(v, i));
    const Pieces input = operand(v, i);
    dwords_.clear();
    layout_.pack(operand_type(v, i), input, dwords_);
    operands.push_back(bundle(dwords_));
  }
  const auto size_of = [&](Type leaf) { return divide_up(layout_.bits(leaf) * leaf.lanes(), 32); };
  unsigned total = 0;
  layout_.for_each_leaf(source_.type(v), 0, [&](Type leaf, uint64_t) {
    check(leaf);
    operands.push_back(folder_.i32(size_of(leaf)));
    total += size_of(leaf);
  });
  const Term results = folder_.emit(Op::inline_asm, bundle_type(total), operands, source_.imm(v));
  unsigned next = 0;
  layout_.for_each_leaf(source_.type(v), 0, [&](Type leaf, uint64_t) {
    dwords_.clear();
    while (dwords_.size() < size_of(leaf)) dwords_.push_back(results.dword(next++));
    layout_.unpack(leaf, dwords_, out);
  });
}

}  // namespace wk::legalize
