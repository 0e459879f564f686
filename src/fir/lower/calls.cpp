// Both ends of a call.
#include <algorithm>

#include "fir/lower/body.h"

namespace wk::fir {
namespace {

// Two registers' worth, aligned for anything that travels in them.
constexpr ir::Type kPiecesBuffer = ir::Type::integer(128);

}  // namespace

// The value whose bytes are `pieces`. LLVM removes the trip through memory.
ir::Value BodyLowering::from_pieces(ir::List<ir::Value> pieces, ir::Type type) {
  const ir::Value buffer = emit_.stack(kPiecesBuffer);
  for (size_t i = 0; i < pieces.size(); ++i)
    emit_.store(emit_.offset(buffer, i * kWordBytes), pieces[i]);
  return emit_.load(type, buffer);
}

Values BodyLowering::to_pieces(ir::Value value, const Slot& slot) {
  const ir::Value buffer = emit_.stack(kPiecesBuffer);
  emit_.store(buffer, value);
  Values pieces{emit_.load(slot.pieces[0], buffer)};
  if (!slot.pieces[1].is_void()) {
    pieces.push_back(emit_.load(slot.pieces[1], emit_.offset(buffer, kWordBytes)));
  }
  return pieces;
}

void BodyLowering::receive_arguments(const OpInfo& op) {
  const mlir::Values arguments = text[*entry_of(op.region(0))].arguments;
  const std::span<const Slot> slots = convention_->arguments;
  ir::Value next{convention_->result.passing == Passing::memory ? 1U : 0U};
  ir::Value length{emit_.body().argument_count()};
  length.id -= std::ranges::count(slots, Passing::split, &Slot::passing);
  for (size_t i = 0; i < slots.size(); ++i) {
    const Slot& slot = slots[i];
    ir::Value value{next.id++};
    if (emit_.type(value).is_pointer()) context_.aliasing.add_argument(arguments[i], value.id);
    if (slot.passing == Passing::memory) {
      value = emit_.load(slot.type, value);
    } else if (slot.passing == Passing::split) {
      value = emit_.aggregate(slot.type, {value, {length.id++}});
    } else if (slot.passing == Passing::pieces) {
      value = slot.pieces[1].is_void() ? from_pieces({value}, slot.type)
                                       : from_pieces({value, {next.id++}}, slot.type);
    }
    set(arguments[i], value);
  }
  if (convention_->result.passing == Passing::memory && version == Version::current) {
    find_result_variable(op);
  }
}

// Flang returns an array, a record or a box by loading the result variable just to return it. That
// variable, whose size may be known only at run time, is the caller's buffer.
void BodyLowering::find_result_variable(const OpInfo& function) {
  Value found;
  for (const mlir::Block block : text.blocks_of(function.region(0))) {
    const OpInfo& last = text[text[block].last];
    if (code_of(last) != Code::ret) continue;
    const OpInfo* load = maker(last.operands[0], Code::load);
    if (load == nullptr || load->block != block) return;
    for (mlir::Op op = load->next; op; op = text[op].next) {
      if (code_of(text[op]) == Code::store && text[op].operand(1) == load->operand(0)) return;
    }
    Value variable = load->operand(0);
    while (maker(variable, Code::declare) != nullptr) variable = text[text[variable].op].operand(0);
    if (maker(variable, Code::alloca) == nullptr || (found && found != variable)) return;
    found = variable;
  }
  result_variable_ = found;
}

void BodyLowering::return_results(const OpInfo& op) {
  const Slot& slot = convention_->result;
  const ir::Type type = function_->signature.result.type;
  Values values;
  if (slot.passing == Passing::memory) {
    if (!result_variable_) store(kResultBuffer, op.operands[0]);
  } else if (slot.passing == Passing::pieces) {
    values = to_pieces(at(op.operands[0]), slot);
  } else {
    for (const Value operand : op.operands) values.push_back(to_member(operand));
  }
  if (values.size() > 1) values = {emit_.aggregate(type, list_of(values))};
  emit_.emit(ir::Op::ret, ir::kVoid, list_of(values));
}

const Convention& BodyLowering::convention_of(const OpInfo& op, std::span<const Value> arguments,
                                              const OpInfo* callee) {
  boost::container::small_vector<Type, 16> types;
  for (const Value argument : arguments) types.push_back(type_of(argument));
  for (size_t i = 0; i < op.results.size(); ++i) types.push_back(type_of(op.results[i]));
  Interface interface = callee != nullptr ? context_.symbols.interface_of(*callee) : Interface{};
  interface.inputs = list_of(types).first(arguments.size());
  interface.results = list_of(types).last(op.results.size());
  interface.is_bind_c |= has_flag(op, "procedure_attrs", "bind_c");
  return context_.abi.convention(interface);
}

// Flang initializes the temporary of a structure constructor, and then sets every component.
bool BodyLowering::is_idle_initialization(const OpInfo& call) const {
  if (!has(call, "callee") || name_attribute(call, "callee") != "_FortranAInitialize") return false;
  Value variable = call.operands[0];
  for (const Code step : {Code::convert, Code::embox}) {
    if (const OpInfo* op = maker(variable, step)) variable = op->operands[0];
  }
  const OpInfo* declaration = maker(variable, Code::declare);
  return declaration != nullptr && name_attribute(*declaration, "uniq_name") == "ctor.temp" &&
         !context_.shapes->leads_to_addresses(type_of(variable));
}

void BodyLowering::call(const OpInfo& op) {
  if (notes_ != nullptr && is_idle_initialization(op)) return;
  if (has(op, "callee")) {
    const std::string_view name = name_attribute(op, "callee");
    const OpInfo* cast = op.operands.size() == 1 ? maker(op.operands[0], Code::convert) : nullptr;
    if (notes_ != nullptr && name == "_FortranAIsContiguous" && cast != nullptr &&
        has_known_rank(cast->operand(0)))
      return set(op.result(), is_contiguous(cast->operand(0), /*in_first_dimension=*/false));
    return call_named(op, name);
  }
  const std::span<const Value> arguments = op.operands.subspan(1);
  call_with(op, at(op.operands[0]), arguments, convention_of(op, arguments, nullptr));
}

void BodyLowering::call_named(const OpInfo& op, std::string_view name) {
  Symbols& symbols = context_.symbols;
  const OpInfo* callee = symbols.find(name);
  require(op, callee == nullptr || code_of(*callee) == Code::func,
          "names a global, not a function");
  const Convention& convention = convention_of(op, op.operands, callee);
  const ir::GlobalId global =
      callee != nullptr ? symbols.global(name) : symbols.external(name, convention.own);
  call_with(op, emit_.address(global), op.operands, convention);
}

// A description starts with a descriptor of its bindings, and each of those with its procedure.
void BodyLowering::dispatch(const OpInfo& op) {
  constexpr int64_t kBindingBytes = 32;
  const bool is_old = code_of(op) == Code::dispatch_2020;
  const std::span<const Value> arguments = op.group(is_old ? 0 : 1);
  const Value object =
      op.operands[is_old && has(op, "pass_arg_pos") ? attribute(op, "pass_arg_pos").number : 0];
  const int64_t position =
      context_.dynamic_types.binding(element_of(type_of(object)), name_attribute(op, "method"));
  const ir::Value type = description_in(object);
  const ir::Value binding = version == Version::of_2020 ? emit_.offset(type, position * kWordBytes)
                                                        : emit_.offset(emit_.load(kPointer, type),
                                                                       position * kBindingBytes);
  call_with(op, emit_.load(kPointer, binding), arguments, convention_of(op, arguments, nullptr));
}

void BodyLowering::call_with(const OpInfo& op, ir::Value callee, std::span<const Value> arguments,
                             const Convention& convention) {
  const Slot& result = convention.result;
  Values operands{callee};
  bool is_saved = false;
  if (result.passing == Passing::memory) {
    const Value buffer = buffer_of(op.result());
    is_saved = static_cast<bool>(buffer);
    require(op, is_saved || has_static_size(type_of(op.result())),
            "needs 'fir.save_result' for a result of a run-time size");
    operands.push_back(is_saved ? at(buffer) : emit_.stack(result.type));
  }
  Values lengths;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Slot& slot = convention.arguments[i];
    const ir::Value value = at(arguments[i]);
    if (slot.passing == Passing::pieces) {
      for (const ir::Value piece : to_pieces(value, slot)) operands.push_back(piece);
    } else if (slot.passing == Passing::split) {
      operands.push_back(emit_.extract(value, 0));
      lengths.push_back(emit_.extract(value, 1));
    } else {
      operands.push_back(slot.passing == Passing::memory ? emit_.spill(value) : value);
    }
  }
  operands.insert(operands.end(), lengths.begin(), lengths.end());
  const ir::Type type = context_.module.signatures[convention.of_calls].result.type;
  const ir::Value returned = emit_.op(ir::Op::call, type, list_of(operands), convention.of_calls,
                                      type.is_float() ? flags_of(op) : ir::Flags{});
  if (notes_ != nullptr) note_call(op, returned, arguments, is_saved ? operands[1] : ir::Value{});
  if (result.passing == Passing::memory) {
    const bool is_needed = context_.uses[op.result()] > (is_saved ? 1 : 0);
    if (is_needed) set(op.result(), load(operands[1], type_of(op.result())));
  } else if (result.passing == Passing::pieces) {
    set(op.result(),
        type.is_aggregate()
            ? from_pieces({emit_.extract(returned, 0), emit_.extract(returned, 1)}, result.type)
            : from_pieces({returned}, result.type));
  } else if (op.results.size() == 1) {
    set(op.result(), returned);
  } else {
    for (size_t i = 0; i < op.results.size(); ++i) {
      set(op.results[i], from_member(emit_.extract(returned, i), type_of(op.results[i])));
    }
  }
  if (is_saved) saved_results_.insert(op.result().id);
}

