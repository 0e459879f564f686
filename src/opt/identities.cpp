#include "opt/identities.h"

#include <algorithm>
#include <cstring>
#include <ranges>

#include "ir/builder.h"
#include "ir/fold.h"

namespace wk::opt {
namespace {

using ir::Op;
using ir::Type;
using ir::Value;

// How far an extraction looks back through insertions.
constexpr unsigned kMaxInsertions = 32;
constexpr unsigned kMaxPointerSteps = 4;

class Identities {
 public:
  Identities(const ir::Module& module, ir::Body& body, Value v)
      : module_(module), body_(body), v_(v), type_(body.type(v)), operands_(body.operands(v)) {}

  Value simplify() {
    const Op op = body_.op(v_);
    if (operands_.empty()) return {};
    if (traits(op).has(ir::Trait::commutative) && is_number(operands_[0]))
      std::swap(operands_[0], operands_[1]);
    if (is_number(operands_[0]) && traits(op).has(ir::Trait::pure)) {
      if (const Value folded = fold()) return folded;
    }
    const Value a = operands_[0];
    const Value b = operands_.back();
    switch (op) {
      case Op::add:
      case Op::sub:
      case Op::bit_or:
      case Op::bit_xor:
      case Op::shl:
      case Op::lshr:
      case Op::ashr: return body_.is_constant(b, 0) ? a : Value{};
      case Op::mul: return body_.is_constant(b, 0) ? b : body_.is_constant(b, 1) ? a : Value{};
      case Op::bit_and:
        return body_.is_constant(b, 0)                                                ? b
               : body_.is_constant(b, low_bits(type_.width())) && type_.width() <= 64 ? a
                                                                                      : Value{};
      case Op::select: return select(a, operands_[1], b);
      case Op::icmp: return compare(a, b);
      case Op::ptrtoint:
        return type_.width() <= module_.layout.scalar_bits(body_.type(a)) ? undone(a, Op::inttoptr)
                                                                          : Value{};
      case Op::trunc: return undone(a, Op::zext) ? undone(a, Op::zext) : undone(a, Op::sext);
      case Op::bitcast: return body_.type(a) == type_ ? a : undone(a, Op::bitcast);
      case Op::inttoptr: return pointer_from(a);
      case Op::addrspacecast:
        return body_.type(a).address_space() == AddressSpace::flat ? undone(a, op) : Value{};
      case Op::ptr_add: return offset_pointer(a, b);
      case Op::extractvalue: return member(a, body_.imm(v_));
      case Op::extractelement: return is_number(b) ? member(a, body_.imm(b)) : Value{};
      case Op::load: return body_.op(a) == Op::select ? load_both(a) : load_constant(a);
      default: return {};
    }
  }

 private:
  bool is_number(Value x) const { return body_.op(x) == Op::constant; }

  // The operand of `x`, if `x` is this cast from our own type.
  Value undone(Value x, Op cast) const {
    return body_.op(x) == cast && body_.type(body_.operand(x, 0)) == type_ ? body_.operand(x, 0)
                                                                           : Value{};
  }

  Value fold() {
    std::array<uint64_t, 3> bits{};
    const Type from = body_.type(operands_[0]);
    if (operands_.size() > bits.size() || type_.is_vector() || type_.is_aggregate() ||
        type_.is_pointer() || from.is_pointer() || type_.width() > 64) {
      return {};
    }
    // With a denormal on either side, the result depends on the function's mode.
    const auto is_denormal = [](Type type, uint64_t x) {
      const unsigned fraction = type == ir::kF64   ? 52
                                : type == ir::kF32 ? 23
                                : type == ir::kF16 ? 10
                                                   : 7;
      x &= low_bits(type.width() - 1);
      return type.is_float() && x != 0 && x >> fraction == 0;
    };
    for (size_t i = 0; i < operands_.size(); ++i) {
      bits[i] = body_.imm(operands_[i]);
      if (!is_number(operands_[i]) || is_denormal(body_.type(operands_[i]), bits[i])) return {};
    }
    const auto result =
        ir::fold_scalar(body_.op(v_), type_, from, {bits.data(), operands_.size()}, body_.imm(v_));
    return result && !is_denormal(type_, *result) ? body_.constant(type_, *result) : Value{};
  }

  Value select(Value condition, Value a, Value b) const {
    if (is_number(condition)) return body_.imm(condition) != 0 ? a : b;
    if (type_ == ir::kI1 && body_.is_constant(a, 1) && body_.is_constant(b, 0)) return condition;
    return a == b ? a : Value{};
  }

  Value emit(Op op, Type type, ir::List<Value> operands) {
    ir::Builder builder(body_);
    builder.move_before(v_);
    return builder.emit(op, type, operands);
  }

