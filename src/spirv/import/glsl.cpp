// GLSL.std.450. Its operands follow the set and the function's number.
#include <spirv/unified1/GLSL.std.450.h>

#include <cmath>
#include <numbers>

#include "spirv/import/importer.h"

namespace wk::spirv {
namespace {

using ir::kF32;
using ir::kI32;
using ir::Op;
using ir::Type;
using std::numbers::pi;
using enum ir::Predicate;

constexpr size_t kFirst = 2;

Number magnitude(Number x) { return x.apply(Op::fabs); }
Number root(Number x) { return x.apply(Op::sqrt); }
Number clamp(Number x, auto least, auto most) {
  return x.apply(Op::maxnum, least).apply(Op::minnum, most);
}

// Reduced to at most tan(π/8), where the Taylor series is short.
Number arctangent(Number y, Number x) {
  const Number lesser = magnitude(y).apply(Op::minnum, magnitude(x));
  const Number greater = magnitude(y).apply(Op::maxnum, magnitude(x));
  const Number ratio = select(lesser.is(f_oeq, greater), select(lesser.is(f_oeq, 0.0), lesser, 1.0),
                              lesser / greater);
  const Number is_large = ratio.is(f_ogt, std::numbers::sqrt2 - 1);
  const Number t = select(is_large, (ratio - 1.0) / (ratio + 1.0), ratio);
  const Number square = t * t;
  Number sum = t.like(1.0 / 17);
  for (int k = 7; k >= 0; --k) sum = t.like(1.0 / (2 * k + 1)) - square * sum;
  Number angle = t * sum + select(is_large, t.like(pi / 4), 0.0);
  angle = select(magnitude(y).is(f_ogt, magnitude(x)), t.like(pi / 2) - angle, angle);
  return select(x.is(f_olt, 0.0), t.like(pi) - angle, angle).apply(Op::copysign, y);
}

// These are for f32 and f16 alone, and are computed in f32.
Number elementary(uint32_t function, Number x, Number y) {
  const Number one = x.like(1.0);
  switch (function) {
    case GLSLstd450Radians: return x * (pi / 180);
    case GLSLstd450Degrees: return x * (180 / pi);
    case GLSLstd450Sin: return x.apply(Op::sin);
    case GLSLstd450Cos: return x.apply(Op::cos);
    case GLSLstd450Tan: return x.apply(Op::sin) / x.apply(Op::cos);
    case GLSLstd450Asin: return arctangent(x, root((one - x) * (one + x)));
    case GLSLstd450Acos: return arctangent(root((one - x) * (one + x)), x);
    case GLSLstd450Atan: return arctangent(x, one);
    case GLSLstd450Atan2: return arctangent(x, y);
    case GLSLstd450Sinh: return (x.apply(Op::exp) - (-x).apply(Op::exp)) * 0.5;
    case GLSLstd450Cosh: return (x.apply(Op::exp) + (-x).apply(Op::exp)) * 0.5;
    case GLSLstd450Tanh: {
      const Number small = (magnitude(x) * -2.0).apply(Op::exp);
      return ((one - small) / (one + small)).apply(Op::copysign, x);
    }
    case GLSLstd450Asinh:
      return (magnitude(x) + root(x * x + 1.0)).apply(Op::log).apply(Op::copysign, x);
    case GLSLstd450Acosh: return (x + root(x * x - 1.0)).apply(Op::log);
    case GLSLstd450Atanh: return ((one + x) / (one - x)).apply(Op::log) * 0.5;
    case GLSLstd450Pow: return (y * x.apply(Op::log2)).apply(Op::exp2);
    case GLSLstd450Exp: return x.apply(Op::exp);
    case GLSLstd450Log: return x.apply(Op::log);
    case GLSLstd450Exp2: return x.apply(Op::exp2);
    default: return x.apply(Op::log2);
  }
}

// Nothing for a function that does not work lane by lane.
Number simple(uint32_t function, Type result, Number x, Number y, Number z) {
  switch (function) {
    case GLSLstd450Round:
    case GLSLstd450RoundEven: return x.apply(Op::rint);
    case GLSLstd450Trunc: return x.apply(Op::ftrunc);
    case GLSLstd450Floor: return x.apply(Op::floor);
    case GLSLstd450Ceil: return x.apply(Op::ceil);
    case GLSLstd450Fract: return x - x.apply(Op::floor);
    case GLSLstd450FAbs: return magnitude(x);
    case GLSLstd450SAbs: return x.apply(Op::abs);
    case GLSLstd450FSign: return select(x.is(f_one, 0.0), x.like(1.0).apply(Op::copysign, x), x);
    case GLSLstd450SSign: return x.apply(Op::smax, -1).apply(Op::smin, 1);
    case GLSLstd450Sqrt: return root(x);
    case GLSLstd450InverseSqrt: return x.type() == kF32 ? x.apply(Op::rsq) : x.like(1.0) / root(x);
    case GLSLstd450FMin:
    case GLSLstd450NMin: return x.apply(Op::minnum, y);
    case GLSLstd450FMax:
    case GLSLstd450NMax: return x.apply(Op::maxnum, y);
    case GLSLstd450UMin: return x.apply(Op::umin, y);
    case GLSLstd450SMin: return x.apply(Op::smin, y);
    case GLSLstd450UMax: return x.apply(Op::umax, y);
    case GLSLstd450SMax: return x.apply(Op::smax, y);
    case GLSLstd450FClamp:
    case GLSLstd450NClamp: return clamp(x, y, z);
    case GLSLstd450UClamp: return x.apply(Op::umax, y).apply(Op::umin, z);
    case GLSLstd450SClamp: return x.apply(Op::smax, y).apply(Op::smin, z);
    case GLSLstd450FMix: return x * (z.like(1.0) - z) + y * z;
    case GLSLstd450Step: return select(y.is(f_olt, x), x.like(0.0), 1.0);
    case GLSLstd450SmoothStep: {
      const Number t = clamp((z - x) / (y - x), 0.0, 1.0);
      return t * t * (t.like(3.0) - t * 2.0);
    }
    case GLSLstd450Fma: return x.apply(Op::fma, y, z);
    case GLSLstd450Ldexp: return x.apply(Op::ldexp, y.resized(kI32, true));
    case GLSLstd450FindILsb: return lowest_bit(x).resized(result, true);
    case GLSLstd450FindUMsb: return highest_bit(x).resized(result, true);
    case GLSLstd450FindSMsb:
      return highest_bit(x ^ x.apply(Op::ashr, x.width() - 1)).resized(result, true);
    default: return {};
  }
}

// By Laplace's expansion, over the rows and the columns that the two bit sets hold.
Number minor_of(Numbers matrix, size_t order, unsigned rows, unsigned columns) {
  const Numbers column = matrix.subspan(std::countr_zero(columns) * order);
  if (std::has_single_bit(rows)) return column[std::countr_zero(rows)];
  Number sum;
  bool subtracts = false;
  for (unsigned rest = rows; rest != 0; rest &= rest - 1, subtracts = !subtracts) {
    const Number term = column[std::countr_zero(rest)] *
                        minor_of(matrix, order, rows ^ (rest & -rest), columns & (columns - 1));
    sum = !sum.value ? term : subtracts ? sum - term : sum + term;
  }
  return sum;
}

}  // namespace

void Importer::import_matrix_function(uint32_t function) {
  const Numbers matrix = operand(kFirst);
  const size_t order = globals_.member_count(binary_[(*it_)[kFirst]].type);
  if (order < 2 || order > 4 || matrix.size() != order * order) refuse("needs a square matrix");
  const unsigned all = low_bits(order);
  const Number determinant = minor_of(matrix, order, all, all);
  if (function == GLSLstd450Determinant) return give(determinant);
  const Number scale = determinant.like(1.0) / determinant;
  for (unsigned column = 0; column < order; ++column) {
    for (unsigned row = 0; row < order; ++row) {
      const Number entry = minor_of(matrix, order, all ^ 1U << column, all ^ 1U << row) * scale;
      give((row + column) % 2 == 0 ? entry : -entry);
    }
  }
}

// Each has a second result, which goes through a pointer or into a structure.
void Importer::import_split(uint32_t function) {
  const bool is_modf = function == GLSLstd450Modf || function == GLSLstd450ModfStruct;
  const bool is_stored = function == GLSLstd450Modf || function == GLSLstd450Frexp;
  const Id second_type = is_stored ? binary_.type_of((*it_)[kFirst + 1])[1] : binary_[it_->type][1];
  const Type exponent = is_modf || binary_[second_type].opcode == spv::OpNop
                            ? kI32
                            : globals_.scalar_type(second_type);
  std::vector<Number> seconds;
  for (const Number x : operand(kFirst)) {
    seconds.push_back(is_modf ? x.apply(Op::ftrunc)
                              : x.to(kI32, Op::frexp_exp).resized(exponent, true));
    give(is_modf ? (x - seconds.back()).apply(Op::copysign, x) : x.apply(Op::frexp_mant));
  }
  is_stored ? store(pointer((*it_)[kFirst + 1]), seconds) : give(seconds);
}

void Importer::import_packing(uint32_t function) {
  if (function == GLSLstd450PackDouble2x32 || function == GLSLstd450UnpackDouble2x32) {
    return regroup_bits(operand(kFirst), result_type(), count_of(it_->type));
  }
  const bool packs = function < GLSLstd450PackDouble2x32;
  const bool is_half = function == GLSLstd450PackHalf2x16 || function == GLSLstd450UnpackHalf2x16;
  const bool is_signed = find_glsl(function)->name.find("Snorm") != std::string_view::npos;
  const unsigned count = find_glsl(function)->name.ends_with("4x8") ? 4 : 2;
  const Type field = is_half ? ir::kF16 : Type::integer(32 / count);
  const auto scale = static_cast<double>(low_bits(field.width() - (is_signed ? 1 : 0)));
  if (packs) {
    std::array<Number, 4> fields;
    for (unsigned i = 0; i < count; ++i) {
      const Number x = lane(kFirst, i);
      fields[i] = is_half ? x.resized(field)
                          : (clamp(x, is_signed ? -1.0 : 0.0, 1.0) * scale)
                                .apply(Op::rint)
                                .to(kI32, Op::fptosi)
                                .resized(field);
    }
    return regroup_bits({fields.data(), count}, kI32, 1);
  }
  regroup_bits(operand(kFirst), field, count);
  for (Number& x : results_) {
    x = is_half ? x.resized(kF32) : x.to(kF32, is_signed ? Op::sitofp : Op::uitofp) * (1 / scale);
    if (is_signed) x = x.apply(Op::maxnum, -1.0);
  }
}

void Importer::import_geometry(uint32_t function) {
  const auto x = [&](size_t i) { return lane(kFirst, i); };
  const auto y = [&](size_t i) { return lane(kFirst + 1, i); };
  const auto length = [&](Numbers v) { return v.size() == 1 ? magnitude(v[0]) : root(dot(v, v)); };
  switch (function) {
    case GLSLstd450Length: return give(length(operand(kFirst)));
    case GLSLstd450Distance:
      for (size_t i = 0; i < operand(kFirst).size(); ++i) give(x(i) - y(i));
      results_ = {length(results_)};
      return;
    case GLSLstd450Cross:
      return give_each([&](size_t i) {
        return x((i + 1) % 3) * y((i + 2) % 3) - y((i + 1) % 3) * x((i + 2) % 3);
      });
    case GLSLstd450Normalize: {
      const Number square = dot(operand(kFirst), operand(kFirst));
      const Number scale = simple(GLSLstd450InverseSqrt, square.type(), square, {}, {});
      return give_each([&](size_t i) { return x(i) * scale; });
    }
    case GLSLstd450FaceForward: {
      const Number faces = dot(operand(kFirst + 2), operand(kFirst + 1)).is(f_olt, 0.0);
      return give_each([&](size_t i) { return select(faces, x(i), -x(i)); });
    }
    case GLSLstd450Reflect: {
      const Number twice = dot(operand(kFirst), operand(kFirst + 1)) * 2.0;
      return give_each([&](size_t i) { return x(i) - twice * y(i); });
    }
    default: {
      const Number cosine = dot(operand(kFirst), operand(kFirst + 1));
      const Number eta = lane(kFirst + 2).resized(cosine.type());
      const Number k = eta.like(1.0) - eta * eta * (eta.like(1.0) - cosine * cosine);
      const Number along = eta * cosine + root(k);
      return give_each(
          [&](size_t i) { return select(k.is(f_uge, 0.0), eta * x(i) - along * y(i), 0.0); });
    }
  }
}

void Importer::import_glsl() {
  const uint32_t function = (*it_)[1];
  const auto is_among = [&](GLSLstd450 first, GLSLstd450 last) {
    return function >= first && function <= last;
  };
  if (is_among(GLSLstd450Determinant, GLSLstd450MatrixInverse))
    return import_matrix_function(function);
  if (is_among(GLSLstd450Modf, GLSLstd450ModfStruct) ||
      is_among(GLSLstd450Frexp, GLSLstd450FrexpStruct)) {
    return import_split(function);
  }
  if (is_among(GLSLstd450PackSnorm4x8, GLSLstd450UnpackDouble2x32)) return import_packing(function);
  if (is_among(GLSLstd450Length, GLSLstd450Refract)) return import_geometry(function);
  give_each([&](size_t i) {
    const auto argument = [&](size_t index) {
      return lane(std::min(kFirst + index, it_->size() - 1), i);
    };
    if (is_among(GLSLstd450Radians, GLSLstd450Log2) && result_type().width() <= 32) {
      const Number x = argument(0).resized(kF32);
      return elementary(function, x, argument(1).resized(kF32)).resized(result_type());
    }
    const Number result = simple(function, result_type(), argument(0), argument(1), argument(2));
    if (!result.value)
      refuse(fmt::format("has no {} on this type for compute shaders", find_glsl(function)->name));
    return result;
  });
}

}  // namespace wk::spirv
