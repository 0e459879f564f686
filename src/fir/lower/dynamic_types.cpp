#include "fir/lower/dynamic_types.h"

#include <algorithm>

#include "fir/lower/emitter.h"

namespace wk::fir {
namespace {

// The record `_QMmTtK4KN2` is described by `_QMmE.dt.t.4.-2`. Fortran's names are in lower case
// there, so each capital is a tag.
std::string description_name(std::string_view record) {
  const size_t tag = std::min(record.rfind('T'), record.size());
  std::string name = std::string(record.substr(0, tag)) + "E.dt.";
  for (const char c : record.substr(std::min(tag + 1, record.size()))) {
    name += c == 'K' ? '.' : c == 'N' ? '-' : c;
  }
  return name;
}

}  // namespace

DynamicTypes::DynamicTypes(const View& view, Symbols& symbols, ir::Module& module)
    : view_(view), symbols_(symbols), module_(module) {
  for (const OpInfo* op : symbols.top_level()) {
    if (code_of(*op) != Code::dispatch_table) continue;
    view.for_each_op(op->region(0), [&](const OpInfo& entry) {
      if (code_of(entry) != Code::dt_entry) return;
      methods_.emplace(view.name_attribute(entry, "method"), methods_.size());
    });
  }
}

const OpInfo* DynamicTypes::table_of(Type record) const {
  const std::string_view name = view_.text[record].name;
  if (const OpInfo* table = symbols_.find_table(name)) return table;
  return name.starts_with("_Q") ? symbols_.find_table(fmt::format("_QDT{}", name.substr(2)))
                                : nullptr;
}

Type DynamicTypes::parent_of(Type record) const {
  if (!view_.is(record, kind::record)) return {};
  if (view_.version == Version::of_2020) {
    const Type first = view_.part_of(record, 0);
    return first && view_.is(first, kind::record) ? first : Type{};
  }
  const OpInfo* info = table_of(record);
  if (info == nullptr || !view_.has(*info, "parent_type")) return {};
  return view_.type_attribute(*info, "parent_type");
}

std::vector<Type> DynamicTypes::lineage(Type record) const {
  std::vector<Type> types;
  for (; record; record = parent_of(record)) {
    if (types.size() == mlir::kMaxNesting) {
      fail({}, "a type here extends itself, or more than {} others", mlir::kMaxNesting);
    }
    types.push_back(record);
  }
  return types;
}

std::vector<Type> DynamicTypes::family(Type record) const {
  std::vector<Type> members;
  for (Type type{0}; type.id < view_.text.types.size(); ++type.id) {
    if (std::ranges::count(lineage(type), record) != 0) members.push_back(type);
  }
  return members;
}

uint32_t DynamicTypes::binding(Type record, std::string_view method) const {
  std::optional<uint32_t> found;
  if (view_.version == Version::of_2020) {
    if (methods_.contains(method)) found = methods_.at(method);
  } else if (const OpInfo* table = table_of(record)) {
    uint32_t position = 0;
    view_.for_each_op(table->region(0), [&](const OpInfo& entry) {
      if (code_of(entry) != Code::dt_entry) return;
      if (view_.name_attribute(entry, "method") == method) found = position;
      ++position;
    });
  }
  if (!found) fail({}, "no dispatch table of this type has a method '{}'", method);
  return *found;
}

ir::GlobalId DynamicTypes::description(Type type) {
  if (const auto known = descriptions_.find(type.id); known != descriptions_.end()) {
    return known->second;
  }
  const bool is_flangs = view_.version == Version::current && view_.is(type, kind::record);
  const ir::GlobalId global = is_flangs ? find_description(type) : make_description(type);
  return descriptions_[type.id] = global;
}

ir::GlobalId DynamicTypes::find_description(Type record) {
  const std::string name = description_name(view_.text[record].name);
  if (symbols_.find(name) != nullptr) return symbols_.global(name);
  if (name.starts_with("_QM__fortran_type_info")) return {};
  fail({}, "the type '{}' needs its description, the global '@{}'", view_.text[record].name, name);
}

ir::GlobalId DynamicTypes::make_description(Type type) {
  Emitter constants(module_, nullptr);
  // Never empty, so that each description has an address of its own.
  std::vector<ir::Value> procedures(methods_.size() + 1, constants.null());
  std::vector<Type> types = view_.is(type, kind::record) ? lineage(type) : std::vector<Type>();
  std::ranges::reverse(types);
  for (const Type record : types) {
    const OpInfo* table = table_of(record);
    if (table == nullptr || code_of(*table) != Code::dispatch_table) continue;
    view_.for_each_op(table->region(0), [&](const OpInfo& entry) {
      if (code_of(entry) != Code::dt_entry) return;
      procedures[methods_.at(view_.name_attribute(entry, "method"))] =
          constants.address(symbols_.global(view_.name_attribute(entry, "proc")));
    });
  }
  const ir::Type array = module_.layout.array(kPointer, procedures.size());
  return module_.globals.add({.name = fmt::format("type description {}", descriptions_.size()),
                              .linkage = ir::Linkage::internal,
                              .type = array,
                              .initializer = constants.aggregate(array, procedures),
                              .is_constant = true});
}

}  // namespace wk::fir
