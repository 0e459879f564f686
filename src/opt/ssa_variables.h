// Builds SSA form for variables that are read and written anywhere (Cytron et al., 1991).
//
// The caller first says in which blocks each is written. It then walks the blocks in order(),
// reading and writing as the code does. Phis that nothing reads are left for dead code removal.
#pragma once

#include "ir/cfg.h"

namespace wk::opt {

class SsaVariables {
 public:
  SsaVariables(ir::Body& body, const ir::Cfg& cfg) : body_(body), cfg_(cfg) {}

  uint32_t add(ir::Type type);
  ir::Type type(uint32_t variable) const { return variables_[variable].type; }
  // These two come in program order within each block.
  void note_read(uint32_t variable, ir::BlockId block);
  void note_write(uint32_t variable, ir::BlockId block);
  void note_read_anywhere(uint32_t variable) { variables_[variable].crosses_blocks = true; }
  void place_phis();

  std::vector<ir::BlockId> order() const;
  void enter(ir::BlockId block);
  ir::Value read(uint32_t variable);
  void write(uint32_t variable, ir::Value value);
  void leave(ir::BlockId block);

 private:
  struct Variable {
    ir::Type type;
    ir::Value current;
    ir::BlockId last_written_in;
    bool crosses_blocks = false;
  };
  struct Phi {
    uint32_t variable;
    ir::Value value;
  };

  Groups<ir::BlockId> find_frontiers() const;

  ir::Body& body_;
  const ir::Cfg& cfg_;
  std::vector<Variable> variables_;
  std::vector<Groups<ir::BlockId>::Entry> writes_;
  Groups<Phi> phis_;                                    // By block.
  std::vector<Phi> overwritten_;                        // To go back up the dominator tree.
  std::vector<std::pair<ir::BlockId, size_t>> scopes_;  // With the size of `overwritten_`.
};

}  // namespace wk::opt
