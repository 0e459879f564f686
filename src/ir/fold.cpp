#include "ir/fold.h"

#include <array>
#include <bit>

#include "ir/fold_integer.h"

namespace wk::ir {
namespace {

using Int128 = __int128;

struct WrappingProduct {
  Int128 operator()(Int128 a, Int128 b) const {
    return static_cast<Int128>(static_cast<unsigned __int128>(a) *
                               static_cast<unsigned __int128>(b));
  }
};

bool is_small_number(Type type) {
  return !type.is_vector() && (type.is_integer() || type.is_float()) && type.width() <= 64;
}

// The offset and the length wrap at the width, and the field stops at the top.
uint64_t bit_field(bool is_signed, unsigned width, std::span<const uint64_t> operands) {
  const unsigned offset = operands[1] % width;
  const unsigned length = std::min<unsigned>(operands[2] % width, width - offset);
  const uint64_t field = operands[0] >> offset & low_bits(length);
  return is_signed && length > 0 ? sign_extend(field, length) : field;
}

// Each selector byte picks one of eight bytes, the sign of an odd one, or a constant.
uint64_t permute_bytes(uint64_t bytes, uint64_t selectors) {
  uint64_t result = 0;
  for (unsigned i = 0; i < 32; i += 8) {
    const unsigned selector = selectors >> i & 0xff;
    uint64_t byte = selector == 12 ? 0 : 0xff;
    if (selector < 8) {
      byte = bytes >> 8 * selector & 0xff;
    } else if (selector < 12) {
      byte = (bytes >> (16 * (selector - 8) + 15) & 1) * 0xff;
    }
    result |= byte << i;
  }
  return result;
}

// Operations that mirror AMD's instructions.
std::optional<uint64_t> fold_machine_integer(Op op, unsigned width, std::span<const uint64_t> x) {
  switch (op) {
    case Op::mul_u24: return (x[0] & low_bits(24)) * (x[1] & low_bits(24));
    case Op::mul_i24: return sign_extend(x[0], 24) * sign_extend(x[1], 24);
    case Op::ubfe: return bit_field(false, width, x);
    case Op::sbfe: return bit_field(true, width, x);
    case Op::perm: return permute_bytes(x[0] << 32 | x[1], x[2]);
    case Op::alignbyte: return (x[0] << 32 | x[1]) >> 8 * (x[2] & 3);
    case Op::pack16: return (x[0] & 0xffff) | x[1] << 16;
    case Op::sffbh: {
      const auto differing = static_cast<uint32_t>(x[0] >> 31 != 0 ? ~x[0] : x[0]);
      return differing == 0 ? -1 : std::countl_zero(differing);
    }
    default: return std::nullopt;
  }
}

}  // namespace

std::optional<uint64_t> fold_scalar(Op op, Type result, Type operand,
                                    std::span<const uint64_t> operands, uint64_t imm) {
  constexpr size_t kMaxOperands = 3;
  if (operands.empty() || operands.size() > kMaxOperands || !is_small_number(operand))
    return std::nullopt;
  if (!is_small_number(result) && op != Op::cvt_pkrtz) return std::nullopt;
  if (op == Op::select) return operands[operands[0] != 0 ? 1 : 2];
  if (op == Op::bitcast || op == Op::freeze) return operands[0];
  if (operand.is_float() && !converts_to_integer(op))
    return fold_float(op, result, operand, operands, imm);
  if (const auto bits = fold_machine_integer(op, operand.width(), operands))
    return *bits & low_bits(result.width());

  std::array<Int128, kMaxOperands> numbers{};
  std::ranges::copy(operands, numbers.begin());
  return IntegerFolder<Int128, WrappingProduct>(result, operand,
                                                std::span(numbers).first(operands.size()))
      .fold(op, imm);
}

}  // namespace wk::ir
