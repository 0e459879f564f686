#include "llvm/expansions.h"

#include <algorithm>
#include <array>
#include <bit>

namespace wk::llvm {
namespace {

using ir::kF32;
using ir::kI1;
using ir::kI32;
using ir::kI64;
using ir::Op;
using ir::Predicate;
using ir::Type;
using ir::Value;

constexpr Type kPair = Type::vector(ir::kI16, 2);

class Expander {
 public:
  Expander(const Emitter& out, std::span<const Value> arguments)
      : out_(out), body_(out.body()), x_(arguments) {}

  Value expand(Expansion expansion) const {
    using enum Expansion;
    switch (expansion) {
      case sad_u8: return add_differences(8, false, 0);
      case sad_hi_u8: return add_differences(8, false, 16);
      case sad_u16: return add_differences(16, false, 0);
      case msad_u8: return add_differences(8, true, 0);
      case lerp: return byte_averages();
      case sdot2: return plain_dot(16, true);
      case udot2: return plain_dot(16, false);
      case sdot4: return plain_dot(8, true);
      case udot4: return plain_dot(8, false);
      case sudot4: return mixed_dot(8);
      case sdot8: return plain_dot(4, true);
      case udot8: return plain_dot(4, false);
      case sudot8: return mixed_dot(4);
      case cube_id:
      case cube_major_axis:
      case cube_s:
      case cube_t: return cube(expansion);
      case pack_i16: return pack(true);
      case pack_u16: return pack(false);
      case offset_from_i4:
        takes({kI32});
        return out_.binary(Op::fmul, convert(Op::sitofp, kF32, field(x_[0], 0, 4, true)),
                           real(1.0F / 16));
      case fmul_legacy:
        takes({kF32, kF32});
        return select(has_zero_factor(), real(0), out_.binary(Op::fmul, x_[0], x_[1]));
      case fma_legacy:
        takes({kF32, kF32, kF32});
        return select(has_zero_factor(), out_.binary(Op::fadd, real(0), x_[2]),
                      out_.emit(Op::fma, kF32, x_));
    }
    bug("unknown expansion");
  }

 private:
  void takes(std::initializer_list<Type> types) const {
    if (!std::ranges::equal(x_, types, {}, [this](Value v) { return body_.type(v); })) {
      fail(out_.location(), "these are not the types that this intrinsic takes");
    }
  }
  bool is_on(size_t index) const {
    if (body_.op(x_[index]) != Op::constant) {
      fail(out_.location(), "argument {} of this intrinsic must be a constant", index + 1);
    }
    return body_.imm(x_[index]) != 0;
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
  Value add_differences(unsigned width, bool is_masked, unsigned shift) const {
    takes({kI32, kI32, kI32});
    Value sum = x_[2];
    for (unsigned offset = 0; offset < 32; offset += width) {
      const Value wanted = field(x_[1], offset, width);
      Value distance =
          convert(Op::abs, kI32, out_.binary(Op::sub, field(x_[0], offset, width), wanted));
      if (is_masked)
        distance = select(out_.compare(Predicate::eq, wanted, number(0)), wanted, distance);
      sum = out_.binary(Op::add, out_.binary(Op::shl, distance, number(shift)), sum);
    }
    return sum;
  }

  // The low bit of each byte of the third operand says which way to round.
  Value byte_averages() const {
    takes({kI32, kI32, kI32});
    const Value differing = out_.binary(Op::bit_xor, x_[0], x_[1]);
    const Value halves =
        out_.binary(Op::bit_and, out_.binary(Op::lshr, differing, number(1)), number(0x7f7f7f7f));
    const Value rounds_up =
        out_.binary(Op::bit_and, out_.binary(Op::bit_and, differing, x_[2]), number(0x01010101));
    const Value rounded_down = out_.binary(Op::add, out_.binary(Op::bit_and, x_[0], x_[1]), halves);
    return out_.binary(Op::add, rounded_down, rounds_up);
  }

  // (a, b, sum, clamp)
  Value plain_dot(unsigned width, bool is_signed) const {
    const Type type = width == 16 ? kPair : kI32;
    takes({type, type, kI32, kI1});
    const auto word = [&](Value v) { return type == kI32 ? v : convert(Op::bitcast, kI32, v); };
    const Value a = word(x_[0]);
    return dot({a, is_signed}, {word(x_[1]), is_signed}, width, is_signed);
  }

  // (a is signed, a, b is signed, b, sum, clamp)
  Value mixed_dot(unsigned width) const {
    takes({kI1, kI32, kI1, kI32, kI32, kI1});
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
      const Value product =
          out_.binary(Op::mul, factor, field(b.word, offset, width, b.are_signed));
      sum = out_.binary(Op::add, sum, widened(product));
    }
    return clamps ? narrowed(sum, kI32, is_signed) : sum;
  }

