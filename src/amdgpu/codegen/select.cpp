// The walk over a function, and the values that need no instruction.
#include "amdgpu/codegen/selector.h"
#include "legalize/folder.h"

namespace wk::amdgpu {

using IrOp = ir::Op;

namespace {

bool may_write_global_memory(const ir::Body& body, ir::Value v) {
  switch (body.op(v)) {
    case IrOp::store:
    case IrOp::atomicrmw:
    case IrOp::cmpxchg: {
      const AddressSpace space = body.type(body.operand(v, 0)).address_space();
      return space != AddressSpace::local && space != AddressSpace::scratch;
    }
    // An acquire makes the writes of other groups visible, but not to the scalar cache.
    case IrOp::load:
    case IrOp::fence:
      return acquires(body.access(v).ordering) && body.access(v).scope > Scope::workgroup;
    case IrOp::call:
    case IrOp::inline_asm: return true;
    default: return false;
  }
}

}  // namespace

MachineFunction select_instructions(const SelectionInput& input, Frame& frame) {
  MachineFunction function;
  Selector(input, frame, function).run();
  return function;
}

Selector::Selector(const SelectionInput& input, Frame& frame, MachineFunction& function)
    : in_(input),
      body_(input.legal.body),
      target_(input.target),
      frame_(frame),
      function_(function),
      out_(function, target_),
      values_(body_.value_count()),
      plans_(body_.block_count()) {
  function.instructions.reserve(size_t{2} * body_.value_count());
  function.temps.reserve(size_t{3} * body_.value_count());
}

void Selector::run() {
  survey();
  plan_blocks();
  for (const BlockId block : in_.loops.order()) {
    enter_block(block);
    if (block == ir::Body::kEntry) receive_inputs();
    for (const Value v : body_.instructions(block)) select(v);
    function_.blocks.back().end = out_.position();
  }
}

// Finds what the function needs from its caller or from the hardware.
void Selector::survey() {
  constexpr uint32_t kAllWords = ~uint32_t{0};
  const uint32_t hidden = in_.placement.hidden_arguments_offset;
  const auto read_hidden = [&](uint64_t offset, unsigned bytes) {
    frame_.hidden_words |= offset < kHiddenArgumentBytes
                               ? low_bits(divide_up(offset + bytes, 8)) & ~low_bits(offset / 8)
                               : kAllWords;
  };
  frame_.is_entry_point = is_entry_point(in_.function);
  frame_.saves_registers = !frame_.is_entry_point && !in_.plan.is_private_leaf(in_.id);
  for (const BlockId block : in_.loops.order()) {
    for (const Value v : body_.instructions(block)) {
      const IrOp op = body_.op(v);
      if (!first_global_write_ && may_write_global_memory(body_, v)) {
        first_global_write_ = v;
        for (BlockId loop = in_.loops.loop_of(block); loop; loop = in_.loops.parent(loop))
          first_global_write_ = body_.first(loop);
      }
      // Once the pointer is used for more than a fixed offset, any hidden argument may be read.
      const auto is_hidden_pointer = [&](Value x) { return body_.op(x) == IrOp::implicitarg_ptr; };
      if (op == IrOp::kernarg_segment_ptr
              ? in_.plan.inputs(in_.id).has(Input::hidden_arguments)
              : op != IrOp::ptr_add && inputs_.has(Input::hidden_arguments) &&
                    std::ranges::any_of(body_.operands(v), is_hidden_pointer)) {
        frame_.hidden_words = kAllWords;
      }
      if (op == IrOp::kernarg_dword) {
        inputs_ |= Input::kernarg_pointer;
        kernarg_offsets_.push_back(body_.imm(v));
        if (body_.imm(v) >= hidden) read_hidden(body_.imm(v) - hidden, 4);
      } else if (op == IrOp::ptr_add) {
        const AddressSpace space = body_.type(v).address_space();
        uses_lds_ |= space == AddressSpace::local || space == AddressSpace::flat;
        frame_.uses_scratch |= space == AddressSpace::scratch;
        frame_.uses_flat_scratch |= space == AddressSpace::flat;
      } else if (op == IrOp::load && is_hidden_pointer(input(input(v, 0), 0))) {
        read_hidden(body_.imm(input(input(v, 0), 1)), 4 * legalize::dword_count(body_.type(v)));
      } else if (op == IrOp::call) {
        frame_.has_calls = true;
        inputs_ |= inputs_of_call(v);
      } else if (op == IrOp::alloca || op == IrOp::stacksave || op == IrOp::stackrestore) {
        frame_.has_dynamic_alloca = true;
      } else if (op >= IrOp::ds_bpermute && op <= IrOp::ds_swizzle) {
        uses_lds_ = true;
      } else if (const std::optional<Input> which = input_of(op)) {
        inputs_ |= *which;
      }
    }
  }
  frame_.uses_scratch |=
      in_.legal.frame_bytes != 0 || frame_.moves_stack_pointer() || !frame_.is_entry_point;
  frame_.uses_flat_scratch =
      frame_.uses_scratch && target_.has(Feature::flat_addressing) &&
      (frame_.uses_flat_scratch || frame_.has_calls || target_.has(Feature::scratch_instructions));
}

Operand Selector::dword(Value v, unsigned index) const {
  if (body_.op(v) == IrOp::build && !values_[v].is_gathered) return source(v, index);
  const Pair dwords = pair(v);
  return index == 0                  ? dwords.low
         : index == 1 || !dwords.low ? dwords.high
                                     : slice(dwords.low, index);
}

Operand Selector::mask(Value v) const {
  return body_.is_constant(v) ? out_.mask_constant(body_.is_constant(v, 1)) : values_[v].dwords.low;
}

Operand Selector::gather(Bank bank, Value v, unsigned first, unsigned count) {
  gathered_.clear();
  for (unsigned i = 0; i < count; ++i) gathered_.push_back(dword(v, first + i));
  const Operand tuple = out_.tuple(bank, gathered_);
  // A matrix's factor serves several products, which then find it whole.
  if (count > 4 && bank == Bank::vector && body_.op(v) == IrOp::build &&
      body_.block_of(v) == block_ && count == body_.operands(v).size() &&
      std::ranges::all_of(gathered_, is_vgpr))
    values_[v] = {.dwords = Pair::of(tuple), .end = out_.position(), .is_gathered = true};
  return tuple;
}

uint32_t Selector::immediate(Value v, unsigned index) const {
  if (!is_constant(input(v, index))) {
    fail(body_.location(v), "argument {} of '{}' must be a constant", index + 1,
         name_of(body_.op(v)));
  }
  return body_.imm(input(v, index));
}

void Selector::require(Op op, Value v) const {
  if (op != Op::none && out_.has(op)) return;
  fail(body_.location(v), "{} has no instruction for '{}'", target_.name(),
       operation_name(body_, v));
}

void Selector::select(Value v) {
  out_.set_location(body_.location(v));
  const IrOp op = body_.op(v);
  if (traits(op).has(ir::Trait::writes_memory) && op != IrOp::store) local_accesses_.clear();
  may_have_written_ |= v == first_global_write_;
  if (op == IrOp::phi) return select_phi(v);
  if (body_.type(v) == ir::kI1) return select_condition(v);
  Pair dwords = select_value(v);
  if (in_.spares_sgprs && dwords.low.kind == Operand::Kind::sgpr_temp &&
      !body_.operands(v).empty() && op != IrOp::build &&
      (op == IrOp::load || traits(op).has(ir::Trait::pure)))
    dwords = in_vgprs(dwords, legalize::dword_count(body_.type(v)));
  values_[v].dwords = dwords;
  values_[v].end = out_.position();
}

Pair Selector::in_vgprs(Pair x, unsigned count) {
  if (count > 2) return Pair::of(out_.in_vgpr(slice(x.low, 0, count)));
  const auto held = [&](Operand dword) { return is_sgpr(dword) ? out_.in_vgpr(dword) : dword; };
  return {held(x.low), count == 2 ? held(x.high) : Operand{}};
}

Pair Selector::select_value(Value v) {
  const ir::Type type = body_.type(v);
  switch (body_.op(v)) {
    case IrOp::bitcast:
    case IrOp::trunc: return pair(input(v, 0));
    case IrOp::extractvalue: return {dword(input(v, 0), body_.imm(v))};
    case IrOp::build: return {source(v, 0), source(v, 1)};
    case IrOp::ptr_add: return {};
    case IrOp::freeze: {
      const unsigned count = legalize::dword_count(type);
      return count > 2 ? Pair::of(gather(Bank::vector, input(v, 0), 0, count))
                       : in_vgprs(pair(input(v, 0)), count);
    }
    case IrOp::select: return {select_select(v)};
    case IrOp::zext:
    case IrOp::sext: return {select_extension(v)};
    case IrOp::add:
    case IrOp::sub:
    case IrOp::mul:
    case IrOp::shl:
    case IrOp::lshr:
    case IrOp::ashr: return type == ir::kI64 ? select_wide_integer(v) : Pair{select_integer(v)};
    case IrOp::fptosi:
    case IrOp::fptoui:
    case IrOp::frexp_exp:
    case IrOp::cvt_pkrtz: return {select_conversion(v)};
    case IrOp::load: return select_load(v);
    case IrOp::store: select_store(v); return {};
    case IrOp::atomicrmw:
    case IrOp::cmpxchg: return select_atomic(v);
    case IrOp::fence: select_fence(v); return {};
    case IrOp::kernarg_dword: return {select_kernarg(v)};
    case IrOp::global_address: return select_symbol_address(v);
    case IrOp::frame_address:
    case IrOp::alloca:
    case IrOp::stacksave:
    case IrOp::stackrestore: return {select_stack_operation(v)};
    case IrOp::builtin:
    case IrOp::wave_builtin:
    case IrOp::effect_builtin: return select_builtin(v);
    case IrOp::call: return select_call(v);
    case IrOp::inline_asm: return select_inline_asm(v);
    case IrOp::ret: select_return(v); return {};
    case IrOp::br:
    case IrOp::cond_br: select_branch(v); return {};
    default: break;
  }
  if (type.is_float()) return select_float(v);
  if (const std::optional<Input> which = input_of(body_.op(v))) return select_input(*which);
  if (type == ir::kI32) {
    if (const Operand result = select_integer(v)) return {result};
  }
  return select_intrinsic(v);
}

}  // namespace wk::amdgpu
