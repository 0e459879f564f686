// A parallel loop, the loops within it that count as further dimensions, and what it does with
// each variable.
#pragma once

#include <map>

#include "offload/hoister.h"

namespace wk::offload {

using Names = tsl::robin_set<std::string_view>;

// Adds the variables of modules and hosts that the procedure uses.
void add_outer_names(const Procedure& procedure, Names& names);

// Facts about the whole procedure, before any of its loops is changed.
struct Survey {
  Survey(const Procedure& procedure, const fir::Notes& notes, const Names& names_in_callees);

  const Names& names_in_callees;

  Table<Value, uint32_t> use_counts;
  tsl::robin_set<uint32_t> stored_addresses;  // Objects that others can reach, as a host's are.
  // Storage that only this call of the procedure names: its stack, and a main program's variables.
  tsl::robin_set<uint32_t> enclosed;
  tsl::robin_map<uint32_t, const Loop*> loops;  // By header.
};

// The accesses to one place.
struct Usage {
  struct Write {
    Value instruction;
    Value pointer;  // Or a descriptor.
  };

  Place place;
  std::vector<Value> reads;
  std::vector<Write> writes;
  std::vector<Write> handovers;  // To a subroutine, which may write it.
  bool is_atomic = false;

  bool may_change() const { return !writes.empty() || !handovers.empty(); }
};

class Nest {
 public:
  Nest(const Procedure& procedure, const Survey& survey, const Loop& outer);

  const Loop& outer() const { return *loops[0]; }
  bool is_array_syntax() const { return outer().kind >= Loop::Kind::elemental; }
  bool contains(BlockId block) const { return block && block_set_.contains(block.id); }
  // Whether it is made inside. The storage of such an object may be in the first block.
  bool contains(Value value) const;
  // Whether it is enclosed storage that nothing outside names.
  bool is_only_user_of(Value storage) const;
  // Whether each iteration has its own for certain.
  bool is_private(const Place& place) const;
  const Usage* usage_of(const Place& place) const;
  Hoister hoister() const;

  const Procedure& procedure;
  const Survey& survey;
  std::vector<const Loop*> loops;  // Outermost first.
  std::vector<BlockId> blocks;     // From the outer header on.
  std::map<uint64_t, Usage> usages;
  bool has_other_exits = false;
  bool calls_procedures = false;
  bool calls_other_files = false;
  bool has_io = false;

 private:
  void find_blocks();
  Usage& use(const Place& place);
  void add_instruction(Value v);
  void add_call(Value v, const fir::Call& call);
  const Loop* next_dimension() const;
  bool is_repeatable(Value v) const;

  tsl::robin_set<uint32_t> block_set_;
  tsl::robin_map<uint32_t, uint32_t> enclosed_uses_;
  tsl::robin_map<uint32_t, Value> copied_descriptors_;  // By where they were copied to.
  tsl::robin_set<uint32_t> counters_;                   // The variables of recovered loops.
};

}  // namespace wk::offload
