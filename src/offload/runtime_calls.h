// The entry points of the runtime library, as generated code calls them.
#pragma once

#include "offload/procedure.h"

namespace wk::offload {

// A new function with the C convention, for the caller to define.
ir::GlobalId add_function(ir::Module& module, std::string name, ir::Linkage linkage,
                          ir::Type result, ir::List<ir::Type> parameters);
// A constant or a variable with this value, which is in the module's constants.
ir::GlobalId add_variable(ir::Module& module, std::string name, Value value, bool is_constant);
Value call_function(Emitter& emit, ir::Module& module, ir::GlobalId callee,
                    ir::List<Value> arguments);

class RuntimeCalls {
 public:
  explicit RuntimeCalls(ir::Module& module) : module_(module) {}

  // `wavekiln_<name>`; runtime/entries.cpp defines each.
  Value call(Emitter& emit, std::string_view name, ir::Type result, ir::List<Value> arguments);
  Value address(Emitter& emit, std::string_view name, ir::List<ir::Type> parameters);
  // Whether a GPU may hold data. If not, only DO CONCURRENT needs the runtime.
  Value is_active(Emitter& emit);
  bool is_launch(const Procedure& procedure, Value instruction) const;
  // The address of a C string, in the module's constants.
  Value string(std::string_view text);

 private:
  ir::GlobalId entry(std::string_view name, ir::Type result, ir::List<ir::Type> parameters);

  ir::Module& module_;
  tsl::robin_map<std::string_view, ir::GlobalId> entries_;
  ir::GlobalId flag_;
};

}  // namespace wk::offload
