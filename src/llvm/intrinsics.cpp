#include "llvm/intrinsics.h"

#include "ir/buffers.h"
#include "llvm/rules.h"

namespace wk::llvm {
namespace {

using ir::Op;
using ir::Predicate;
using ir::Type;
using ir::Value;
using Form = Intrinsic::Form;

constexpr auto kFastDivisionUlps = std::bit_cast<uint32_t>(2.5F);

class Lowering {
 public:
  Lowering(const Emitter& out, const Intrinsic& intrinsic, const ir::Signature& signature,
           std::span<const Value> arguments, ir::Flags flags)
      : out_(out),
        body_(out.body()),
        intrinsic_(intrinsic),
        op_(intrinsic.op),
        signature_(signature),
        type_(signature.result.type),
        arguments_(arguments),
        flags_(flags) {}

  Value lower() const {
    switch (intrinsic_.form) {
      case Form::direct:
      case Form::constrained: return out_.emit(op_, type_, arguments_, 0, flags_);
      case Form::ignored: return type_.is_void() ? Value{} : body_.undef(type_);
      case Form::first_argument: return argument(0);
      case Form::never_constant: return body_.constant(ir::kI1, 0);
      case Form::unknown_size: return unknown_size();
      case Form::without_last_argument: return without_last_argument({});
      case Form::count_zeros:
        return without_last_argument(immediate(1) != 0 ? ir::Flag::zero_is_poison : ir::Flags{});
      case Form::memory: return memory();
      case Form::with_overflow: return with_overflow();
      case Form::with_signed_overflow: return with_signed_overflow();
      case Form::frexp: return frexp();
      case Form::round_to_integer:
        return convert(Op::fptosi, type_, convert(op_, type_of(0), argument(0)));
      case Form::reduction: return reduction();
      case Form::half_bits: return half_bits();
      case Form::lane_compare: return lane_compare();
      case Form::read_register: return convert(Op::ballot, type_, body_.constant(ir::kI1, 1));
      case Form::atomic: return atomic();
      case Form::multiply_24: return multiply_24();
      case Form::multiply_24_high: return out_.binary(op_, low_24(0), low_24(1));
      case Form::move_dpp: return move_dpp();
      case Form::fast_division: return out_.emit(op_, type_, arguments_, kFastDivisionUlps, flags_);
      case Form::builtin:
        return out_.emit(op_, type_, arguments_, static_cast<uint64_t>(intrinsic_.builtin));
      case Form::buffer: return buffer();
      case Form::buffer_resource: return buffer_resource();
    }
    bug("unknown form of intrinsic");
  }

 private:
  void require(bool condition) const {
    if (!condition)
      fail(out_.location(), "these are not the types that this intrinsic takes and gives");
  }
  Value argument(size_t index) const {
    if (index >= arguments_.size()) fail(out_.location(), "this intrinsic takes more arguments");
    return arguments_[index];
  }
  Type type_of(size_t index) const { return body_.type(argument(index)); }
  uint64_t immediate(size_t index) const {
    if (body_.op(argument(index)) != Op::constant) {
      fail(out_.location(), "argument {} of this intrinsic must be a constant", index + 1);
    }
    return body_.imm(argument(index));
  }
  Value convert(Op op, Type type, Value v) const { return out_.emit(op, type, {v}); }

  // The second argument asks for a lower bound.
  Value unknown_size() const {
    require(type_ == ir::kI32 || type_ == ir::kI64);
    return body_.constant(type_, immediate(1) != 0 ? 0 : ~uint64_t{0});
  }

  Value without_last_argument(ir::Flags flags) const {
    require(!arguments_.empty());
    return out_.emit(op_, type_, arguments_.first(arguments_.size() - 1), 0, flags);
  }

  // (to, from or byte, size, volatile), with the alignments as attributes.
  Value memory() const {
    ir::MemoryAccess access;
    access.flags.set(ir::AccessFlag::is_volatile, immediate(3) != 0);
    require(arguments_.size() == 4);
    const auto align_log2 = [this](size_t index) {
      return std::countr_zero(std::max(signature_.parameters[index].alignment, 1U));
    };
    access.align_log2 = align_log2(0);
    access.source_align_log2 = align_log2(1);
    return out_.access(op_, type_, arguments_.first(3), access);
  }