  // HIP passes its kernels' pointers through integers on their way to the flat space.
  Value pointer_from(Value number) {
    if (body_.op(number) != Op::ptrtoint ||
        body_.type(number).width() < module_.layout.scalar_bits(type_))
      return {};
    const Value pointer = body_.operand(number, 0);
    if (body_.type(pointer) == type_) return pointer;
    const bool keeps_bits = body_.type(pointer) == Type::pointer(AddressSpace::global) &&
                            type_ == Type::pointer(AddressSpace::flat);
    return keeps_bits ? emit(Op::addrspacecast, type_, {pointer}) : Value{};
  }

  Value compare(Value a, Value b) {
    if (type_.is_vector()) return {};
    const auto outcome = [&](Type type, uint64_t x, uint64_t y) {
      return *ir::fold_scalar(Op::icmp, type_, type, std::array{x, y}, body_.imm(v_));
    };
    if (a == b && body_.op(a) != Op::undef) return body_.constant(type_, outcome(ir::kI32, 0, 0));
    if (!is_number(b)) return {};
    if (body_.type(a).is_pointer()) {
      const bool is_equality = body_.predicate(v_) <= ir::Predicate::ne;
      // Only the flat null pointer is sure to be outside the frame.
      const bool is_in_frame = body_.op(a) == Op::addrspacecast &&
                               body_.op(body_.operand(a, 0)) == Op::alloca && body_.imm(b) == 0;
      if (!is_equality || (!is_number(a) && !is_in_frame)) return {};
      return body_.constant(type_, outcome(ir::kI64, is_in_frame ? 1 : body_.imm(a), body_.imm(b)));
    }
    // One of two numbers, as a flag chooses.
    std::array<uint64_t, 2> numbers{1, 0};
    if (body_.op(a) == Op::select && is_number(body_.operand(a, 1)) &&
        is_number(body_.operand(a, 2))) {
      numbers = {body_.imm(body_.operand(a, 1)), body_.imm(body_.operand(a, 2))};
    } else if (body_.op(a) != Op::zext || body_.type(body_.operand(a, 0)) != ir::kI1) {
      return {};
    }
    const uint64_t if_set = outcome(body_.type(a), numbers[0], body_.imm(b));
    if (if_set == outcome(body_.type(a), numbers[1], body_.imm(b)))
      return body_.constant(type_, if_set);
    const Value flag = body_.operand(a, 0);
    return if_set != 0 ? flag : emit(Op::bit_xor, type_, {flag, body_.constant(type_, 1)});
  }

  // p[i + c]  ->  (p + i)[c], since such an index cannot have wrapped.
  Value split_small_index(Value base, Value index) {
    constexpr unsigned kSmallBits = 16;
    int64_t constant = 0;
    for (unsigned step = 0; step < kMaxPointerSteps && body_.op(index) == Op::add; ++step) {
      const Value term = body_.operand(index, 1);
      if (!is_number(term) || !fits_signed(sign_extend(body_.imm(term), 32), kSmallBits)) break;
      constant += sign_extend(body_.imm(term), 32);
      index = body_.operand(index, 0);
    }
    if (constant == 0) return {};
    ir::Builder builder(body_);
    builder.move_before(v_);
    const Value start =
        builder.emit(Op::ptr_add, type_, {base, index}, body_.imm(v_), ir::Flag::small_index);
    return builder.emit(
        Op::ptr_add, type_,
        {start, body_.constant(Type::integer(module_.layout.index_bits(type_.address_space())),
                               constant * body_.imm(v_))},
        1);
  }

  // A constant index becomes a count of bytes, and takes in the one before it.
  Value offset_pointer(Value base, Value index) {
    if (!is_number(index))
      return body_.flags(v_).has(ir::Flag::small_index) ? split_small_index(base, index) : Value{};
    if (body_.imm(v_) == 1 && body_.op(base) == Op::select && chooses_alloca(base)) {
      // Moving the offset inside lets the loads behind it read both sides.
      ir::Builder builder(body_);
      builder.move_before(v_);
      const auto side = [&](unsigned i) {
        return builder.emit(Op::ptr_add, type_, {body_.operand(base, i), index}, 1);
      };
      return builder.emit(Op::select, type_, {body_.operand(base, 0), side(1), side(2)});
    }
    uint64_t bytes = sign_extend(body_.imm(index), body_.type(index).width()) * body_.imm(v_);
    if (body_.op(base) == Op::ptr_add && is_number(body_.operand(base, 1))) {
      bytes += body_.imm(body_.operand(base, 1));
      const ir::Flags shared = body_.flags(v_) & body_.flags(base);
      body_.set_flags(v_, shared.has(ir::Flag::inbounds) ? shared : shared & ir::Flag::nuw);
      base = operands_[0] = body_.operand(base, 0);
    }
    operands_[1] =
        body_.constant(Type::integer(module_.layout.index_bits(type_.address_space())), bytes);
    body_.set_imm(v_, 1);
    return body_.is_constant(operands_[1], 0) ? base : Value{};
  }

