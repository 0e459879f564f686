// The core instructions on numbers, composites and matrices.
#include <cmath>

#include "spirv/format/operations.h"
#include "spirv/import/importer.h"

namespace wk::spirv {

using ir::kI32;
using ir::Op;
using ir::Type;
using enum ir::Predicate;

Number Importer::compute_lane(size_t i) {
  const Number a = lane(0, i);
  const Number b = it_->size() > 1 ? lane(1, i) : a;
  const Type type = result_type();
  switch (it_->opcode) {
    case spv::OpSNegate: return -a;
    case spv::OpNot:
    case spv::OpLogicalNot: return ~a;
    case spv::OpIsNan: return a.is(f_uno, a);
    case spv::OpIsInf: return a.apply(Op::fabs).is(f_oeq, HUGE_VAL);
    case spv::OpBitCount: return a.apply(Op::ctpop).resized(type);
    case spv::OpFMod: return a - b * (a / b).apply(Op::floor);
    case spv::OpSMod: {
      const Number rest = a.apply(Op::srem, b);
      return select(rest.is(ne, 0) & (rest ^ b).is(slt, 0), rest + b, rest);
    }
    case spv::OpQuantizeToF16: {
      const Number rounded = a.resized(ir::kF16).resized(type);
      return select(rounded.apply(Op::fabs).is(f_olt, 0x1p-14), a.like(0.0).apply(Op::copysign, a),
                    rounded);
    }
    default: break;
  }
  const auto [op, predicate] = meaning_of(it_->opcode, type, a.type());
  if (op == Op::icmp || op == Op::fcmp) return a.is(predicate, b);
  // Too long a shift gives some value in SPIR-V, where in the IR it would spoil all that follows.
  if (lanewise(it_->opcode)->form == Form::shift)
    return a.apply(op, b.resized(type) & (type.width() - 1));
  return it_->size() > 1 ? a.apply(op, b) : a.to(type, op);
}

// A field may be empty or fill the word, and no shift may be as long as the word.
Number Importer::bit_field(size_t i) {
  const Number base = lane(0, i);
  const size_t last = it_->size() - 1;
  const Number offset = lane(last - 1).resized(base.type()) & (base.width() - 1);
  const Number count = lane(last).resized(base.type());
  const Number spare = -count & (base.width() - 1);
  if (it_->opcode == spv::OpBitFieldInsert) {
    const Number mask = base.like(-1) >> spare << offset;
    return select(count.is(ne, 0), (base & ~mask) | (lane(1, i) << offset & mask), base);
  }
  const Op down = it_->opcode == spv::OpBitFieldSExtract ? Op::ashr : Op::lshr;
  return select(count.is(ne, 0), (base >> offset << spare).apply(down, spare), 0);
}

// The low parts, then the high parts or the carries.
void Importer::import_extended_arithmetic() {
  const size_t lanes = operand(0).size();
  results_.resize(2 * lanes);
  for (size_t i = 0; i < lanes; ++i) {
    const Number a = lane(0, i);
    const Number b = lane(1, i);
    Number& low = results_[i];
    Number& high = results_[lanes + i];
    if (it_->opcode == spv::OpIAddCarry) {
      low = a + b;
      high = low.is(ult, a).resized(a.type());
    } else if (it_->opcode == spv::OpISubBorrow) {
      low = a - b;
      high = a.is(ult, b).resized(a.type());
    } else {
      low = a * b;
      high = a.apply(it_->opcode == spv::OpUMulExtended ? Op::umul_hi : Op::smul_hi, b);
    }
  }
}

void Importer::import_integer_dot() {
  const bool accumulates = it_->opcode >= spv::OpSDotAccSat;
  const auto kind =
      static_cast<spv::Op>(it_->opcode - (accumulates ? spv::OpSDotAccSat - spv::OpSDot : 0));
  const bool is_packed = operand(0).size() == 1;
  const auto factor = [&](size_t index, size_t i, bool is_signed) {
    const Number x = is_packed ? (lane(index) >> 8 * i).resized(ir::kI8) : lane(index, i);
    return x.resized(result_type(), is_signed);
  };
  if (!result_type().is_integer()) refuse("must give an integer");
  Number sum = constant(result_type(), 0);
  for (size_t i = 0; i < (is_packed ? 4 : operand(0).size()); ++i) {
    const Number first = factor(0, i, kind != spv::OpUDot);
    sum = sum + first * factor(1, i, kind == spv::OpSDot);
  }
  give(accumulates ? sum.apply(kind == spv::OpUDot ? Op::uadd_sat : Op::sadd_sat, lane(2)) : sum);
}

// The same bits as `count` scalars of another type.
void Importer::regroup_bits(Numbers parts, Type type, size_t count) {
  if (parts.empty() || parts.size() > 16 || count > 16 ||
      parts.size() * parts[0].width() != count * type.width()) {
    refuse("must keep the number of bits");
  }
  if (parts.size() == count) {
    for (const Number part : parts) give(part.as(type));
    return;
  }
  std::vector<ir::Value> values;
  for (const Number part : parts) values.push_back(part.value);
  const Number whole = parts.size() == 1
                           ? parts[0]
                           : emit(Op::build, Type::vector(parts[0].type(), parts.size()), values);
  if (count == 1) return give(whole.as(type));
  const Number regrouped = whole.as(Type::vector(type, count));
  for (size_t i = 0; i < count; ++i)
    give(regrouped.to(type, Op::extractelement, constant(kI32, i)));
}

Number Importer::dot(Numbers a, Numbers b) {
  if (a.empty() || a.size() != b.size()) refuse("needs vectors of one length");
  Number sum = a[0] * b[0];
  const bool may_fuse = site_.fast_math.has(ir::Flag::contract);
  for (size_t i = 1; i < a.size(); ++i)
    sum = may_fuse ? a[i].apply(Op::fmuladd, b[i], sum) : sum + a[i] * b[i];
  return sum;
}

bool Importer::import_arithmetic() {
  if (lanewise(it_->opcode)) {
    give_each([&](size_t i) { return compute_lane(i); });
    return true;
  }
  switch (it_->opcode) {
    case spv::OpBitFieldInsert:
    case spv::OpBitFieldSExtract:
    case spv::OpBitFieldUExtract: give_each([&](size_t i) { return bit_field(i); }); break;
    case spv::OpIAddCarry:
    case spv::OpISubBorrow:
    case spv::OpUMulExtended:
    case spv::OpSMulExtended: import_extended_arithmetic(); break;
    case spv::OpSDot:
    case spv::OpUDot:
    case spv::OpSUDot:
    case spv::OpSDotAccSat:
    case spv::OpUDotAccSat:
    case spv::OpSUDotAccSat: import_integer_dot(); break;
    case spv::OpBitcast: regroup_bits(operand(0), result_type(), count_of(it_->type)); break;
    case spv::OpConvertUToPtr:
    case spv::OpConvertPtrToU: give(lane(0).resized(result_type())); break;
    case spv::OpSelect:
      give_each([&](size_t i) { return select(lane(0, i), lane(1, i), lane(2, i)); });
      break;
    case spv::OpAny:
    case spv::OpAll:
      give(lane(0));
      for (const Number x : operand(0).subspan(1)) {
        results_[0] = it_->opcode == spv::OpAny ? results_[0] | x : results_[0] & x;
      }
      break;
    default: return false;
  }
  return true;
}

bool Importer::import_composite() {
  const Instruction& it = *it_;
  switch (it.opcode) {
    case spv::OpCopyObject:
    case spv::OpCopyLogical:
    case spv::OpCompositeConstruct:
      count_of(it.type);
      for (const Id part : it.operands) give(scalars(part));
      break;
    case spv::OpCompositeExtract: {
      Id type = binary_[it[0]].type;
      const uint64_t first = globals_.descend(it, type, it.from(1));
      give(operand(0).subspan(first, count_of(type)));
      break;
    }
    case spv::OpCompositeInsert: {
      Id type = it.type;
      give(operand(1));
      const uint64_t first = globals_.descend(it, type, it.from(2));
      std::ranges::copy(operand(0), results_.data() + first);
      break;
    }
    case spv::OpVectorShuffle:
      for (const uint32_t index : it.from(2)) {
        const size_t first_count = operand(0).size();
        give(index == ~uint32_t{0} ? lane(0)
             : index < first_count ? lane(0, index)
                                   : lane(1, index - first_count));
      }
      break;
    case spv::OpVectorExtractDynamic:
      give(lane(0));
      for (size_t i = 1; i < operand(0).size(); ++i)
        results_[0] = select(lane(1).is(eq, i), lane(0, i), results_[0]);
      break;
    case spv::OpVectorInsertDynamic:
      give_each([&](size_t i) { return select(lane(2).is(eq, i), lane(1), lane(0, i)); });
      break;
    default: return false;
  }
  return true;
}

// Matrices are lists of columns. A vector is one row on the left, and one column on the right.
void Importer::multiply_matrices(size_t inner) {
  const Numbers left = operand(0);
  const Numbers right = operand(1);
  if (inner == 0 || inner > 4 || left.size() > 16 || left.size() % inner != 0 ||
      right.size() % inner != 0) {
    refuse("needs operands whose shapes agree");
  }
  const size_t rows = left.size() / inner;
  for (size_t start = 0; start < right.size(); start += inner) {
    for (size_t row = 0; row < rows; ++row) {
      std::array<Number, 4> line;
      for (size_t k = 0; k < inner; ++k) line[k] = left[k * rows + row];
      give(dot({line.data(), inner}, right.subspan(start, inner)));
    }
  }
}

bool Importer::import_matrix() {
  const size_t columns = it_->size() == 0 ? 0 : globals_.member_count(binary_[(*it_)[0]].type);
  switch (it_->opcode) {
    case spv::OpDot: give(dot(operand(0), operand(1))); break;
    case spv::OpVectorTimesScalar:
    case spv::OpMatrixTimesScalar: give_each([&](size_t i) { return lane(0, i) * lane(1); }); break;
    case spv::OpOuterProduct: multiply_matrices(1); break;
    case spv::OpVectorTimesMatrix:
    case spv::OpMatrixTimesVector:
    case spv::OpMatrixTimesMatrix: multiply_matrices(columns); break;
    case spv::OpTranspose:
      if (columns == 0) refuse("needs a matrix");
      give_each([&](size_t i) {
        return lane(0, i % columns * (operand(0).size() / columns) + i / columns);
      });
      break;
    default: return false;
  }
  return true;
}

}  // namespace wk::spirv