  Value narrowed(Value v, Type type, bool is_signed) const {
    const uint64_t most = low_bits(type.width() - (is_signed ? 1 : 0));
    v = out_.binary(is_signed ? Op::smin : Op::umin, v, body_.constant(body_.type(v), most));
    if (is_signed) v = out_.binary(Op::smax, v, body_.constant(body_.type(v), ~most));
    return convert(Op::trunc, type, v);
  }

  Value pack(bool is_signed) const {
    takes({kI32, kI32});
    return out_.emit(Op::build, kPair,
                     {narrowed(x_[0], ir::kI16, is_signed), narrowed(x_[1], ir::kI16, is_signed)});
  }

  // Under Direct3D 9's rules, zero times anything is +0.
  Value has_zero_factor() const {
    const Value first = out_.compare(Predicate::f_oeq, x_[0], real(0));
    return out_.binary(Op::bit_or, first, out_.compare(Predicate::f_oeq, x_[1], real(0)));
  }

  // The longest axis of the direction (x, y, z) picks a face of the cube; z wins a tie, then y.
  Value cube(Expansion part) const {
    takes({kF32, kF32, kF32});
    const auto is_at_least = [&](size_t axis, size_t other) {
      const Value length = convert(Op::fabs, kF32, x_[axis]);
      return out_.compare(Predicate::f_oge, length, convert(Op::fabs, kF32, x_[other]));
    };
    const Value beats_x = is_at_least(2, 0);
    const Value is_z = out_.binary(Op::bit_and, beats_x, is_at_least(2, 1));
    const Value is_y = is_at_least(1, 0);
    const std::array faces{on_face(part, 0), on_face(part, 1), on_face(part, 2)};
    return select(is_z, faces[2], select(is_y, faces[1], faces[0]));
  }

  Value on_face(Expansion part, unsigned axis) const {
    const auto negated = [&](size_t index) { return convert(Op::fneg, kF32, x_[index]); };
    const auto by_side = [&](Value negative, Value positive) {
      return select(out_.compare(Predicate::f_olt, x_[axis], real(0)), negative, positive);
    };
    const auto first_face = static_cast<float>(2 * axis);
    switch (part) {
      case Expansion::cube_id: {
        const Value positive = real(first_face);
        return by_side(real(first_face + 1), positive);
      }
      case Expansion::cube_major_axis: return out_.binary(Op::fadd, x_[axis], x_[axis]);
      case Expansion::cube_s:
        return axis == 0   ? by_side(x_[2], negated(2))
               : axis == 1 ? x_[0]
                           : by_side(negated(0), x_[0]);
      default: return axis == 1 ? by_side(negated(2), x_[2]) : negated(1);
    }
  }

  const Emitter& out_;
  ir::Body& body_;
  std::span<const Value> x_;  // The arguments.
};

}  // namespace

Value expand(const Emitter& out, Expansion expansion, std::span<const Value> arguments) {
  return Expander(out, arguments).expand(expansion);
}

}  // namespace wk::llvm
