// A module's symbols: the operations that define them, and the IR's globals under their link names.
#pragma once

#include <tsl/robin_map.h>

#include <string>

#include "fir/lower/abi.h"

namespace wk::fir {

class Symbols {
 public:
  struct Symbol {
    const OpInfo* op = nullptr;  // Null if the module only uses it.
    ir::GlobalId global;         // None until it is first needed.
  };

  Symbols(const View& view, DataTypes& types, Abi& abi, ir::Module& module);

  // The module's operations, out of any `module` around them.
  std::span<const OpInfo* const> top_level() const { return top_level_; }
  // Null if no function or global has the name.
  const OpInfo* find(std::string_view name) const;
  // A type_info, a dispatch table or a recipe; null if there is none.
  const OpInfo* find_table(std::string_view name) const;
  // Of a function or a global; fails, with no location, if there is none.
  ir::GlobalId global(std::string_view name);
  // A function that the module need not declare: the runtime's, the C library's or LLVM's.
  ir::GlobalId external(std::string_view name, const ir::Signature& signature);

  Interface interface_of(const OpInfo& function) const;

 private:
  void collect(mlir::Region region);
  ir::GlobalId declare(const OpInfo& op, std::string_view name);

  const View& view_;
  DataTypes& types_;
  Abi& abi_;
  ir::Module& module_;
  std::vector<const OpInfo*> top_level_;
  tsl::robin_map<std::string_view, Symbol> symbols_;
  tsl::robin_map<std::string_view, const OpInfo*> tables_;
  // An external procedure and a BIND(C) one may have one link name.
  tsl::robin_map<std::string, ir::GlobalId> by_link_name_;
};

}  // namespace wk::fir
