#include "offload/entries.h"

#include "ir/cfg.h"
#include "opt/copier.h"

namespace wk::offload {
namespace {

// Gives each call to a function by name the callee that `choose` gives for it.
template <class Choose>
void redirect_calls(ir::Body& body, Choose choose) {
  for (uint32_t block = 0; block < body.block_count(); ++block) {
    for (const Value v : body.instructions({block})) {
      if (body.op(v) != Op::call || body.op(body.operand(v, 0)) != Op::global_address) continue;
      if (const ir::GlobalId callee = choose(body.global(body.operand(v, 0))))
        body.operands(v)[0] = body.global_address(kPointer, callee);
    }
  }
}

ir::GlobalId add_twin(ir::Module& module, ir::GlobalId original, std::string_view suffix) {
  const ir::GlobalId twin =
      add_function(module, module.globals[original].name + std::string(suffix),
                   ir::Linkage::internal, ir::kVoid, {});
  module.globals[twin].function->signature = module.globals[original].function->signature;
  return twin;
}

void copy_body(const ir::Function& from, ir::Function& to) {
  opt::Copier copier(from.body, to.body);
  for (const ir::Parameter& parameter : from.signature.parameters) {
    const Value argument = to.body.add_argument(parameter.type);
    copier.substitute(argument, argument);
  }
  copier.copy(ir::Cfg(from.body).order());
  to.aliasing.disjoint = from.aliasing.disjoint;
  if (!to.aliasing.disjoint.empty()) to.aliasing.classes.resize(to.body.value_count());
  for (uint32_t v = 0; v < from.aliasing.classes.size(); ++v) {
    if (const uint8_t alias_class = from.aliasing.classes[{v}];
        alias_class != 0 && from.body.block_of({v}))
      to.aliasing.classes[copier.copy_of(Value{v})] = alias_class;
  }
}

ir::GlobalId wrap(ir::Module& module, ir::GlobalId id, RuntimeCalls& runtime) {
  const ir::GlobalId resident = add_twin(module, id, ".resident");
  std::swap(module.globals[id].function, module.globals[resident].function);
  module.globals[resident].function->flags |= ir::FunctionFlag::no_inline;
  ir::Function& wrapper = *module.globals[id].function;
  for (ir::Parameter& parameter : wrapper.signature.parameters)
    parameter.flags.set(ir::ParameterFlag::noalias, false);
  Emitter emit(module, &wrapper);
  std::vector<Value> arguments(wrapper.body.argument_count());
  for (uint32_t i = 0; i < arguments.size(); ++i) arguments[i] = {i};
  const Value result = call_function(emit, module, resident, arguments);
  const BlockId done = emit.continue_if(runtime.is_active(emit));
  runtime.call(emit, "resident", kPointer, {emit.null()});
  emit.br(done);
  emit.move_to_end(done);
  emit.emit(Op::ret, ir::kVoid, std::span(&result, emit.type(result).is_void() ? 0 : 1));
  emit.finish();
  return resident;
}

ir::GlobalId add_table(ir::Module& module, std::string name, std::vector<Value> pointers) {
  Emitter constants(module, nullptr);
  pointers.push_back(constants.null());
  const ir::Type type = module.layout.array(kPointer, pointers.size());
  return add_variable(module, std::move(name), constants.aggregate(type, pointers), true);
}

}  // namespace

void call_plain_copies(ir::Module& module, std::span<const ir::GlobalId> kernels) {
  Table<ir::GlobalId, ir::GlobalId> copies(module.globals.size());
  std::vector<ir::GlobalId> pending(kernels.begin(), kernels.end());
  while (!pending.empty()) {
    ir::Body& body = module.globals[pending.back()].function->body;
    pending.pop_back();
    redirect_calls(body, [&](ir::GlobalId callee) {
      const ir::Global& global = module.globals[callee];
      if (!copies[callee] && global.function->is_defined() && global.location.known()) {
        copies[callee] = pending.emplace_back(add_twin(module, callee, ".plain"));
        copy_body(*module.globals[callee].function, *module.globals[copies[callee]].function);
      }
      return copies[callee];
    });
  }
}

ir::GlobalId add_entries(ir::Module& module, const fir::Notes& notes, const Launchers& launchers,
                         std::span<const ir::GlobalId> variables, RuntimeCalls& runtime) {
  Emitter constants(module, nullptr);
  tsl::robin_map<uint32_t, ir::GlobalId> residents;
  std::vector<Value> procedures;
  for (const fir::FunctionNotes& function : notes.functions) {
    const ir::GlobalId id = function.function;
    const ir::Global& global = module.globals[id];
    const bool is_named_elsewhere =
        global.linkage != ir::Linkage::internal || notes.addressed.contains(id.id);
    if (!is_named_elsewhere || global.name == "main" || global.name == "_QQmain") continue;
    const ir::GlobalId resident = launchers[id] != 0 ? wrap(module, id, runtime) : id;
    residents[id.id] = resident;
    procedures.insert(procedures.end(), {constants.address(id), constants.address(resident)});
  }
  for (const fir::FunctionNotes& function : notes.functions) {
    const auto own = residents.find(function.function.id);
    const ir::GlobalId id = own != residents.end() ? own->second : function.function;
    redirect_calls(module.globals[id].function->body, [&](ir::GlobalId callee) {
      const auto found = residents.find(callee.id);
      return found != residents.end() ? found->second : ir::GlobalId{};
    });
  }
  std::vector<Value> named;
  for (const ir::GlobalId variable : variables) {
    const std::string name = module.globals[variable].name;
    named.insert(named.end(), {runtime.string(name), constants.address(variable)});
  }
  const ir::GlobalId procedure_table = add_table(module, "wavekiln.procedures", procedures);
  const ir::GlobalId variable_table = add_table(module, "wavekiln.variables", named);
  const ir::GlobalId start =
      add_function(module, "wavekiln.register", ir::Linkage::internal, ir::kVoid, {kPointer});
  Emitter emit(module, module.globals[start].function.get());
  runtime.call(emit, "register", ir::kVoid,
               {emit.address(procedure_table), emit.address(variable_table), Value{0}});
  emit.emit(Op::ret, ir::kVoid, {});
  emit.finish();
  return start;
}

}  // namespace wk::offload
