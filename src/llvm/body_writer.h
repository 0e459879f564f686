// Writes a function's blocks and instructions.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "llvm/alias_scopes.h"
#include "llvm/spelling.h"

namespace wk::llvm {

// The declaration of each intrinsic that is called, by its name.
using Declarations = std::map<std::string, std::string, std::less<>>;

class BodyWriter {
 public:
  BodyWriter(Text& out, Speller& spell, const ir::Function& function, Declarations& intrinsics,
             AliasScopes& scopes);

  Text& operand(ir::Value value);
  void write();

 private:
  using Edge = std::pair<uint32_t, uint32_t>;

  struct Name {
    enum class Kind : uint8_t { none, number, parameter, computed_constant };
    Kind kind = Kind::none;  // A constant that is written in place has none.
    uint32_t number = 0;
  };
  // One of the steps of an operation that LLVM lacks.
  struct Step {
    unsigned number;
  };
  friend Text& operator<<(Text& out, Step step) { return out << "%.step" << step.number; }

  std::string_view type_of(ir::Value value) { return spell_.type(body_.type(value)); }
  Text& typed(ir::Value value);
  Text& typed_operands(ir::Value value);
  Text& start(ir::Value value);
  Step start_step();

  void write_instruction(ir::Value value);
  void instruction(ir::Value value);
  void operation(ir::Value value);
  void build(ir::Value value);
  void high_product(ir::Value value);
  void allocation(ir::Value value);
  void access(ir::Value value);
  void phi(ir::Value value);
  void terminator(ir::Value value);
  void call(ir::Value value);
  void inline_asm(ir::Value value);
  void name_intrinsic(ir::Value value);
  void intrinsic(ir::Value value);

  Text& out_;
  Speller& spell_;
  const ir::Function& function_;
  const ir::Body& body_;
  Declarations& intrinsics_;
  AliasScopes& scopes_;
  Table<ir::Value, Name> names_;
  Table<ir::BlockId, uint32_t> labels_;
  std::vector<ir::Value> computed_constants_;
  std::vector<Edge> repeated_edges_;  // Sorted. Each has one more than it is listed here.
  unsigned step_count_ = 0;
  Text intrinsic_name_;
};

}  // namespace wk::llvm
