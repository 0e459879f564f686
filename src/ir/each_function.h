// Work on several functions of a module at once, on the threads of the current Team.
#pragma once

#include "ir/module.h"
#include "support/parallel.h"

namespace wk::ir {

template <class Work>
void for_each_function(const Module& module, std::span<const GlobalId> functions,
                       const Work& work) {
  const auto size = [&](GlobalId id) { return module.globals[id].function->body.value_count(); };
  share_work(sizes_of(functions, size), [&](size_t index, unsigned) { work(functions[index]); });
}

inline std::vector<GlobalId> defined_functions(const Module& module) {
  std::vector<GlobalId> functions;
  for (GlobalId id{0}; id.id < module.globals.size(); ++id.id) {
    if (module.globals[id].function && module.globals[id].function->is_defined())
      functions.push_back(id);
  }
  return functions;
}

// The values of each function whose operation passes the test, in a block or not. With these in
// hand, work that only one thread can do need not read every body.
template <class Test>
Table<GlobalId, std::vector<Value>> find_operations(const Module& module, const Test& test) {
  Table<GlobalId, std::vector<Value>> found(module.globals.size());
  for_each_function(module, defined_functions(module), [&](GlobalId id) {
    const Body& body = module.globals[id].function->body;
    for (Value v{0}, end{body.value_count()}; v != end; ++v.id) {
      if (test(body.op(v))) found[id].push_back(v);
    }
  });
  return found;
}

}  // namespace wk::ir
