#include "fir/lower/symbols.h"

#include <algorithm>

namespace wk::fir {
namespace {

// `_QPfoo` is the external procedure `foo_`, and Flang's own names lose their dots.
std::string link_name(std::string_view name) {
  if (name.starts_with("_QP")) return std::string(name.substr(3)) + '_';
  std::string linked(name);
  if (name.starts_with("_Q")) std::ranges::replace(linked, '.', 'X');
  return linked;
}

}  // namespace

Symbols::Symbols(const View& view, DataTypes& types, Abi& abi, ir::Module& module)
    : view_(view), types_(types), abi_(abi), module_(module) {
  collect(view.text[view.text.top].region);
}

void Symbols::collect(mlir::Region region) {
  view_.for_each_op(region, [this](const OpInfo& op) {
    const Code code = code_of(op);
    if (code == Code::module) return collect(op.region(0));
    if (code == Code::end) return;
    require(op, is_top_level(code), "belongs in a function or an initializer");
    top_level_.push_back(&op);
    const std::string_view name = view_.name_attribute(op, "sym_name");
    if (code == Code::func || code == Code::global) {
      require(op, symbols_.emplace(name, Symbol{&op}).second,
              "has the name of a symbol in another module; lower one module at a time");
    } else {
      tables_.emplace(name, &op);
    }
  });
}

const OpInfo* Symbols::find(std::string_view name) const {
  const auto found = symbols_.find(name);
  return found != symbols_.end() ? found->second.op : nullptr;
}

const OpInfo* Symbols::find_table(std::string_view name) const {
  const auto found = tables_.find(name);
  return found != tables_.end() ? found->second : nullptr;
}

ir::GlobalId Symbols::global(std::string_view name) {
  const auto found = symbols_.find(name);
  if (found == symbols_.end()) fail({}, "'@{}' is not declared in this module", name);
  Symbol& symbol = found.value();
  if (!symbol.global) symbol.global = declare(*symbol.op, name);
  return symbol.global;
}

ir::GlobalId Symbols::declare(const OpInfo& op, std::string_view name) {
  if (code_of(op) == Code::func) return external(name, abi_.convention(interface_of(op)).own);
  ir::GlobalId& id = by_link_name_[link_name(name)];
  if (id) return id;
  return id = module_.globals.add({.name = link_name(name),
                                   .location = op.location,
                                   .type = types_.in_memory(view_.type_attribute(op, "type")),
                                   .is_constant = view_.has(op, "constant")});
}

ir::GlobalId Symbols::external(std::string_view name, const ir::Signature& signature) {
  std::string linked = link_name(name);
  ir::GlobalId& id = by_link_name_[linked];
  if (id) return id;
  id = module_.globals.add(
      {.name = std::move(linked), .function = std::make_unique<ir::Function>()});
  module_.globals[id].function->signature = signature;
  return id;
}

Interface Symbols::interface_of(const OpInfo& function) const {
  const mlir::TypeInfo& type = view_.signature_of(function);
  Interface interface{type.inputs(), type.results(),
                      view_.has_flag(function, "fir.proc_attrs", "bind_c")};
  const size_t count = type.inputs().size();
  if (count != 0 && view_.argument_has(function, count - 1, "fir.host_assoc")) {
    interface.host = count - 1;
  }
  return interface;
}

}  // namespace wk::fir
