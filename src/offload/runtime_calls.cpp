#include "offload/runtime_calls.h"

namespace wk::offload {

ir::GlobalId add_function(ir::Module& module, std::string name, ir::Linkage linkage,
                          ir::Type result, ir::List<ir::Type> parameters) {
  auto function = std::make_unique<ir::Function>();
  function->signature.result.type = result;
  for (const ir::Type type : parameters) function->signature.parameters.push_back({type});
  return module.globals.add(
      {.name = std::move(name), .linkage = linkage, .function = std::move(function)});
}

ir::GlobalId add_variable(ir::Module& module, std::string name, Value value, bool is_constant) {
  return module.globals.add({.name = std::move(name),
                             .linkage = ir::Linkage::internal,
                             .type = module.constants.type(value),
                             .initializer = value,
                             .is_constant = is_constant});
}

Value call_function(Emitter& emit, ir::Module& module, ir::GlobalId callee,
                    ir::List<Value> arguments) {
  const ir::Signature& signature = module.globals[callee].function->signature;
  if (module.signatures.empty() || module.signatures.back() != signature)
    module.signatures.push_back(signature);
  std::vector<Value> operands{emit.address(callee)};
  operands.insert(operands.end(), arguments.begin(), arguments.end());
  return emit.emit(Op::call, signature.result.type, operands, module.signatures.size() - 1);
}

ir::GlobalId RuntimeCalls::entry(std::string_view name, ir::Type result,
                                 ir::List<ir::Type> parameters) {
  ir::GlobalId& id = entries_[name];
  if (id) return id;
  return id = add_function(module_, fmt::format("wavekiln_{}", name), ir::Linkage::external, result,
                           parameters);
}

Value RuntimeCalls::call(Emitter& emit, std::string_view name, ir::Type result,
                         ir::List<Value> arguments) {
  std::vector<ir::Type> types;
  for (const Value argument : arguments) types.push_back(emit.type(argument));
  return call_function(emit, module_, entry(name, result, types), arguments);
}

Value RuntimeCalls::address(Emitter& emit, std::string_view name, ir::List<ir::Type> parameters) {
  return emit.address(entry(name, ir::kVoid, parameters));
}

Value RuntimeCalls::is_active(Emitter& emit) {
  if (!flag_) flag_ = module_.globals.add({.name = "wavekiln_active", .type = ir::kI32});
  return emit.compare(ir::Predicate::ne, emit.load(ir::kI32, emit.address(flag_)), 0);
}

bool RuntimeCalls::is_launch(const Procedure& procedure, Value instruction) const {
  if (procedure.body.op(instruction) != Op::call) return false;
  const auto entry = entries_.find("launch");
  return entry != entries_.end() &&
         procedure.callee_of(instruction) == &module_.globals[entry->second];
}

Value RuntimeCalls::string(std::string_view text) {
  std::vector<uint8_t> bytes(text.begin(), text.end());
  bytes.push_back(0);
  const Value data = module_.constants.data(module_.layout.array(ir::kI8, bytes.size()), bytes);
  const std::string name = fmt::format("wavekiln.text.{}", module_.globals.size());
  return module_.constants.global_address(kPointer, add_variable(module_, name, data, true));
}

}  // namespace wk::offload