  Value with_overflow() const {
    require(type_of(0).is_integer());
    const Value a = argument(0);
    const Value b = argument(1);
    const Value result = out_.binary(op_, a, b);
    if (op_ == Op::add) return out_.pair(result, out_.compare(Predicate::ult, result, a));
    if (op_ == Op::sub) return out_.pair(result, out_.compare(Predicate::ult, a, b));
    const Value high = out_.binary(Op::umul_hi, a, b);
    return out_.pair(result, out_.compare(Predicate::ne, high, body_.zero(type_of(0))));
  }

  Value with_signed_overflow() const {
    require(type_of(0).is_integer());
    const Value a = argument(0);
    const Value b = argument(1);
    const Value zero = body_.zero(type_of(0));
    const Value result = out_.binary(op_, a, b);
    if (op_ == Op::mul) {
      // The high half must be the low half's sign.
      Value sign = out_.compare(Predicate::slt, result, zero);
      if (type_of(0).width() > 1) sign = convert(Op::sext, type_of(0), sign);
      const Value high = out_.binary(Op::smul_hi, a, b);
      return out_.pair(result, out_.compare(Predicate::ne, high, sign));
    }
    // The result must move away from a in the direction that b's sign says.
    const Value fell = out_.compare(Predicate::slt, result, a);
    const Value should_fall =
        out_.compare(op_ == Op::add ? Predicate::slt : Predicate::sgt, b, zero);
    return out_.pair(result, out_.binary(Op::bit_xor, fell, should_fall));
  }

  Value frexp() const {
    const ir::Layout& layout = out_.layout();
    require(type_.kind() == ir::TypeKind::structure && layout.member_count(type_) == 2);
    const Value fraction = convert(Op::frexp_mant, type_of(0), argument(0));
    return out_.pair(fraction, convert(Op::frexp_exp, layout.member(type_, 1), argument(0)));
  }

  // From the first lane to the last, which is the order that fadd and fmul must keep.
  Value reduction() const {
    const bool has_start = op_ == Op::fadd || op_ == Op::fmul;
    const Value vector = argument(has_start ? 1 : 0);
    require(body_.type(vector).is_vector() && body_.type(vector).element() == type_);
    // Before LLVM 9, a reduction in any order left its start undefined.
    Value total = has_start && body_.op(argument(0)) != Op::undef ? argument(0) : Value{};
    for (unsigned i = 0; i < body_.type(vector).lanes(); ++i) {
      const Value lane =
          out_.emit(Op::extractelement, type_, {vector, body_.constant(ir::kI32, i)});
      total = total ? out_.binary(op_, total, lane, flags_) : lane;
    }
    return total;
  }

  // Conversions that hold a half in an i16.
  Value half_bits() const {
    if (op_ == Op::fpext) return convert(op_, type_, convert(Op::bitcast, ir::kF16, argument(0)));
    return convert(Op::bitcast, type_, convert(op_, ir::kF16, argument(0)));
  }

  // (a, b, predicate). A predicate of the wrong kind gives an undefined mask.
  Value lane_compare() const {
    const uint64_t code = immediate(2);
    const auto first = static_cast<uint64_t>(op_ == Op::icmp ? Predicate::eq : Predicate::f_false);
    const auto last = static_cast<uint64_t>(op_ == Op::icmp ? Predicate::sle : Predicate::f_true);
    require(type_.is_integer() && !type_of(0).is_aggregate());
    if (code < first || code > last) return body_.undef(type_);
    return convert(Op::ballot, type_,
                   out_.compare(static_cast<Predicate>(code), argument(0), argument(1)));
  }

