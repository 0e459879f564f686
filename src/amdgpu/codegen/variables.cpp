#include "amdgpu/codegen/variables.h"

#include <algorithm>

namespace wk::amdgpu {
namespace {

using ir::Value;
using IrOp = ir::Op;

constexpr uint64_t kMaxInitializedBytes = uint64_t{1} << 30;

class Initializer {
 public:
  Initializer(const ir::Global& variable, const ModulePlan& plan, Symbol& symbol)
      : variable_(variable),
        plan_(plan),
        layout_(plan.module().layout),
        constants_(plan.module().constants),
        symbol_(symbol) {}

  void write(Value v, uint64_t offset) {
    const ir::Type type = constants_.type(v);
    switch (constants_.op(v)) {
      case IrOp::zero:
      case IrOp::undef: return;
      case IrOp::data:
        std::ranges::copy(constants_.bytes(v), reach(offset, constants_.bytes(v).size()));
        return;
      case IrOp::build:
        if (type.is_vector() && layout_.scalar_bits(type) % 8 != 0) refuse();
        for (size_t i = 0; i < constants_.operands(v).size(); ++i)
          write(constants_.operand(v, i), offset + layout_.member_offset(type, i));
        return;
      default: break;
    }
    const uint64_t size = layout_.store_size(type);
    if (type.is_vector() || size > 8) refuse();
    const auto [symbol, number] = evaluate(v);
    uint8_t* bytes = reach(offset, size);
    if (symbol == ModulePlan::kNoSymbol) {
      for (uint64_t i = 0; i < size; ++i) bytes[i] = number >> 8 * i;
    } else {
      symbol_.relocations.push_back(
          {offset, {Reference::Kind::abs64, symbol, static_cast<int64_t>(number)}});
    }
  }

 private:
  struct Sum {
    uint32_t symbol;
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
    symbol_.bytes.resize(std::max(symbol_.bytes.size(), offset + size));
    return symbol_.bytes.data() + offset;
  }

  Sum evaluate(Value v) const {
    const IrOp op = constants_.op(v);
    if (op == IrOp::constant) return {ModulePlan::kNoSymbol, constants_.imm(v)};
    const unsigned bits = layout_.scalar_bits(constants_.type(v));
    if (op == IrOp::global_address && bits == 64) return {plan_.symbol(constants_.global(v)), 0};
    if (constants_.operands(v).empty()) refuse();
    Sum sum = evaluate(constants_.operand(v, 0));
    if (sum.symbol != ModulePlan::kNoSymbol && bits != 64) refuse();
    switch (op) {
      case IrOp::ptr_add:
      case IrOp::add: {
        const Sum distance = evaluate(constants_.operand(v, 1));
        if (distance.symbol != ModulePlan::kNoSymbol) refuse();
        return {sum.symbol,
                sum.number + distance.number * (op == IrOp::add ? 1 : constants_.imm(v))};
      }
      case IrOp::addrspacecast:
        // Between a segment and flat memory only null is known ahead, and it changes.
        if (const unsigned from = layout_.scalar_bits(constants_.type(constants_.operand(v, 0)));
            from != bits) {
          if (sum.number != (from == 64 ? 0 : low_bits(from))) refuse();
          sum.number = bits == 64 ? 0 : low_bits(bits);
        }
        return sum;
      case IrOp::bitcast:
      case IrOp::inttoptr:
      case IrOp::ptrtoint: return {sum.symbol, sum.number & low_bits(bits)};
      default: refuse();
    }
  }

  const ir::Global& variable_;
  const ModulePlan& plan_;
  const ir::Layout& layout_;
  const ir::Body& constants_;
  Symbol& symbol_;
};

}  // namespace

void define_variable(const ir::Global& variable, const ModulePlan& plan, Symbol& symbol) {
  const ir::Layout& layout = plan.module().layout;
  symbol.size = layout.alloc_size(variable.type);
  symbol.alignment = variable.alignment != 0 ? variable.alignment : layout.alignment(variable.type);
  Initializer(variable, plan, symbol).write(variable.initializer, 0);
  // The loader writes relocations, and the host what is initialized externally.
  const bool is_read_only =
      variable.is_constant && !variable.externally_initialized && symbol.relocations.empty();
  symbol.kind = is_read_only ? Symbol::Kind::constant : Symbol::Kind::variable;
}

}  // namespace wk::amdgpu
