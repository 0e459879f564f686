#include "opt/pipeline.h"

#include "opt/vectorize_memory.h"

namespace wk::opt {
namespace {

struct Pass {
  std::string_view name;
  void (*run)(const ir::Module&, ir::Function&, const Target&);
};

constexpr Pass kPipeline[] = {
    {"load-store-vectorizer", vectorize_memory},
};

void run(const Pass& pass, ir::Module& module, const Target& target) {
  for (const ir::Global& global : module.globals) {
    if (global.function && global.function->is_defined())
      pass.run(module, *global.function, target);
  }
}

}  // namespace

void optimize(ir::Module& module, const Target& target) {
  for (const Pass& pass : kPipeline) run(pass, module, target);
}

void run_pass(std::string_view name, ir::Module& module, const Target& target) {
  std::string names;
  for (const Pass& pass : kPipeline) {
    if (pass.name == name) return run(pass, module, target);
    names += fmt::format("{}{}", names.empty() ? "" : ", ", pass.name);
  }
  throw Error(Error::Kind::usage, {},
              fmt::format("unknown pass '{}'; the passes are: {}", name, names));
}

}  // namespace wk::opt