  // (pointer, value[, ordering, scope, volatile]). LLVM upgrades these the same way: it never
  // honoured the scope, and the marks say what the intrinsics always assumed.
  Value atomic() const {
    using enum ir::AccessFlag;
    using enum Ordering;
    constexpr Ordering kByNumber[] = {seq_cst, seq_cst, monotonic, seq_cst,
                                      acquire, release, acq_rel};
    require(type_of(0).is_pointer() && type_of(1) == type_ && !type_.is_aggregate());
    const AddressSpace space = type_of(0).address_space();
    const ir::AtomicOp operation = intrinsic_.atomic_op;
    ir::MemoryAccess access{.ordering = seq_cst, .scope = Scope::agent, .atomic_op = operation};
    access.align_log2 = std::bit_width(out_.layout().store_size(type_) - 1);
    if (arguments_.size() > 2 && body_.op(argument(2)) == Op::constant &&
        immediate(2) < std::size(kByNumber)) {
      access.ordering = kByNumber[immediate(2)];
    }
    access.flags.set(is_volatile, arguments_.size() > 4 && !body_.is_constant(argument(4), 0));
    access.flags.set(not_scratch, space == AddressSpace::flat);
    if (space != AddressSpace::local) {
      access.flags.set(no_fine_grained_memory);
      access.flags.set(ignore_denormal_mode, operation == ir::AtomicOp::fadd && type_ == ir::kF32);
    }
    if (type_ != Type::vector(ir::kI16, 2))
      return out_.access(op_, type_, arguments_.first(2), access);
    // A pair of bfloats, from before that type existed.
    const Type pair = Type::vector(ir::kBF16, 2);
    const Value operand = convert(Op::bitcast, pair, argument(1));
    return convert(Op::bitcast, type_, out_.access(op_, pair, {argument(0), operand}, access));
  }

  Value buffer() const {
    require(!arguments_.empty());
    const bool is_volatile =
        (immediate(arguments_.size() - 1) & ir::BufferOperands::kVolatile) != 0;
    return out_.access(op_ == Op::buffer_load && is_volatile ? Op::buffer_ordered_load : op_, type_,
                       arguments_, {.atomic_op = intrinsic_.atomic_op});
  }

  // The number of records was an i32 before LLVM 22.
  Value buffer_resource() const {
    require(arguments_.size() == 4);
    const Value records =
        type_of(2) == ir::kI32 ? convert(Op::zext, ir::kI64, argument(2)) : argument(2);
    return out_.emit(op_, type_, {argument(0), argument(1), records, argument(3)});
  }

  bool is_signed_24() const { return op_ == Op::mul_i24 || op_ == Op::smul_hi; }

  Value low_24(size_t index) const {
    require(type_of(index) == ir::kI32);
    const Value v = argument(index);
    if (!is_signed_24()) return out_.binary(Op::bit_and, v, body_.constant(ir::kI32, low_bits(24)));
    const Value eight = body_.constant(ir::kI32, 8);
    return out_.binary(Op::ashr, out_.binary(Op::shl, v, eight), eight);
  }

  Value multiply_24() const {
    if (type_ != ir::kI64) return out_.emit(op_, type_, arguments_);
    const Op extend = is_signed_24() ? Op::sext : Op::zext;
    const Value a = convert(extend, type_, low_24(0));
    return out_.binary(Op::mul, a, convert(extend, type_, low_24(1)));
  }

  // update.dpp without the value that lanes keep.
  Value move_dpp() const {
    return out_.emit(
        op_, type_,
        {body_.undef(type_of(0)), argument(0), argument(1), argument(2), argument(3), argument(4)});
  }

  const Emitter& out_;
  ir::Body& body_;
  const Intrinsic& intrinsic_;
  Op op_;
  const ir::Signature& signature_;
  Type type_;
  std::span<const Value> arguments_;
  ir::Flags flags_;
};

}  // namespace

Value lower_intrinsic(const Emitter& out, const Intrinsic& intrinsic,
                      const ir::Signature& signature, std::span<const Value> arguments,
                      ir::Flags flags) {
  if (signature.result.type == kOpaqueType && intrinsic.form != Form::ignored)
    fail(out.location(), "this intrinsic does not give a token");
  if (signature.result.type.is_void() && intrinsic.form == Form::read_register)
    fail(out.location(), "a register cannot be read as void");
  const Value result = Lowering(out, intrinsic, signature, arguments, flags).lower();
  const Type type = result ? out.body().type(result) : ir::kVoid;
  if (type != signature.result.type) {
    fail(out.location(), "this intrinsic gives {}, but the call says {}",
         out.layout().name_of(type), out.layout().name_of(signature.result.type));
  }
  return type.is_void() ? Value{} : result;
}

}  // namespace wk::llvm