  Value member(Value whole, uint64_t index) {
    for (unsigned step = 0; step < kMaxInsertions; ++step) {
      const Op op = body_.op(whole);
      if (op == Op::build && index < body_.operands(whole).size())
        return body_.operand(whole, index);
      if (op == Op::zero) return body_.zero(type_);
      if (op != Op::insertvalue && (op != Op::insertelement || !is_number(body_.operand(whole, 2))))
        break;
      if (body_.imm(op == Op::insertvalue ? whole : body_.operand(whole, 2)) == index)
        return body_.operand(whole, 1);
      whole = body_.operand(whole, 0);
    }
    return {};
  }

  struct Place {
    Value object;
    uint64_t offset = 0;
  };

  Place place_of(Value pointer) const {
    Place place{pointer};
    for (unsigned step = 0; step < kMaxPointerSteps; ++step) {
      const Op op = body_.op(place.object);
      if (op == Op::ptr_add && is_number(body_.operand(place.object, 1))) {
        place.offset += body_.imm(body_.operand(place.object, 1));
      } else if (op != Op::addrspacecast) {
        break;
      }
      place.object = body_.operand(place.object, 0);
    }
    return place;
  }

  bool chooses_alloca(Value choice) const {
    return std::ranges::any_of(body_.operands(choice).subspan(1),
                               [&](Value x) { return body_.op(place_of(x).object) == Op::alloca; });
  }

  bool is_readable(Place place) const {
    const Value object = place.object;
    uint64_t room = 0;
    if (body_.op(object) == Op::alloca && body_.is_constant(body_.operand(object, 0), 1))
      room = body_.allocation(object).element_bytes;
    if (body_.op(object) == Op::global_address &&
        module_.globals[body_.global(object)].initializer) {
      room = module_.layout.alloc_size(module_.globals[body_.global(object)].type);
    }
    return place.offset < room && module_.layout.store_size(type_) <= room - place.offset &&
           place.offset % body_.access(v_).alignment() == 0;
  }

  // *(c ? p : q)  ->  c ? *p : *q, which frees the allocas that C++'s min and max take by
  // reference.
  Value load_both(Value choice) {
    const std::span<const Value> operands = body_.operands(choice);
    const std::array places{place_of(operands[1]), place_of(operands[2])};
    const auto is_alloca = [&](Place place) { return body_.op(place.object) == Op::alloca; };
    if (!body_.access(v_).is_simple() || !is_readable(places[0]) || !is_readable(places[1]) ||
        !chooses_alloca(choice))
      return {};
    ir::Builder builder(body_);
    builder.move_before(v_);
    const auto load = [&](size_t side) {
      // The access's alignment was promised only for the side that is chosen.
      const Value object = places[side].object;
      const unsigned known =
          is_alloca(places[side])
              ? body_.allocation(object).align_log2
              : std::countr_zero(std::max(module_.globals[body_.global(object)].alignment, 1U));
      ir::MemoryAccess access = body_.access(v_);
      access.align_log2 = std::min<unsigned>(access.align_log2, known);
      return builder.emit(Op::load, type_, {operands[1 + side]}, std::bit_cast<uint64_t>(access));
    };
    return builder.emit(Op::select, type_, {operands[0], load(0), load(1)});
  }

  Value load_constant(Value address) {
    const auto [pointer, offset] = place_of(address);
    if (body_.op(pointer) != Op::global_address || !body_.access(v_).is_simple() ||
        type_.is_vector() || type_.is_aggregate() || type_.is_pointer() || type_.width() > 64) {
      return {};
    }
    const ir::Global& global = module_.globals[body_.global(pointer)];
    // Another definition may take the place of a weak one.
    if (!global.is_constant || !global.initializer || global.externally_initialized ||
        global.linkage == ir::Linkage::weak)
      return {};
    return read_initializer(global.initializer, offset);
  }

  Value read_initializer(Value part, uint64_t offset) {
    const ir::Body& constants = module_.constants;
    const ir::Layout& layout = module_.layout;
    const uint64_t size = layout.store_size(type_);
    const Type type = constants.type(part);
    if (offset >= layout.store_size(type) || size > layout.store_size(type) - offset) return {};
    uint64_t bits = 0;
    if (constants.op(part) == Op::build && type.is_aggregate()) {
      const auto members = std::views::iota(uint64_t{0}, layout.member_count(type));
      const uint64_t index = *std::ranges::prev(std::ranges::upper_bound(
          members, offset, {}, [&](uint64_t i) { return layout.member_offset(type, i); }));
      return read_initializer(constants.operand(part, index),
                              offset - layout.member_offset(type, index));
    }
    if (constants.op(part) == Op::data) {
      std::memcpy(&bits, &constants.bytes(part)[offset], size);
    } else if (constants.op(part) == Op::constant) {
      bits = constants.imm(part) >> 8 * offset;
    } else if (constants.op(part) != Op::zero) {
      return {};
    }
    return body_.constant(type_, bits);
  }

  const ir::Module& module_;
  ir::Body& body_;
  Value v_;
  Type type_;
  std::span<Value> operands_;
};

}  // namespace

Value simpler_value(const ir::Module& module, ir::Body& body, Value v) {
  return Identities(module, body, v).simplify();
}

}  // namespace wk::opt
