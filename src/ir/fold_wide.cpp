#include <functional>
#include <vector>

#include "ir/fold.h"
#include "ir/fold_integer.h"
#include "support/big_integer.h"

namespace wk::ir {

bool fold_wide(Op op, Type result, Type operand,
               std::span<const std::span<const uint64_t>> operands, uint64_t imm,
               std::span<uint64_t> words) {
  const auto is_wide_float = [](Type type) { return type.is_float() && type.width() > 64; };
  if (is_wide_float(result) || is_wide_float(operand)) return false;
  if (operand.is_float() && !converts_to_integer(op)) return false;

  std::vector<BigInteger> numbers;
  for (const std::span<const uint64_t> bits : operands) {
    numbers.push_back(
        load_big_integer({reinterpret_cast<const uint8_t*>(bits.data()), bits.size_bytes()}));
  }
  const auto number =
      IntegerFolder<BigInteger, std::multiplies<>>(result, operand, numbers).fold(op, imm);
  if (number) {
    store_big_integer(*number, result.width(),
                      {reinterpret_cast<uint8_t*>(words.data()), words.size_bytes()});
  }
  return number.has_value();
}

}  // namespace wk::ir
