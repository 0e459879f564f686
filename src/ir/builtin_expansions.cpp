#include "ir/builtin_expansions.h"

#include <algorithm>
#include <array>
#include <bit>

#include "ir/builder.h"

namespace wk::ir {
namespace {

constexpr Type kPair = Type::vector(kI16, 2);

class Expander {
 public:
  Expander(Builder& out, std::span<const Value> arguments)
      : out_(out), body_(out.body()), x_(arguments) {}

  Value expand(Builtin builtin) const {
    using enum Builtin;
    switch (builtin) {
      case sad_u8: return add_differences(x_, 8, false, 0);
      case sad_hi_u8: return add_differences(x_, 8, false, 16);
      case sad_u16: return add_differences(x_, 16, false, 0);
      case msad_u8: return add_differences(x_, 8, true, 0);
      case lerp: return byte_averages();
      case sdot2: return plain_dot(16, true);
      case udot2: return plain_dot(16, false);
      case sdot4: return plain_dot(8, true);
      case udot4: return plain_dot(8, false);
      case sudot4: return mixed_dot(8);
      case sdot8: return plain_dot(4, true);
      case udot8: return plain_dot(4, false);
      case sudot8: return mixed_dot(4);
      case cubeid:
      case cubema:
      case cubesc:
      case cubetc: return cube(builtin);
      case cvt_pk_i16: return pack(true);
      case cvt_pk_u16: return pack(false);
      case cvt_off_f32_i4:
        return binary(Op::fmul, convert(Op::sitofp, kF32, field(x_[0], 0, 4, true)),
                      real(1.0F / 16));
      case fmul_legacy: return select(has_zero_factor(), real(0), binary(Op::fmul, x_[0], x_[1]));
      case fma_legacy:
        return select(has_zero_factor(), binary(Op::fadd, real(0), x_[2]),
                      out_.emit(Op::fma, kF32, x_));
      case qsad_pk_u16_u8: return convert(Op::bitcast, kI64, sliding_differences(kI16, false));
      case mqsad_pk_u16_u8: return convert(Op::bitcast, kI64, sliding_differences(kI16, true));
      case mqsad_u32_u8: return sliding_differences(kI32, true);
      default: bug("a portable builtin has no expansion");
    }
  }

 private:
  bool is_on(size_t index) const { return body_.imm(x_[index]) != 0; }
  Value binary(Op op, Value a, Value b) const { return out_.emit(op, body_.type(a), {a, b}); }
  Value compare(Predicate predicate, Value a, Value b) const {
    return out_.emit(body_.type(a).is_float() ? Op::fcmp : Op::icmp, kI1, {a, b},
                     static_cast<uint64_t>(predicate));
  }
  Value number(uint64_t bits) const { return body_.constant(kI32, bits); }
  Value real(float value) const { return body_.constant(kF32, std::bit_cast<uint32_t>(value)); }
  Value convert(Op op, Type type, Value v) const { return out_.emit(op, type, {v}); }
  Value select(Value condition, Value a, Value b) const {
    return out_.emit(Op::select, body_.type(a), {condition, a, b});
  }
  Value field(Value word, unsigned offset, unsigned width, bool is_signed = false) const {
    return out_.emit(is_signed ? Op::sbfe : Op::ubfe, kI32, {word, number(offset), number(width)});
  }

  // (word, reference, sum): adds the distances between their fields, shifted. If masked, a zero in
  // the reference does not count.
  Value add_differences(List<Value> x, unsigned width, bool is_masked, unsigned shift) const {
    Value sum = x[2];
    for (unsigned offset = 0; offset < 32; offset += width) {
      const Value wanted = field(x[1], offset, width);
      Value distance = convert(Op::abs, kI32, binary(Op::sub, field(x[0], offset, width), wanted));
      if (is_masked) distance = select(compare(Predicate::eq, wanted, number(0)), wanted, distance);
      sum = binary(Op::add, binary(Op::shl, distance, number(shift)), sum);
    }
    return sum;
  }

  // (eight bytes, reference, four sums): each sum takes the four bytes from its own number on.
  Value sliding_differences(Type sum_type, bool is_masked) const {
    const Type type = Type::vector(sum_type, 4);
    const bool is_packed = sum_type != kI32;
    if (!is_packed && body_.type(x_[2]) != type)
      fail(out_.location(), "this intrinsic adds to a <4 x i32>");
    const Value before = is_packed ? convert(Op::bitcast, type, x_[2]) : x_[2];
    std::array<Value, 4> sums;
    for (unsigned i = 0; i < sums.size(); ++i) {
      const Value bytes = binary(Op::lshr, x_[0], body_.constant(kI64, uint64_t{8} * i));
      const Value window = convert(Op::trunc, kI32, bytes);
      Value sum = out_.emit(Op::extractelement, sum_type, {before, number(i)});
      if (is_packed) sum = convert(Op::zext, kI32, sum);
      sum = add_differences({window, x_[1], sum}, 8, is_masked, 0);
      sums[i] = is_packed ? convert(Op::trunc, sum_type, sum) : sum;
    }
    return out_.emit(Op::build, type, sums);
  }

