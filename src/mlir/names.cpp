#include "mlir/names.h"

#include <utility>

namespace wk::mlir {
namespace {

Value pick(Values values, std::string_view name, uint32_t number, Location location) {
  if (number >= values.size()) fail(location, "'%{}' has only {} results", name, values.size());
  return values[number];
}

}  // namespace

Value Names::use(std::string_view name, uint32_t number, Location location) {
  Binding& binding = binding_of(value_names_.index_of(name));
  if (binding.values.size() != 0) return pick(binding.values, name, number, location);
  const Value stand_in = module_.values.add({.name = name});
  const uint32_t previous = std::exchange(binding.last_early_use, early_uses_.size());
  early_uses_.push_back({stand_in, {}, number, previous, location});
  return stand_in;
}

void Names::define(std::string_view name, Values values, Location location) {
  const uint32_t index = value_names_.index_of(name);
  Binding& binding = binding_of(index);
  if (binding.values.size() != 0) fail(location, "'%{}' is already defined", name);
  binding.values = values;
  defined_.push_back(index);
  for (uint32_t i = std::exchange(binding.last_early_use, kNoUse); i != kNoUse;) {
    EarlyUse& use = early_uses_[i];
    use.definition = pick(values, name, use.number, use.location);
    const Type expected = module_.type_of(use.stand_in);
    if (expected && expected != module_.type_of(use.definition)) {
      fail(use.location, "'%{}' is defined later with another type than it has here", name);
    }
    i = use.previous;
  }
}

Block Names::block(std::string_view name, Location location) {
  Block& block = scopes_.back().blocks[name];
  if (!block) block = module_.blocks.add({.name = name, .location = location});
  return block;
}

void Names::open_region() { scopes_.push_back({defined_.size(), early_uses_.size()}); }

void Names::close_region(bool is_isolated) {
  const Scope& scope = scopes_.back();
  Block missing;
  for (const auto& [name, block] : scope.blocks) {
    if (!module_[block].region && block.id < missing.id) missing = block;
  }
  if (missing) {
    fail(module_[missing].location, "this region has no block '^{}'", module_[missing].name);
  }
  for (size_t i = scope.first_early_use; is_isolated && i < early_uses_.size(); ++i) {
    const EarlyUse& use = early_uses_[i];
    if (!use.definition) fail(use.location, "'%{}' is not defined", module_[use.stand_in].name);
  }
  for (size_t i = scope.first_defined; i < defined_.size(); ++i) bindings_[defined_[i]] = {};
  defined_.resize(scope.first_defined);
  scopes_.pop_back();
}

void Names::finish() {
  if (early_uses_.empty()) return;
  Table<Value, Value> definitions(module_.values.size());
  for (const EarlyUse& use : early_uses_) definitions[use.stand_in] = use.definition;
  for (const OpInfo& op : module_.ops) {
    for (Value& operand : op.operands) {
      if (definitions[operand]) operand = definitions[operand];
    }
  }
}

}  // namespace wk::mlir
