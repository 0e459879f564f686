// Arithmetic, comparisons, conversions and calls.
#include <spirv/unified1/GLSL.std.450.h>

#include "spirv/codegen/emitter.h"
#include "spirv/codegen/portable.h"
#include "spirv/format/operations.h"

namespace wk::spirv {
namespace {

using ir::kI1;
using ir::kI32;
using ir::Op;
using ir::Predicate;
using ir::Type;

constexpr Type kDwordPair = Type::vector(kI32, 2);

struct Row {
  spv::Op opcode;
  Class operands;
  Op op;
  Predicate predicate;
};

using enum ir::Predicate;
constexpr Row kRows[] = {
#define WK_LANEWISE(name, form, result, operands, op, ...) \
  {spv::Op##name, Class::operands, Op::op, __VA_ARGS__},
#include "spirv/format/operations.def"
#undef WK_LANEWISE
};

// The rows turned around: by operation, and by predicate.
struct Opcodes {
  std::array<spv::Op, 256> numeric{};
  std::array<spv::Op, 256> logical{};
  std::array<spv::Op, 64> comparison{};
};

constexpr Opcodes kOpcodes = [] {
  Opcodes opcodes;
  for (const Row& row : kRows) {
    if (row.operands == Class::boolean) {
      opcodes.logical[static_cast<size_t>(row.op)] = row.opcode;
    } else if (row.op == Op::icmp || row.op == Op::fcmp) {
      opcodes.comparison[static_cast<size_t>(row.predicate)] = row.opcode;
    } else {
      opcodes.numeric[static_cast<size_t>(row.op)] = row.opcode;
    }
  }
  opcodes.numeric[static_cast<size_t>(Op::fptrunc)] = spv::OpFConvert;
  opcodes.numeric[static_cast<size_t>(Op::select)] = spv::OpSelect;
  return opcodes;
}();

GLSLstd450 glsl_number(Op op) {
  switch (op) {
    case Op::abs: return GLSLstd450SAbs;
    case Op::smin: return GLSLstd450SMin;
    case Op::smax: return GLSLstd450SMax;
    case Op::umin: return GLSLstd450UMin;
    case Op::umax: return GLSLstd450UMax;
    case Op::cttz: return GLSLstd450FindILsb;
    case Op::fabs: return GLSLstd450FAbs;
    case Op::floor: return GLSLstd450Floor;
    case Op::ceil: return GLSLstd450Ceil;
    case Op::ftrunc: return GLSLstd450Trunc;
    case Op::rint: return GLSLstd450RoundEven;
    case Op::minnum: return GLSLstd450NMin;
    case Op::maxnum: return GLSLstd450NMax;
    case Op::fmuladd: return GLSLstd450Fma;
    case Op::rsq: return GLSLstd450InverseSqrt;
    case Op::native_sqrt: return GLSLstd450Sqrt;
    default: return GLSLstd450Bad;
  }
}

}  // namespace

Id Emitter::id(Value v) {
  if (variables_[v] != 0 && !structure_->still_dominates(body_.block_of(v), block_)) {
    return emit(spv::OpLoad, body_.type(v), {variables_[v]});
  }
  if (ids_[v] != 0) return ids_[v];
  if (!body_.is_constant(v)) bug("a value is used before it is written");
  // Legal form masks away junk that an undefined value would spread.
  return ids_[v] =
             declarations_.constant(body_.type(v), body_.op(v) == Op::undef ? 0 : body_.imm(v));
}

Words Emitter::operands(Value v, unsigned first) {
  words_.clear();
  for (const Value operand : body_.operands(v).subspan(first)) words_.push_back(id(operand));
  return words_;
}

Id Emitter::bitcast(Id x, Type from, Type to) {
  return declarations_.type(from) == declarations_.type(to) ? x : emit(spv::OpBitcast, to, {x});
}

Id Emitter::join(Words dwords, Type type) {
  const Type whole = Type::vector(kI32, dwords.size());
  return bitcast(emit(spv::OpCompositeConstruct, whole, dwords), whole, type);
}

Id Emitter::extract(Id x, Type type, unsigned dword) {
  return emit(spv::OpCompositeExtract, kI32,
              {type.is_vector() ? x : bitcast(x, type, kDwordPair), dword});
}

Id Emitter::write_direct(Value v, spv::Op opcode) {
  const Id result = emit(opcode, body_.type(v), operands(v));
  if (opcode >= spv::OpFAdd && opcode <= spv::OpFDiv && body_.type(v).is_float() &&
      !body_.flags(v).has_all({ir::Flag::contract, ir::Flag::reassoc})) {
    writer_.decorate(result, spv::DecorationNoContraction);
  }
  return result;
}

Id Emitter::write_glsl(Value v, uint32_t number) {
  const Id result = writer_.glsl(number, declarations_.type(body_.type(v)), operands(v));
  if (number == GLSLstd450Fma) writer_.decorate(result, spv::DecorationNoContraction);
  return result;
}

Id Emitter::write_comparison(Value v) {
  const Predicate predicate = body_.predicate(v);
  if (predicate != f_ord && predicate != f_uno) {
    return write_direct(v, kOpcodes.comparison[static_cast<size_t>(predicate)]);
  }
  // Their own instructions are for OpenCL alone.
  const Id first = emit(spv::OpIsNan, kI1, {operand(v, 0)});
  const Id either = emit(spv::OpLogicalOr, kI1, {first, emit(spv::OpIsNan, kI1, {operand(v, 1)})});
  return predicate == f_uno ? either : emit(spv::OpLogicalNot, kI1, {either});
}

Id Emitter::write_shift(Value v, spv::Op opcode) {
  Id amount = operand(v, 1);
  if (!body_.is_constant(body_.operand(v, 1))) {
    amount = emit(spv::OpBitwiseAnd, kI32, {amount, u32(body_.type(v).width() - 1)});
  }
  return emit(opcode, body_.type(v), {operand(v, 0), amount});
}

// AMD's field wraps its offset and width, and stops at the word's end.
Id Emitter::write_bit_field(Value v) {
  const Value given_offset = body_.operand(v, 1);
  const Value given_width = body_.operand(v, 2);
  Id offset = id(given_offset);
  Id width = id(given_width);
  if (body_.op(given_offset) != Op::constant || body_.op(given_width) != Op::constant ||
      body_.imm(given_offset) + body_.imm(given_width) >= 32) {
    offset = emit(spv::OpBitwiseAnd, kI32, {offset, u32(31)});
    const Id room = emit(spv::OpISub, kI32, {u32(32), offset});
    width = writer_.glsl(GLSLstd450UMin, declarations_.type(kI32),
                         {emit(spv::OpBitwiseAnd, kI32, {width, u32(31)}), room});
  }
  return emit(body_.op(v) == Op::ubfe ? spv::OpBitFieldUExtract : spv::OpBitFieldSExtract, kI32,
              {operand(v, 0), offset, width});
}

Id Emitter::write_leading_zeros(Value v) {
  const Id highest = write_glsl(v, GLSLstd450FindUMsb);
  const Id none = emit(spv::OpShiftRightArithmetic, kI32, {highest, u32(31)});
  return emit(spv::OpBitwiseOr, kI32, {emit(spv::OpISub, kI32, {u32(31), highest}), none});
}

Id Emitter::write_high_product(Value v) {
  const Id dword = declarations_.type(kI32);
  const Id halves =
      writer_.value(body_.op(v) == Op::umul_hi ? spv::OpUMulExtended : spv::OpSMulExtended,
                    writer_.type(spv::OpTypeStruct, {dword, dword}), operands(v));
  return emit(spv::OpCompositeExtract, kI32, {halves, 1});
}

Id Emitter::write_call(Value v) {
  const bool is_call = body_.op(v) == Op::call;
  operands(v, is_call ? 1 : 0);
  constexpr size_t kMaxParameters = 255;
  if (words_.size() > kMaxParameters) {
    fail(body_.location(v), "this call passes {} dwords, and SPIR-V allows {}; use a pointer",
         words_.size(), kMaxParameters);
  }
  words_.insert(words_.begin(), is_call ? output_.functions[body_.global(body_.operand(v, 0))]
                                        : declarations_.routine(body_.op(v), body_.type(v)));
  return emit(spv::OpFunctionCall, body_.type(v), words_);
}

Id Emitter::write_value(Value v) {
  const Op op = body_.op(v);
  const Type type = body_.type(v);
  const spv::Op opcode =
      (type == kI1 ? kOpcodes.logical : kOpcodes.numeric)[static_cast<size_t>(op)];
  switch (op) {
    case Op::icmp:
    case Op::fcmp: return write_comparison(v);
    case Op::shl:
    case Op::lshr:
    case Op::ashr: return write_shift(v, opcode);
    case Op::ubfe:
    case Op::sbfe: return write_bit_field(v);
    case Op::ctlz: return write_leading_zeros(v);
    case Op::umul_hi:
    case Op::smul_hi: return write_high_product(v);
    case Op::bitcast: return bitcast(operand(v, 0), operand_type(v, 0), type);
    case Op::build: return join(operands(v), type);
    case Op::extractvalue: return extract(operand(v, 0), operand_type(v, 0), body_.imm(v));
    // These only stand beside a narrow access, which loads zeros above its bits.
    case Op::zext:
    case Op::trunc: return operand(v, 0);
    case Op::sext:
      return emit(spv::OpBitFieldSExtract, kI32,
                  {operand(v, 0), u32(0), u32(operand_type(v, 0).width())});
    case Op::ptr_add: return 0;  // Part of its access.
    case Op::load:
    case Op::store:
    case Op::atomicrmw:
    case Op::cmpxchg: return write_access(v);
    default: break;
  }
  if (op == Op::call || is_routine(body_, v)) return write_call(v);
  if (opcode != spv::OpNop) return write_direct(v, opcode);
  if (const GLSLstd450 number = glsl_number(op)) return write_glsl(v, number);
  return write_intrinsic(v);
}

}  // namespace wk::spirv
