// The names that are in scope while a file is read: values, blocks and aliases.
#pragma once

#include <tsl/robin_map.h>

#include <vector>

#include "mlir/module.h"
#include "support/name_index.h"

namespace wk::mlir {

class Names {
 public:
  explicit Names(Module& module) : module_(module) {}

  // A name that is not defined yet gives a stand-in, which finish() replaces.
  Value use(std::string_view name, uint32_t number, Location location);
  void define(std::string_view name, Values values, Location location);
  Block block(std::string_view name, Location location);

  void open_region();
  void close_region(bool is_isolated);
  void finish();

  tsl::robin_map<std::string_view, Type> type_aliases;
  tsl::robin_map<std::string_view, Attribute> attribute_aliases;

 private:
  static constexpr uint32_t kNoUse = ~uint32_t{0};

  struct Binding {
    Values values;
    uint32_t last_early_use = kNoUse;
  };
  struct EarlyUse {
    Value stand_in;
    Value definition;
    uint32_t number;
    uint32_t previous;  // Of the same name.
    Location location;
  };
  struct Scope {
    size_t first_defined;
    size_t first_early_use;
    tsl::robin_map<std::string_view, Block> blocks;
  };

  Binding& binding_of(uint32_t index) {
    return index < bindings_.size() ? bindings_[index] : bindings_.emplace_back();
  }

  Module& module_;
  NameIndex value_names_;
  std::vector<Binding> bindings_;
  std::vector<uint32_t> defined_;
  std::vector<EarlyUse> early_uses_;
  std::vector<Scope> scopes_;
};

}  // namespace wk::mlir