  // The low bit of each byte of the third operand says which way to round.
  Value byte_averages() const {
    const Value differing = binary(Op::bit_xor, x_[0], x_[1]);
    const Value halves =
        binary(Op::bit_and, binary(Op::lshr, differing, number(1)), number(0x7f7f7f7f));
    const Value rounds_up =
        binary(Op::bit_and, binary(Op::bit_and, differing, x_[2]), number(0x01010101));
    const Value rounded_down = binary(Op::add, binary(Op::bit_and, x_[0], x_[1]), halves);
    return binary(Op::add, rounded_down, rounds_up);
  }

  // (a, b, sum, clamp)
  Value plain_dot(unsigned width, bool is_signed) const {
    const Type type = width == 16 ? kPair : kI32;
    const auto word = [&](Value v) { return type == kI32 ? v : convert(Op::bitcast, kI32, v); };
    const Value a = word(x_[0]);
    return dot({a, is_signed}, {word(x_[1]), is_signed}, width, is_signed);
  }

  // (a is signed, a, b is signed, b, sum, clamp)
  Value mixed_dot(unsigned width) const {
    return dot({x_[1], is_on(0)}, {x_[3], is_on(2)}, width, true);
  }

  struct Factors {
    Value word;
    bool are_signed;
  };

  // Only the whole sum is clamped, so it is formed in 64 bits.
  Value dot(Factors a, Factors b, unsigned width, bool is_signed) const {
    const bool clamps = is_on(x_.size() - 1);
    const auto widened = [&](Value v) {
      return clamps ? convert(is_signed ? Op::sext : Op::zext, kI64, v) : v;
    };
    Value sum = widened(x_[x_.size() - 2]);
    for (unsigned offset = 0; offset < 32; offset += width) {
      const Value factor = field(a.word, offset, width, a.are_signed);
      const Value product = binary(Op::mul, factor, field(b.word, offset, width, b.are_signed));
      sum = binary(Op::add, sum, widened(product));
    }
    return clamps ? narrowed(sum, kI32, is_signed) : sum;
  }

  Value narrowed(Value v, Type type, bool is_signed) const {
    const uint64_t most = low_bits(type.width() - (is_signed ? 1 : 0));
    v = binary(is_signed ? Op::smin : Op::umin, v, body_.constant(body_.type(v), most));
    if (is_signed) v = binary(Op::smax, v, body_.constant(body_.type(v), ~most));
    return convert(Op::trunc, type, v);
  }

  Value pack(bool is_signed) const {
    return out_.emit(Op::build, kPair,
                     {narrowed(x_[0], kI16, is_signed), narrowed(x_[1], kI16, is_signed)});
  }

  // Under Direct3D 9's rules, zero times anything is +0.
  Value has_zero_factor() const {
    const Value first = compare(Predicate::f_oeq, x_[0], real(0));
    return binary(Op::bit_or, first, compare(Predicate::f_oeq, x_[1], real(0)));
  }

  // The longest axis of the direction (x, y, z) picks a face of the cube; z wins a tie, then y.
  Value cube(Builtin part) const {
    const auto is_at_least = [&](size_t axis, size_t other) {
      const Value length = convert(Op::fabs, kF32, x_[axis]);
      return compare(Predicate::f_oge, length, convert(Op::fabs, kF32, x_[other]));
    };
    const Value beats_x = is_at_least(2, 0);
    const Value is_z = binary(Op::bit_and, beats_x, is_at_least(2, 1));
    const Value is_y = is_at_least(1, 0);
    const std::array faces{on_face(part, 0), on_face(part, 1), on_face(part, 2)};
    return select(is_z, faces[2], select(is_y, faces[1], faces[0]));
  }

  Value on_face(Builtin part, unsigned axis) const {
    const auto negated = [&](size_t index) { return convert(Op::fneg, kF32, x_[index]); };
    const auto by_side = [&](Value negative, Value positive) {
      return select(compare(Predicate::f_olt, x_[axis], real(0)), negative, positive);
    };
    const auto first_face = static_cast<float>(2 * axis);
    switch (part) {
      case Builtin::cubeid: {
        const Value positive = real(first_face);
        return by_side(real(first_face + 1), positive);
      }
      case Builtin::cubema: return binary(Op::fadd, x_[axis], x_[axis]);
      case Builtin::cubesc:
        return axis == 0   ? by_side(x_[2], negated(2))
               : axis == 1 ? x_[0]
                           : by_side(negated(0), x_[0]);
      default: return axis == 1 ? by_side(negated(2), x_[2]) : negated(1);
    }
  }

  Builder& out_;
  Body& body_;
  std::span<const Value> x_;  // The arguments.
};

}  // namespace

void expand_builtin(Body& body, Value call) {
  const Builtin builtin = builtin_of(body, call);
  if (info(builtin).kind == BuiltinKind::hint) return body.remove(call);
  if (info(builtin).kind != BuiltinKind::portable) return;
  Builder out(body);
  out.move_before(call);
  body.replace(call, Expander(out, body.operands(call)).expand(builtin));
}

void expand_builtins(Body& body) {
  for (Value v{0}; v.id < body.value_count(); ++v.id) {
    if (is_builtin(body.op(v)) && body.block_of(v)) expand_builtin(body, v);
  }
  body.resolve_replacements();
}

}  // namespace wk::ir
