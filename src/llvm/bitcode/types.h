// The table of types. Each becomes ours when it is first used: the data layout comes after the
// table, and a type that nothing uses need not be supported.
#pragma once

#include "llvm/bitcode/bitstream.h"
#include "llvm/rules.h"

namespace wk::llvm::bitcode {

class Types {
 public:
  struct Function {
    bool is_variadic;
    uint64_t result;
    std::span<const uint64_t> parameters;
  };

  Types(Bitstream& stream, ir::Layout& layout) : stream_(stream), layout_(layout) {}

  void read(const Block& block);

  // Also void and kOpaqueType.
  ir::Type any_type(uint64_t id, Location use) {
    return id < entries_.size() && !entries_[id].type.is_void() ? entries_[id].type
                                                                : resolve(id, use);
  }
  ir::Type value_type(uint64_t id, Location use) {
    const ir::Type type = any_type(id, use);
    if (type.kind() == ir::TypeKind::void_type) fail_without_values(type, use);
    return type;
  }
  Function function(uint64_t id, Location use) const;
  bool is_metadata(uint64_t id, Location use) const;

 private:
  struct Entry {
    TypeCode code;
    ir::Type type;  // Void until it is resolved.
    std::span<const uint64_t> numbers;
  };

  const Entry& entry(uint64_t id, Location use) const;
  ir::Type resolve(uint64_t id, Location use);
  ir::Type convert(Record record);
  ir::Type member(uint64_t id, Location use);

  Bitstream& stream_;
  ir::Layout& layout_;
  std::vector<Entry> entries_;
  Arena numbers_;
  unsigned depth_ = 0;
};

}  // namespace wk::llvm::bitcode