// Where `fir.save_result` will put a call's result, if that address exists before the call.
Value BodyLowering::buffer_of(Value result) const {
  const auto found = context_.result_buffers.find(result.id);
  if (found == context_.result_buffers.end() || !context_.values[found->second]) return {};
  return found->second;
}

void BodyLowering::save_result(const OpInfo& op) {
  if (saved_results_.erase(op.operand(0).id) == 0) store(at(op.operand(1)), op.operand(0));
}

ir::Value BodyLowering::call_runtime(std::string_view name, ir::Type result,
                                     ir::List<ir::Value> arguments) {
  ir::Signature signature{.result = {result}};
  for (const ir::Value argument : arguments) {
    signature.parameters.push_back({emit_.type(argument)});
    if (emit_.type(argument) == ir::kI8)
      signature.parameters.back().flags = ir::ParameterFlag::signext;
  }
  Values operands{emit_.address(context_.symbols.external(name, signature))};
  operands.insert(operands.end(), arguments.begin(), arguments.end());
  context_.module.signatures.push_back(std::move(signature));
  return emit_.op(ir::Op::call, result, list_of(operands), context_.module.signatures.size() - 1);
}

// Today a procedure with a host is a trampoline on the stack. In 2020 it is a pair.
ir::Value BodyLowering::emboxproc(const OpInfo& op) {
  constexpr int64_t kTrampolineBytes = 32;
  constexpr uint64_t kTrampolineAlignment = 16;
  const bool is_old = code_of(op) == Code::emboxproc_2020;
  const ir::Value code =
      is_old ? address_of(op, name_attribute(op, "funcname")) : at(op.operand(0));
  const Value host = op.operand(is_old ? 0 : 1);
  if (version == Version::of_2020) {
    return emit_.aggregate(lowered(op.result()), {code, host ? at(host) : emit_.null()});
  }
  if (!host) return code;
  require(op, emit_.body().op(code) == ir::Op::global_address,
          "takes a host only with a named function");
  const ir::Value trampoline =
      emit_.stack(ir::kI8, emit_.i64(kTrampolineBytes), kTrampolineAlignment);
  call_runtime("llvm.init.trampoline", ir::kVoid, {trampoline, code, at(host)});
  return call_runtime("llvm.adjust.trampoline", kPointer, {trampoline});
}

}  // namespace wk::fir
