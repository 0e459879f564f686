// What each @name stands for. A name may be used before its definition.
#pragma once

#include <vector>

#include "llvm/intrinsics.h"
#include "llvm/name_table.h"

namespace wk::llvm {

// An alias is read again wherever it is used.
struct Alias {
  Name name;
  Location target;
};

class GlobalNames {
 public:
  struct Entry {
    ir::GlobalId id;  // None for an alias or an intrinsic.
    bool is_defined = false;
    const Intrinsic* intrinsic = nullptr;
    Location alias_target;
    const ir::Body* expanded_in = nullptr;  // Where the alias was last used, and as what.
    ir::Value expansion;
  };

  // `known_aliases` are from an earlier reading of the same text.
  GlobalNames(const Cursor& in, ir::Module& module, std::span<const Alias> known_aliases);

  // The reference lasts until the next look-up.
  Entry& operator[](const Name& name) { return entries_[name]; }
  ir::GlobalId use(const Name& name, AddressSpace space);
  ir::GlobalId define(const Name& name, AddressSpace space);
  void define_alias(const Name& name, Location target);
  const Intrinsic& intrinsic(const Name& name);

  // If so, the text must be read again with aliases() known from the start.
  bool used_alias_early() const { return used_alias_early_; }
  const std::vector<Alias>& aliases() const { return aliases_; }
  // Checks that each name is defined. After this a new one is an error, and the module is only
  // read.
  void seal();

 private:
  ir::Module& module_;
  NameTable<Entry> entries_;
  std::vector<Name> first_uses_;
  std::vector<Alias> aliases_;
  bool used_alias_early_ = false;
  bool is_sealed_ = false;
};

}  // namespace wk::llvm
