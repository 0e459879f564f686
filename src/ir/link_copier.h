// Copies globals from one module to another, whose types, signatures and globals have other
// indices.
#pragma once

#include <functional>
#include <optional>

#include "ir/module.h"

namespace wk::ir {

class GlobalCopier {
 public:
  // `stand_in` is asked once for each global that a copy names. `from` may grow between copies.
  GlobalCopier(const Module& from, Module& to, std::function<GlobalId(GlobalId)> stand_in)
      : from_(from), to_(to), stand_in_(std::move(stand_in)) {}

  // Copies have this location from now on, in place of their originals'.
  void set_location(Location location) { location_ = location; }

  GlobalId global(GlobalId original);
  // Without its body or its initializer.
  Global header(const Global& original);
  void copy_definition(GlobalId original, GlobalId copy);

 private:
  struct Bodies {
    const Body& from;
    Body& to;
    Table<Value, Value>& copies;
  };

  Type type(Type original);
  Type aggregate(Type original);
  Signature signature(Signature original);
  Value constant(const Bodies& bodies, Value original);
  Value record(const Bodies& bodies, Value original);
  void copy_body(const Function& original, Function& copy);

  const Module& from_;
  Module& to_;
  std::function<GlobalId(GlobalId)> stand_in_;
  std::optional<Location> location_;
  Table<GlobalId, GlobalId> globals_;
  Table<Value, Value> constants_;  // Of initializers.
  std::vector<Type> aggregates_;
  std::vector<std::optional<uint32_t>> signatures_;
};

}  // namespace wk::ir
