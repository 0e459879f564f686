// What metadata says about a module, a function or an instruction, in text and in bitcode alike.
#pragma once

#include <string_view>

#include "ir/module.h"

namespace wk::llvm {

struct Annotation {
  enum class Meaning : uint8_t {
    nothing,
    accuracy,
    excluded_address_spaces,
    required_group_size,
    register_name,
    module_flag,
    producer,
    loop_hints,
  };

  Meaning meaning = Meaning::nothing;
  ir::Function* function = nullptr;
  ir::Value value;
};

// The items of one node, in order. Each call fails unless such an item comes next.
class NodeItems {
 public:
  virtual ~NodeItems() = default;

  virtual Location location() const = 0;
  virtual bool at_end() const = 0;
  virtual uint64_t integer() = 0;
  virtual float real() = 0;
  virtual std::string_view string() = 0;
  // Takes any item. If it is a node that starts with a string, gives that.
  virtual std::string_view heading() = 0;
};

Annotation named_annotation(std::string_view name, size_t index);  // Of a node of "!name = !{...}".
Annotation function_annotation(std::string_view kind, ir::Function& function);
// The instruction has become the values from `first` up to `end`. An attachment that speaks by
// being there takes effect at once.
Annotation instruction_annotation(std::string_view kind, ir::Function& function, ir::Value first,
                                  ir::Value end);

void apply_annotation(const Annotation& annotation, NodeItems& items, Location use,
                      ir::Module& module);

}  // namespace wk::llvm
