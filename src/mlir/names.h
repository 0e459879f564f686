// The names that are in scope while a file is read: values, blocks and aliases.
#pragma once

#include <tsl/robin_map.h>

#include <vector>

#include "mlir/module.h"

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
  // Names are short, and most differ only in their last digits.
  struct Hash {
    size_t operator()(std::string_view name) const {
      uint64_t hash = 0xcbf29ce484222325;
      for (const char c : name) hash = (hash ^ static_cast<uint8_t>(c)) * 0x100000001b3;
      return hash ^ (hash >> 29);
    }
  };

  Module& module_;
  tsl::robin_map<std::string_view, Binding, Hash> bindings_;
  std::vector<std::string_view> defined_;
  std::vector<EarlyUse> early_uses_;
  std::vector<Scope> scopes_;
};

}  // namespace wk::mlir
