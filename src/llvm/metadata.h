// Reads metadata. Nodes follow the code that uses them, and few of them matter, so each is only
// skipped and its position noted. The ones that matter are read afterwards.
#pragma once

#include <vector>

#include "llvm/annotations.h"
#include "llvm/name_table.h"

namespace wk::llvm {

class MetadataReader {
 public:
  explicit MetadataReader(Cursor& in) : in_(in), nodes_(in) {}
  // It knows the nodes that `other` has passed.
  MetadataReader(Cursor& in, const MetadataReader& other) : in_(in), nodes_(other.nodes_) {}

  void read_definition();  // At "!0 = ..." or "!name = ...".
  // At "!kind !node", for a function, or for the values that one instruction has become.
  void read_attachment(ir::Function* function, ir::Value first_value = {});
  void read_node(const Annotation& annotation = {});
  // Reads the nodes that have been used since the last call.
  void apply_uses(ir::Module& module);

  // For NodeItems::heading(). It stops at an item that is no number.
  std::string_view read_heading();

 private:
  struct Use {
    Annotation annotation;
    Location node;  // Of its number, or of the node itself.
  };

  void skip_node();
  void open(Location node);

  Cursor& in_;
  NameTable<Location> nodes_;
  std::vector<Name> early_uses_;
  std::vector<Use> uses_;
};

}  // namespace wk::llvm
