// What crosses a function's boundary: inputs, arguments, results, and the stack.
#include "amdgpu/codegen/memory_ops.h"
#include "amdgpu/codegen/selector.h"
#include "legalize/pieces.h"

namespace wk::amdgpu {
namespace {

using enum isa::Op;
using IrOp = ir::Op;

// Beyond this many dwords, a kernel's arguments are loaded where they are used.
constexpr size_t kMaxPreloadedDwords = 64;
constexpr unsigned kMaxShaderVgprs = 256;
constexpr ir::MemoryAccess kDwordAccess{.align_log2 = 2};

constexpr size_t index(Input input) { return static_cast<size_t>(input); }
constexpr Input nth(Input first, unsigned n) { return static_cast<Input>(index(first) + n); }

}  // namespace

Operand Selector::receive(Operand physical) {
  const Operand copy = out_.temps(bank_of(physical), physical.dwords);
  out_.copy(copy, physical);
  return copy;
}

void Selector::initialize_m0() {
  if (uses_lds_ && target_.has(Feature::lds_needs_m0))
    out_.copy(Operand::sgpr(isa::kM0), literal(-1));
}

void Selector::receive_inputs() {
  if (in_.function.is_kernel()) {
    receive_kernel_inputs();
    preload_kernel_arguments();
  } else {
    receive_arguments();
  }
  frame_.bytes = stack_argument_bytes_ + in_.legal.frame_bytes;
  initialize_m0();
}

void Selector::receive_kernel_inputs() {
  constexpr std::pair<Input, Preload> kPreloaded[] = {
      {Input::dispatch_pointer, Preload::dispatch_pointer},
      {Input::queue_pointer, Preload::queue_pointer},
      {Input::kernarg_pointer, Preload::kernarg_pointer},
      {Input::dispatch_id, Preload::dispatch_id},
      {Input::workgroup_id_x, Preload::workgroup_id_x},
      {Input::workgroup_id_y, Preload::workgroup_id_y},
      {Input::workgroup_id_z, Preload::workgroup_id_z},
  };
  if (inputs_.has(Input::hidden_arguments)) inputs_ |= Input::kernarg_pointer;
  for (const auto& [which, preload] : kPreloaded) frame_.preloads.set(preload, inputs_.has(which));
  if (frame_.uses_scratch && !target_.has(Feature::architected_flat_scratch)) {
    frame_.preloads |= Preload::scratch_wave_offset;
    frame_.preloads.set(Preload::scratch_descriptor, !target_.has(Feature::scratch_instructions));
    frame_.preloads.set(Preload::flat_scratch_init, frame_.uses_flat_scratch);
  }
  for (const auto& [which, preload] : kPreloaded) {
    if (!inputs_.has(which)) continue;
    const bool is_id = preload >= Preload::workgroup_id_x;
    if (is_id && target_.has(Feature::workgroup_ids_in_ttmp)) continue;
    input_values_[index(which)] = Pair::of(
        receive(Operand::sgpr(preload_register(preload, frame_.preloads, target_), is_id ? 1 : 2)));
  }
  frame_.workitem_id_dimensions = inputs_.has(Input::workitem_id_z)   ? 3
                                  : inputs_.has(Input::workitem_id_y) ? 2
                                                                      : 1;
  const bool packed = target_.has(Feature::packed_workitem_ids);
  for (unsigned i = 0; i < frame_.workitem_id_dimensions; ++i) {
    input_values_[index(Input::workitem_id_x) + i] =
        packed && i > 0 ? input_values_[index(Input::workitem_id_x)]
                        : Pair{receive(Operand::vgpr(i))};
  }
  if (inputs_.has(Input::hidden_arguments)) {
    frame_.hidden_words |= 1;
    input_values_[index(Input::hidden_arguments)] = out_.displace(
        input_values_[index(Input::kernarg_pointer)], in_.placement.hidden_arguments_offset);
  }
}

// Each load is the widest of which more than half is wanted.
void Selector::preload_kernel_arguments() {
  std::vector<uint32_t>& offsets = kernarg_offsets_;
  std::ranges::sort(offsets);
  offsets.erase(std::unique(offsets.begin(), offsets.end()), offsets.end());
  offsets.resize(std::min(offsets.size(), kMaxPreloadedDwords));
  const uint32_t end = frame_.hidden_words != 0
                           ? in_.placement.hidden_arguments_offset + kHiddenArgumentBytes
                           : in_.placement.argument_bytes;
  while (kernarg_values_.size() < offsets.size()) {
    const auto first = offsets.begin() + std::ssize(kernarg_values_);
    // A pointer stays a valid pair only if its load starts on an even dword.
    uint32_t start = *first & ~7U;
    uint32_t bytes = 64;
    const auto wanted = [&] {
      return std::lower_bound(first, offsets.end(), start + bytes) - first;
    };
    while (bytes > 4 && (8 * wanted() <= bytes || start + bytes > end)) bytes /= 2;
    if (bytes == 4) start = *first;
    const Pointer pointer{
        input_values_[index(Input::kernarg_pointer)], {}, start, AddressSpace::constant, true};
    const Operand loaded = load(pointer, bytes, kDwordAccess, true).low;
    for (const uint32_t offset : std::span(first, wanted()))
      kernarg_values_.push_back(slice(loaded, (offset - start) / 4));
  }
}

Operand Selector::select_kernarg(Value v) {
  const auto offset = static_cast<uint32_t>(body_.imm(v));
  const size_t found =
      std::ranges::lower_bound(kernarg_offsets_, offset) - kernarg_offsets_.begin();
  if (found < kernarg_values_.size()) return kernarg_values_[found];
  return load({input_values_[index(Input::kernarg_pointer)],
               {},
               offset,
               AddressSpace::constant,
               true},
              4, kDwordAccess, true)
      .low;
}

void Selector::receive_arguments() {
  const Location location = in_.plan.module().globals[in_.id].location;
  const bool shader = is_shader(in_.function);
  const unsigned scalars =
      std::min(in_.legal.scalar_arguments, shader ? UINT32_MAX : scalar_argument_count(target_));
  const unsigned vectors = body_.argument_count() - scalars;
  if (shader && (!inputs_.empty() || frame_.uses_scratch)) {
    fail(location,
         "a shader has neither a kernel's inputs nor a stack; make this an amdgpu_kernel");
  }
  if (scalars > target_.processor().named_sgprs || (shader && vectors > kMaxShaderVgprs))
    fail(location, "this shader has more arguments than there are registers");
  const unsigned in_registers = shader ? vectors : std::min(vectors, kArgumentVgprs);
  for (unsigned i = 0; i < scalars + in_registers; ++i) {
    const Operand place = i >= scalars ? Operand::vgpr(i - scalars)
                          : shader     ? Operand::sgpr(i)
                                       : scalar_argument_register(i, target_);
    values_[Value{i}].dwords.low = receive(place);
  }
  if (shader) return;
  return_address_ = receive(kReturnAddress);
  for (Input which{}; which < Input::workitem_id_x; which = nth(which, 1)) {
    const bool is_in_ttmp =
        which >= Input::workgroup_id_x && target_.has(Feature::workgroup_ids_in_ttmp);
    if (inputs_.has(which) && !is_in_ttmp)
      input_values_[index(which)] = Pair::of(receive(function_input_register(which)));
  }
  if (inputs_.has_any(kWorkitemIds)) {
    std::fill_n(&input_values_[index(Input::workitem_id_x)], 3,
                Pair{receive(function_input_register(Input::workitem_id_x))});
  }
  for (unsigned i = in_registers; i < vectors; ++i) {
    values_[Value{scalars + i}].dwords =
        load(stack_slot(frame_.base(), i - in_registers), 4, kDwordAccess, false);
  }
  // Results that find no register take the place of the arguments.
  const unsigned results = legalize::PieceLayout(in_.plan.module().layout)
                               .register_count(in_.function.signature.result.type);
  const unsigned slots =
      std::max(vectors - in_registers, results - std::min(results, kResultVgprs));
  stack_argument_bytes_ = align_up(4 * slots, legalize::kFrameAlignment);
}

Pair Selector::select_input(Input which) {
  const Pair value = input_values_[index(which)];
  if (kWorkitemIds.has(which)) {
    const bool is_kernel = in_.function.is_kernel();
    if (is_kernel &&
        (!target_.has(Feature::packed_workitem_ids) || frame_.workitem_id_dimensions == 1))
      return value;
    const unsigned offset = kWorkitemIdBits * (index(which) - index(Input::workitem_id_x));
    if (offset == 0) return {out_.emit(v_and_b32, literal(low_bits(kWorkitemIdBits)), value.low)};
    return {out_.emit(v_bfe_u32, value.low, literal(offset), literal(kWorkitemIdBits))};
  }
  if (value.low) return value;
  const Operand y_and_z = Operand::sgpr(isa::kTtmp0 + 7);
  if (which == Input::workgroup_id_x) return {receive(Operand::sgpr(isa::kTtmp0 + 9))};
  return {which == Input::workgroup_id_y ? out_.emit(s_and_b32, y_and_z, literal(0xffff))
                                         : out_.emit(s_lshr_b32, y_and_z, literal(16))};
}

Operand Selector::packed_workitem_ids(Inputs wanted) {
  Operand packed = input_values_[index(Input::workitem_id_x)].low;
  if (!in_.function.is_kernel() || target_.has(Feature::packed_workitem_ids)) return packed;
  for (const unsigned i : {1, 2}) {
    if (!wanted.has(nth(Input::workitem_id_x, i))) continue;
    const Operand id = input_values_[index(Input::workitem_id_x) + i].low;
    packed =
        out_.emit(v_or_b32, packed, out_.emit(v_lshlrev_b32, literal(kWorkitemIdBits * i), id));
  }
  return packed;
}

Pair Selector::select_symbol_address(Value v) {
  const Operand address = out_.temps(Bank::scalar, 2);
  out_.append({.op = p_symbol_address,
               .offset = static_cast<int32_t>(in_.plan.symbol(body_.global(v))),
               .dst = {address}});
  return Pair::of(address);
}

Inputs Selector::inputs_of_call(Value call) const {
  const Value callee = input(call, 0);
  return body_.op(callee) == IrOp::global_address ? in_.plan.inputs(body_.global(callee))
                                                  : kAllFunctionInputs;
}

// From a stack register to a private address, and back.
Operand Selector::unscaled(Operand stack_register) {
  const unsigned shift = std::countr_zero(stack_scale(target_));
  return shift == 0 ? stack_register : out_.emit(s_lshr_b32, stack_register, literal(shift));
}

Operand Selector::scaled(Operand bytes) {
  const unsigned shift = std::countr_zero(stack_scale(target_));
  return shift == 0 ? bytes : out_.emit(s_lshl_b32, bytes, literal(shift));
}

Selector::Pointer Selector::stack_slot(Operand base, unsigned slot) {
  return {{unscaled(base)}, {}, int64_t{4} * slot, AddressSpace::scratch, true};
}

Operand Selector::select_stack_operation(Value v) {
  if (body_.op(v) == IrOp::frame_address) {
    const Operand base = unscaled(frame_.base());
    return stack_argument_bytes_ != 0 ? out_.add(base, literal(stack_argument_bytes_))
           : is_temp(base)            ? base
                                      : receive(base);
  }
  if (body_.op(v) == IrOp::stackrestore) {
    out_.copy(kStackPointer, scaled(out_.in_sgpr(source(v, 0))));
    return {};
  }
  const Operand top = receive(kStackPointer);
  if (body_.op(v) == IrOp::alloca)
    out_.emit_to(kStackPointer, s_add_i32, top, scaled(source(v, 0)));
  return unscaled(top);
}

// Puts dwords in the first VGPRs and the rest on the stack. Returns those VGPRs.
Operand Selector::pass(std::span<const Value> values, unsigned registers, Operand stack) {
  registers = std::min<size_t>(registers, values.size());
  for (size_t i = registers; i < values.size(); ++i) {
    const Pointer slot = stack_slot(stack, i - registers);
    Instruction store = address(family_of(slot), slot, 0);
    store.op = store_op(family_of(slot), 4);
    store.src[1] = out_.in_vgpr(dword(values[i]));
    out_.append(store);
  }
  for (unsigned i = 0; i < registers; ++i) out_.copy(Operand::vgpr(i), dword(values[i]));
  return registers == 0 ? Operand{} : Operand::vgpr(0, registers);
}

Pair Selector::select_call(Value v) {
  const Inputs inputs = inputs_of_call(v);
  const std::span<const Value> arguments = body_.operands(v).subspan(1);
  const size_t scalars = std::min<size_t>(body_.imm(v), scalar_argument_count(target_));
  const Operand callee = gather(Bank::scalar, input(v, 0), 0, 2);
  const Operand ids = inputs.has_any(kWorkitemIds) ? packed_workitem_ids(inputs) : Operand{};

  // The call reads a range of SGPRs, so the gaps in it are marked as undefined.
  Instruction call{.op = p_call, .offset = static_cast<int32_t>(frame_.call_clobbers.size())};
  const Value target = input(v, 0);
  const bool is_known =
      body_.op(target) == IrOp::global_address && in_.plan.is_private_leaf(body_.global(target));
  frame_.call_clobbers.push_back(is_known ? in_.clobbers[in_.plan.symbol(body_.global(target))]
                                          : caller_saved_registers());
  call.src[1] = pass(arguments.subspan(scalars), kArgumentVgprs, kStackPointer);
  std::array<Operand, kSpareSgprs.value> sgprs;
  for (Input which{}; which < Input::workitem_id_x; which = nth(which, 1)) {
    if (!inputs.has(which)) continue;
    const Operand place = function_input_register(which);
    sgprs[place.value] = input_values_[index(which)].low;
    if (place.dwords == 2) sgprs[place.value + 1] = input_values_[index(which)].high;
  }
  for (size_t i = 0; i < scalars; ++i)
    sgprs[scalar_argument_register(i, target_).value] = dword(arguments[i]);
  for (unsigned i = 0; i < sgprs.size(); ++i) {
    if (!sgprs[i]) continue;
    if (!call.src[2]) call.src[2] = Operand::sgpr(i, 0);
    for (; call.src[2].value + call.src[2].dwords <= i; ++call.src[2].dwords) {
      const unsigned next = call.src[2].value + call.src[2].dwords;
      out_.copy(Operand::sgpr(next), sgprs[next]);
    }
  }
  if (ids) out_.copy(call.src[3] = function_input_register(Input::workitem_id_x), ids);
  call.src[0] = callee;
  const unsigned count = legalize::dword_count(body_.type(v));
  if (count > 0) call.dst[0] = Operand::vgpr(0, std::min(count, kResultVgprs));
  out_.append(call);

  const Operand results = out_.temps(Bank::vector, count);
  for (unsigned i = 0; i < count; ++i) {
    out_.copy(slice(results, i),
              i < kResultVgprs
                  ? Operand::vgpr(i)
                  : load(stack_slot(kStackPointer, i - kResultVgprs), 4, kDwordAccess, false).low);
  }
  initialize_m0();
  return count == 0 ? Pair{} : Pair::of(results);
}

void Selector::select_return(Value v) {
  const std::span<const Value> results = body_.operands(v).first(body_.operands(v).size() - 1);
  if (frame_.is_entry_point && results.empty()) {
    out_.append({.op = s_endpgm});
    return;
  }
  const size_t scalars = body_.imm(body_.operands(v).back());
  if (scalars > kSpareSgprs.value)
    fail(body_.location(v), "a shader can return at most {} SGPRs", kSpareSgprs.value);
  for (size_t i = 0; i < scalars; ++i) out_.copy(Operand::sgpr(i), dword(results[i]));
  const Operand vgprs = pass(results.subspan(scalars),
                             frame_.is_entry_point ? results.size() : kResultVgprs, frame_.base());
  out_.append(
      {.op = p_return,
       .src = {return_address_, vgprs, scalars == 0 ? Operand{} : Operand::sgpr(0, scalars)}});
}

}  // namespace wk::amdgpu
