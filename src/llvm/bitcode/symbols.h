// The module's functions, variables and aliases. Each becomes an ir::Global when it is first named,
// as in text, so a library's thousands of functions cost one small record each.
#pragma once

#include "llvm/bitcode/attribute_lists.h"
#include "llvm/intrinsics.h"

namespace wk::llvm::bitcode {

struct Symbol {
  enum class Kind : uint8_t { variable, function, alias };

  std::string_view name;
  Location location;
  Kind kind = Kind::variable;
  ir::Linkage linkage = ir::Linkage::external;
  uint8_t visibility = 0;
  uint8_t alignment = 0;  // Its logarithm plus one, or 0.
  bool is_defined = false;
  bool is_constant = false;
  bool externally_initialized = false;
  uint16_t convention = 0;
  uint32_t space = 0;
  uint32_t type = 0;
  uint32_t attributes = 0;
  uint32_t comdat = 0;      // Counts from 1.
  uint32_t definition = 0;  // An initializer's or a target's value, or the number of a body.
  uint32_t number = 0;      // Of a symbol without a name.
  const char* unsupported = nullptr;

  ir::GlobalId id;  // These two are set by use.
  const Intrinsic* intrinsic = nullptr;
};

// Alignments are written as their logarithm plus one. Gives 0 if there is none.
uint32_t decode_alignment(uint64_t code, Location location);

class Symbols {
 public:
  Symbols(ir::Module& module, Types& types, AttributeLists& attributes)
      : module_(module), types_(types), attributes_(attributes) {}

  void set_strings(std::string_view strings) { strings_ = strings; }
  void reserve(size_t count) { symbols_.reserve(count); }
  void read_comdat(Record& record);
  void read_variable(Record& record);
  void read_function(Record& record);
  void read_alias(Record& record);
  void number_unnamed();

  std::span<Symbol> all() { return symbols_; }
  uint32_t body_count() const { return body_count_; }
  Symbol& of(ir::GlobalId id) { return symbols_[by_id_[id]]; }
  // Without its body or its initializer.
  ir::GlobalId declare(Symbol& symbol) { return symbol.id ? symbol.id : add_global(symbol); }
  // `other` has read the same records, for the same module.
  void take_ids(const Symbols& other) {
    for (size_t i = 0; i < symbols_.size(); ++i) symbols_[i].id = other.symbols_[i].id;
  }

 private:
  std::string_view read_name(Record& record) const;
  Symbol& add(Symbol::Kind kind, Record& record);
  ir::GlobalId add_global(Symbol& symbol);
  std::unique_ptr<ir::Function> declare_function(const Symbol& symbol);

  ir::Module& module_;
  Types& types_;
  AttributeLists& attributes_;
  std::string_view strings_;
  std::vector<Symbol> symbols_;
  std::vector<std::string_view> comdats_;  // Empty for one whose every copy is linked.
  Table<ir::GlobalId, uint32_t> by_id_;
  uint32_t body_count_ = 0;
};

}  // namespace wk::llvm::bitcode
