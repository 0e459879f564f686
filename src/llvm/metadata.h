// Reads metadata. Nodes follow the code that uses them, and few of them matter, so each is only
// skipped and its position noted. The ones that matter are read at the end.
#pragma once

#include <vector>

#include "ir/module.h"
#include "llvm/name_table.h"

namespace wk::llvm {

class MetadataReader {
 public:
  // What a node says about a function or an instruction.
  enum class Meaning : uint8_t {
    nothing,
    accuracy,
    excluded_address_spaces,
    required_group_size,
    register_name,
    module_flag,
  };

  explicit MetadataReader(Cursor& in) : in_(in), nodes_(in) {}

  void read_definition();  // At "!0 = ..." or "!name = ...".
  // At "!kind !node", for a function, or for the values that one instruction has become.
  void read_attachment(ir::Function* function, ir::Value first_value = {});
  // At a node that `value` depends on.
  void read_node(Meaning meaning, ir::Function* function = nullptr, ir::Value value = {});
  void finish(ir::Module& module);

 private:
  struct Node {
    Location definition;
    bool is_used = false;
  };

  struct Use {
    Meaning meaning;
    Location node;  // Of its number, or of the node itself.
    ir::Function* function;
    ir::Value value;
  };

  void skip_node();
  void open(Location node);
  uint64_t read_integer();
  void apply(const Use& use, ir::Module& module);
  float read_accuracy();
  bool excludes(AddressSpace space);
  void read_group_size(ir::Function& function);
  void apply_register_name(ir::Body& body, ir::Value read, Location use);
  void read_module_flag(ir::Module& module);

  Cursor& in_;
  NameTable<Node> nodes_;
  std::vector<Name> first_uses_;
  std::vector<Use> uses_;
};

}  // namespace wk::llvm
