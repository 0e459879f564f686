#include "ir/evaluate.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <vector>

#include "ir/fold_float.h"

namespace wk::ir {
namespace {

constexpr size_t kMaxLanewiseOperands = 3;

uint8_t* bytes_of(Words words) { return reinterpret_cast<uint8_t*>(words.data()); }
const uint8_t* bytes_of(ConstWords words) { return reinterpret_cast<const uint8_t*>(words.data()); }

template <class T>
std::span<T> lane_of(std::span<T> vector, unsigned lanes, uint64_t lane) {
  const size_t size = lanes == 1 ? vector.size() : vector.size() / lanes;
  return vector.subspan(lane * size, size);
}

// The bits that are written start out as zero.
void copy_bits(const uint8_t* from, uint64_t from_bit, uint8_t* to, uint64_t to_bit,
               uint64_t count) {
  if ((from_bit | to_bit | count) % 8 == 0) {
    std::memcpy(to + to_bit / 8, from + from_bit / 8, count / 8);
    return;
  }
  for (; count > 0; --count, ++from_bit, ++to_bit) {
    to[to_bit / 8] |= (from[from_bit / 8] >> from_bit % 8 & 1) << to_bit % 8;
  }
}

// A huge index is as far out of range as any.
uint64_t index_value(ConstWords index) {
  const bool is_huge =
      std::ranges::any_of(index.subspan(1), [](uint64_t word) { return word != 0; });
  return is_huge ? ~uint64_t{0} : index[0];
}

bool may_be_undefined(Op op) {
  return (op >= Op::udiv && op <= Op::ashr) || op == Op::fptosi || op == Op::fptoui;
}

// Whether the denormal mode applies. The others move or test bits.
bool is_arithmetic(Op op) {
  using enum Op;
  return op != fneg && op != fabs && op != copysign && op != is_fpclass;
}

class Evaluator {
 public:
  Evaluator(const Layout& layout, const Body& body, Value value,
            std::span<const ConstWords> operands, FloatMode mode, Words result)
      : layout_(layout),
        body_(body),
        value_(value),
        type_(body.type(value)),
        operands_(operands),
        mode_(mode),
        result_(result) {}

  bool evaluate() const {
    const uint64_t imm = body_.imm(value_);
    std::ranges::fill(result_, 0);
    switch (body_.op(value_)) {
      case Op::zero:
      case Op::undef: break;
      case Op::constant: result_[0] = imm; break;
      case Op::data: load_words(layout_, type_, body_.bytes(value_).data(), result_); break;
      case Op::freeze: std::ranges::copy(operands_[0], result_.begin()); break;
      case Op::select: select(); break;
      case Op::bitcast: bitcast(); break;
      case Op::build:
        for (size_t i = 0; i < operands_.size(); ++i) set_member(i, operands_[i]);
        break;
      case Op::extractvalue: get_member(0, imm, result_); break;
      case Op::extractelement: get_member(0, index_value(operands_[1]), result_); break;
      case Op::insertvalue: insert(imm); break;
      case Op::insertelement: insert(index_value(operands_[2])); break;
      case Op::shufflevector: shuffle(); break;
      case Op::cvt_pkrtz: {
        const std::array bits{flushed(kF32, operands_[0][0]), flushed(kF32, operands_[1][0])};
        const uint64_t pair = fold_float(Op::cvt_pkrtz, type_, kF32, bits, 0).value_or(0);
        load_words(layout_, type_, reinterpret_cast<const uint8_t*>(&pair), result_);
        break;
      }
      default: return lanewise();
    }
    return true;
  }

 private:
  Type operand_type(size_t index) const { return body_.type(body_.operand(value_, index)); }

  void get_member(size_t operand, uint64_t index, Words member) const {
    const Type type = operand_type(operand);
    if (type.is_aggregate()) {
      load_words(layout_, layout_.member(type, index),
                 bytes_of(operands_[operand]) + layout_.member_offset(type, index), member);
    } else if (index < type.lanes()) {
      std::ranges::copy(lane_of(operands_[operand], type.lanes(), index), member.begin());
    }
  }

  void set_member(uint64_t index, ConstWords member) const {
    if (type_.is_aggregate()) {
      store_words(layout_, layout_.member(type_, index), member,
                  bytes_of(result_) + layout_.member_offset(type_, index));
    } else if (index < type_.lanes()) {
      std::ranges::copy(member, lane_of(result_, type_.lanes(), index).begin());
    }
  }

  void insert(uint64_t index) const {
    std::ranges::copy(operands_[0], result_.begin());
    set_member(index, operands_[1]);
  }

  void shuffle() const {
    const unsigned lanes = operand_type(0).lanes();
    for (unsigned i = 0; i < type_.lanes(); ++i) {
      const uint64_t source = operands_[2][i];
      get_member(source / lanes, source % lanes, lane_of(result_, type_.lanes(), i));
    }
  }

  void select() const {
    const unsigned conditions = operands_[0].size();
    for (unsigned i = 0; i < conditions; ++i) {
      const ConstWords chosen = operands_[operands_[0][i] != 0 ? 1 : 2];
      std::ranges::copy(lane_of(chosen, conditions, i), lane_of(result_, conditions, i).begin());
    }
  }

