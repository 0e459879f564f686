#include "legalize/initializer.h"

#include <algorithm>

namespace wk::legalize {
namespace {

using ir::Op;
using ir::Value;

constexpr uint64_t kMaxInitializedBytes = uint64_t{1} << 30;

class Initializer {
 public:
  Initializer(const ir::Module& module, const ir::Global& variable, InitialBytes& result)
      : variable_(variable),
        layout_(module.layout),
        constants_(module.constants),
        result_(result) {}

  void write(Value v, uint64_t offset) {
    const ir::Type type = constants_.type(v);
    switch (constants_.op(v)) {
      case Op::zero:
      case Op::undef: return;
      case Op::data:
        std::ranges::copy(constants_.bytes(v), reach(offset, constants_.bytes(v).size()));
        return;
      case Op::build:
        if (type.is_vector() && layout_.scalar_bits(type) % 8 != 0) refuse();
        for (size_t i = 0; i < constants_.operands(v).size(); ++i)
          write(constants_.operand(v, i), offset + layout_.member_offset(type, i));
        return;
      default: break;
    }
    const uint64_t size = layout_.store_size(type);
    if (type.is_vector() || size > 8) refuse();
    const auto [global, number] = evaluate(v);
    uint8_t* bytes = reach(offset, size);
    if (!global) {
      for (uint64_t i = 0; i < size; ++i) bytes[i] = number >> 8 * i;
    } else {
      result_.addresses.push_back({offset, global, static_cast<int64_t>(number)});
    }
  }

 private:
  struct Sum {
    ir::GlobalId global;
    uint64_t number;
  };

  [[noreturn]] void refuse() const {
    fail(variable_.location,
         "the initializer of '{}' must be made of numbers, and of 64-bit addresses with offsets",
         variable_.name);
  }

  uint8_t* reach(uint64_t offset, uint64_t size) {
    if (offset + size > kMaxInitializedBytes)
      fail(variable_.location, "'{}' has more than {} initialized bytes", variable_.name,
           kMaxInitializedBytes);
    result_.bytes.resize(std::max(result_.bytes.size(), offset + size));
    return result_.bytes.data() + offset;
  }

  Sum evaluate(Value v) const {
    const Op op = constants_.op(v);
    if (op == Op::constant) return {{}, constants_.imm(v)};
    const unsigned bits = layout_.scalar_bits(constants_.type(v));
    if (op == Op::global_address && bits == 64) return {constants_.global(v), 0};
    if (constants_.operands(v).empty()) refuse();
    Sum sum = evaluate(constants_.operand(v, 0));
    if (sum.global && bits != 64) refuse();
    switch (op) {
      case Op::ptr_add:
      case Op::add: {
        const Sum distance = evaluate(constants_.operand(v, 1));
        if (distance.global) refuse();
        return {sum.global, sum.number + distance.number * (op == Op::add ? 1 : constants_.imm(v))};
      }
      case Op::addrspacecast:
        // Between a segment and flat memory only null is known ahead, and it changes.
        if (const unsigned from = layout_.scalar_bits(constants_.type(constants_.operand(v, 0)));
            from != bits) {
          if (sum.number != (from == 64 ? 0 : low_bits(from))) refuse();
          sum.number = bits == 64 ? 0 : low_bits(bits);
        }
        return sum;
      case Op::bitcast:
      case Op::inttoptr:
      case Op::ptrtoint: return {sum.global, sum.number & low_bits(bits)};
      default: refuse();
    }
  }

  const ir::Global& variable_;
  const ir::Layout& layout_;
  const ir::Body& constants_;
  InitialBytes& result_;
};

}  // namespace

InitialBytes initial_bytes(const ir::Module& module, const ir::Global& variable) {
  InitialBytes result;
  Initializer(module, variable, result).write(variable.initializer, 0);
  return result;
}

}  // namespace wk::legalize
