// The run-time descriptions of types, and how types extend each other.
//
// Today Flang writes each description as a global. The 2020 dialect has none, so we make them: an
// array of procedures, with a place for each method name in the module.
#pragma once

#include "fir/lower/symbols.h"

namespace wk::fir {

class DynamicTypes {
 public:
  DynamicTypes(const View& view, Symbols& symbols, ir::Module& module);

  // None for the few types that describe the descriptions. Failures here have no location.
  ir::GlobalId description(Type type);
  // None if it extends nothing.
  Type parent_of(Type record) const;
  // The record first, then those that it extends.
  std::vector<Type> lineage(Type record) const;
  // Of the 2020 dialect: the record and all that extend it.
  std::vector<Type> family(Type record) const;
  // Where a method is among the bindings of a record, or of any in the 2020 dialect.
  uint32_t binding(Type record, std::string_view method) const;

 private:
  const OpInfo* table_of(Type record) const;
  ir::GlobalId find_description(Type record);
  ir::GlobalId make_description(Type type);

  const View& view_;
  Symbols& symbols_;
  ir::Module& module_;
  tsl::robin_map<uint32_t, ir::GlobalId> descriptions_;  // By type.
  tsl::robin_map<std::string_view, uint32_t> methods_;   // Of the 2020 dialect.
};

}  // namespace wk::fir