  void bitcast() const {
    if (type_.lanes() == operand_type(0).lanes()) {
      std::ranges::copy(operands_[0], result_.begin());
      return;
    }
    std::vector<uint8_t> bytes(layout_.store_size(type_));
    store_words(layout_, operand_type(0), operands_[0], bytes.data());
    load_words(layout_, type_, bytes.data(), result_);
  }

  bool lanewise() const {
    if (operands_.empty() || operands_.size() > kMaxLanewiseOperands) return false;
    std::array<ConstWords, kMaxLanewiseOperands> lanes;
    for (unsigned lane = 0; lane < type_.lanes(); ++lane) {
      for (size_t i = 0; i < operands_.size(); ++i) {
        const Type type = operand_type(i);
        lanes[i] = type.is_vector() ? lane_of(operands_[i], type.lanes(), lane) : operands_[i];
      }
      if (!scalar(std::span(lanes).first(operands_.size()), lane_of(result_, type_.lanes(), lane)))
        return false;
    }
    return true;
  }

  Type as_number(Type type) const {
    return type.is_pointer() ? Type::integer(layout_.scalar_bits(type)) : type.element();
  }

  int64_t signed_operand(size_t index, ConstWords words) const {
    return sign_extend(words[0], std::min(operand_type(index).width(), 64U));
  }

  uint64_t flushed(Type type, uint64_t bits) const {
    const bool flushes =
        type == kF32 ? mode_.flushes_f32 : type.is_float() && mode_.flushes_f16_f64;
    if (!flushes || !is_arithmetic(body_.op(value_))) return bits;
    const uint64_t exponent = float_bits(type, HUGE_VAL);
    return (bits & exponent) != 0 ? bits : bits & ~low_bits(type.width() - 1);
  }

  bool scalar(std::span<const ConstWords> operands, Words result) const {
    Op op = body_.op(value_);
    if (op == Op::ptr_add || op == Op::ptrmask) {
      // Both leave alone the bits above the index.
      const uint64_t mask = low_bits(layout_.index_bits(type_.address_space()));
      const uint64_t base = operands[0][0];
      const uint64_t index = signed_operand(1, operands[1]);
      const uint64_t moved = op == Op::ptrmask ? base & index : base + index * body_.imm(value_);
      std::ranges::copy(operands[0], result.begin());
      result[0] = (base & ~mask) | (moved & mask);
      return true;
    }
    if (op == Op::ptrtoint || op == Op::inttoptr) op = Op::zext;

    const Type to = as_number(type_);
    const Type from = as_number(operand_type(0));
    if (to.width() > 64 || from.width() > 64) {
      return fold_wide(op, to, from, operands, body_.imm(value_), result) || may_be_undefined(op);
    }
    std::array<uint64_t, kMaxLanewiseOperands> bits{};
    for (size_t i = 0; i < operands.size(); ++i)
      bits[i] = flushed(operand_type(i).element(), operands[i][0]);
    if (op == Op::ldexp || op == Op::powi) {
      bits[1] = std::clamp<int64_t>(signed_operand(1, operands[1]), INT32_MIN, INT32_MAX);
    }
    const auto folded =
        fold_scalar(op, to, from, std::span(bits).first(operands.size()), body_.imm(value_));
    result[0] = flushed(to, folded.value_or(0));
    return folded || may_be_undefined(op);
  }

  const Layout& layout_;
  const Body& body_;
  Value value_;
  Type type_;
  std::span<const ConstWords> operands_;
  FloatMode mode_;
  Words result_;
};

}  // namespace

uint64_t word_count(const Layout& layout, Type type) {
  if (type.is_aggregate()) return divide_up(layout.store_size(type), 8);
  return uint64_t{type.lanes()} * divide_up(layout.scalar_bits(type), 64);
}

void load_words(const Layout& layout, Type type, const uint8_t* bytes, Words value) {
  if (value.empty()) return;
  std::ranges::fill(value, 0);
  const uint64_t bits =
      type.is_aggregate() ? 8 * layout.store_size(type) : layout.scalar_bits(type);
  for (unsigned i = 0; i < type.lanes(); ++i) {
    copy_bits(bytes, i * bits, bytes_of(lane_of(value, type.lanes(), i)), 0, bits);
  }
}

void store_words(const Layout& layout, Type type, ConstWords value, uint8_t* bytes) {
  if (value.empty()) return;
  const uint64_t size = layout.store_size(type);
  const uint64_t bits = type.is_aggregate() ? 8 * size : layout.scalar_bits(type);
  if (bits % 8 != 0) std::memset(bytes, 0, size);
  for (unsigned i = 0; i < type.lanes(); ++i) {
    copy_bits(bytes_of(lane_of(value, type.lanes(), i)), 0, bytes, i * bits, bits);
  }
}

bool evaluate(const Layout& layout, const Body& body, Value value,
              std::span<const ConstWords> operands, FloatMode mode, Words result) {
  return Evaluator(layout, body, value, operands, mode, result).evaluate();
}

}  // namespace wk::ir
