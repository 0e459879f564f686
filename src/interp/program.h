// A module made ready to run: its variables in memory, and a frame layout for each function.
#pragma once

#include <memory>
#include <vector>

#include "interp/memory.h"
#include "ir/cfg.h"
#include "ir/evaluate.h"
#include "ir/module.h"

namespace wk::interp {

struct Routine {
  struct Slot {
    uint32_t offset = 0;  // In words: in `constants`, or in a frame.
    uint32_t size = 0;
    uint32_t position = 0;  // Of an instruction, in reverse post-order.
  };

  struct Block {
    uint32_t loop_depth = 0;  // Counts natural loops only.
    bool is_header = false;
  };

  ir::GlobalId id;
  const ir::Function& function;
  ir::Cfg cfg;
  ir::FloatMode mode;
  Table<ir::Value, Slot> slots;
  Table<ir::BlockId, Block> blocks;
  std::vector<uint64_t> constants;
  uint32_t frame_words = 0;
};

class Program {
 public:
  explicit Program(const ir::Module& module);

  const ir::Module& module() const { return module_; }
  Segment& global_memory() { return global_; }
  Segment& local_memory() { return local_; }
  // The local memory that a kernel's own variables need, and those of the functions it names.
  uint64_t static_local_bytes(ir::GlobalId kernel) const;

  const Routine& routine(ir::GlobalId function, Location use);
  ir::GlobalId function_at(uint64_t address) const;

  // Any operation that needs nothing but its operands.
  void evaluate(const ir::Body& body, ir::Value value, std::span<const ir::ConstWords> operands,
                ir::FloatMode mode, ir::Words result) const;

 private:
  uint64_t place(ir::GlobalId id);
  uint32_t words_for(const ir::Body& body, ir::Value value) const;
  std::vector<uint64_t> constant(const ir::Body& body, ir::Value value) const;
  void initialize(ir::Value initializer, uint8_t* bytes) const;
  void assign_slots(Routine& routine) const;

  const ir::Module& module_;
  Segment global_ = Segment::global();
  Segment local_ = Segment::local();
  uint64_t dynamic_local_ = 0;
  Table<ir::GlobalId, uint64_t> addresses_;
  Table<ir::GlobalId, std::unique_ptr<Routine>> routines_;  // Made at the first call.
};

}  // namespace wk::interp
