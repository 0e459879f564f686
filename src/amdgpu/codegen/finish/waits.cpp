// Waits for each memory result just before it is needed, and no longer than it must.
//
// Every access bumps a counter and stamps its registers with the new count. Where results return in
// order, a register is ready once no more accesses remain than were issued after its own. Otherwise
// only a wait for zero proves anything.
//
// Also expands p_wait and p_barrier, and refreshes vccz on the chips that let it go stale.
#include <utility>

#include "amdgpu/codegen/finish.h"
#include "amdgpu/codegen/finish/passes.h"
#include "amdgpu/codegen/finish/paths.h"
#include "amdgpu/codegen/finish/scoreboard.h"
#include "amdgpu/isa/constants.h"
#include "amdgpu/isa/immediates.h"

namespace wk::amdgpu {
namespace {

using namespace isa;
using enum Generation;

// With gfx12's names. Earlier generations count `scalar` in `local`, and up to gfx9 `store` in
// `load`. On gfx6, `exports` counts the stores that have yet to read their data.
enum class Counter : uint8_t { load, store, local, scalar, exports, count };
constexpr std::array kCounters{Counter::load, Counter::store, Counter::local, Counter::scalar,
                               Counter::exports};

template <class T>
struct PerCounter : std::array<T, kCounters.size()> {
  T& operator[](Counter counter) { return this->data()[static_cast<size_t>(counter)]; }
  T operator[](Counter counter) const { return this->data()[static_cast<size_t>(counter)]; }
};

// What may be true at a point. The first members are those of Pending.
enum class Fact : uint8_t {
  vector_load,
  vector_store,
  local_access,
  scalar_access,
  unread_store_data,
  // Up to gfx9, a flat access may leave either of its counters out of turn.
  flat_load,
  flat_local,
  stale_vccz,
};
using Facts = EnumSet<Fact, uint8_t>;
constexpr std::array kAccesses{Fact::vector_load, Fact::vector_store, Fact::local_access,
                               Fact::scalar_access, Fact::unread_store_data};

bool may_reach_lds(const Instruction& access) {
  return info(access.op).format == Format::flat && !access.flags.has(Flag::global_only);
}

// The most accesses that may remain on each counter.
class Wait {
 public:
  static constexpr uint8_t kAny = UINT8_MAX;

  Wait() { counts_.fill(kAny); }
  bool empty() const { return !is_needed_; }
  bool has(Counter counter) const { return counts_[counter] != kAny; }
  uint8_t operator[](Counter counter) const { return counts_[counter]; }
  void require(Counter counter, unsigned count) {
    counts_[counter] = std::min<unsigned>(counts_[counter], count);
    is_needed_ = true;
  }

 private:
  PerCounter<uint8_t> counts_{};
  bool is_needed_ = false;
};

void insert_gfx12_wait(const Wait& wait, const Inserter& insert) {
  bool owes_local = wait.has(Counter::local);
  const auto insert_vector_wait = [&](Counter counter, Op alone, Op with_local) {
    if (!wait.has(counter)) return;
    insert({.op = owes_local ? with_local : alone,
            .offset = owes_local ? wait[counter] << 8 | wait[Counter::local] : wait[counter]});
    owes_local = false;
  };
  insert_vector_wait(Counter::load, Op::s_wait_loadcnt, Op::s_wait_loadcnt_dscnt);
  insert_vector_wait(Counter::store, Op::s_wait_storecnt, Op::s_wait_storecnt_dscnt);
  if (owes_local) insert({.op = Op::s_wait_dscnt, .offset = wait[Counter::local]});
  if (wait.has(Counter::scalar)) insert({.op = Op::s_wait_kmcnt, .offset = wait[Counter::scalar]});
}

void insert_wait(const Wait& wait, Generation generation, const Inserter& insert) {
  if (generation >= gfx12) return insert_gfx12_wait(wait, insert);
  const Waitcnt none = no_waitcnt(generation);
  const Waitcnt counts{std::min(wait[Counter::load], none.vm),
                       std::min(wait[Counter::exports], none.exp),
                       std::min(wait[Counter::local], none.lgkm)};
  if (counts != none) insert({.op = Op::s_waitcnt, .offset = pack(counts, generation)});
  if (wait.has(Counter::store)) {
    insert(
        {.op = Op::s_waitcnt_vscnt, .offset = wait[Counter::store], .src = {Operand::sgpr(kNull)}});
  }
}

class WaitPass {
 public:
  struct Snapshot {
    std::vector<Scoreboard<Counter>::Mark> marks;
    Facts facts;

    void clear() {
      marks.clear();
      facts = {};
    }
  };

  WaitPass(const Target& target, bool is_entry_point, Scoreboard<Counter>& board)
      : target_(target),
        generation_(target.generation()),
        is_entry_point_(is_entry_point),
        board_(board) {
    const Waitcnt largest = no_waitcnt(generation_);
    largest_counts_ = {{largest.vm, largest.vm, largest.lgkm, largest.lgkm, largest.exp}};
  }

  void resume(const Snapshot& snapshot) {
    issued_.fill(kOldest);
    done_.fill(0);
    newest_stamp_.fill(0);
    facts_ = snapshot.facts;
    board_.resume(snapshot.marks, [&](Counter counter, uint32_t urgency) {
      newest_stamp_[counter] = std::max(newest_stamp_[counter], urgency);
      return urgency;
    });
  }

  bool merge_into(Snapshot& snapshot) {
    const bool has_new_facts = !snapshot.facts.has_all(facts_);
    snapshot.facts |= facts_;
    const bool has_new_marks =
        board_.merge_into(snapshot.marks, [&](Counter counter, uint32_t stamp) {
          return stamp <= done_[counter]
                     ? 0
                     : kOldest - std::min(issued_[counter] - stamp, kOldest - 1);
        });
    return has_new_facts || has_new_marks;
  }

  void start_function() {
    if (!is_entry_point_) assume_other_function_ran();
  }

  void visit(Bundle bundle, bool is_last, const Inserter& insert) {
    const Instruction& first = bundle[0];
    const OpInfo& op = info(first.op);
    if (has_pending_registers()) {
      for (const Instruction& instruction : bundle) require_operands(instruction);
    }
    if (!is_valu(op.format)) require_by_opcode(first);
    // A p_wait joins the wait of whatever follows it.
    if (!wait_.empty() && (first.op != Op::p_wait || is_last)) {
      insert_wait(wait_, generation_, insert);
      note_wait(std::exchange(wait_, {}));
    }
    if (generation_ <= gfx9) keep_vccz_current(first, insert);
    if (first.op == Op::p_barrier) insert_barrier(insert);
    if (!is_valu(op.format)) note_effects(first);
  }

 private:
  // Beyond this age, accesses are not told apart.
  static constexpr uint32_t kOldest = 64;

  Counter counter_of(Fact access) const {
    switch (access) {
      case Fact::vector_load: return Counter::load;
      case Fact::vector_store: return generation_ >= gfx10 ? Counter::store : Counter::load;
      case Fact::local_access: return Counter::local;
      case Fact::scalar_access: return generation_ >= gfx12 ? Counter::scalar : Counter::local;
      default: return Counter::exports;
    }
  }

  bool is_in_order(Counter counter) const {
    if (counter == counter_of(Fact::scalar_access) && facts_.has(Fact::scalar_access)) return false;
    return counter == Counter::exports || !facts_.has_any({Fact::flat_load, Fact::flat_local});
  }

  bool has_pending_registers() const {
    return std::ranges::any_of(
        kCounters, [&](Counter counter) { return newest_stamp_[counter] > done_[counter]; });
  }

  void require_registers(Counter counter, Slots slots) {
    if (newest_stamp_[counter] <= done_[counter]) return;
    const uint32_t stamp = board_.latest(counter, slots);
    if (stamp <= done_[counter]) return;
    // The largest count means no wait.
    const unsigned later_accesses =
        std::min(issued_[counter] - stamp, largest_counts_[counter] - 1U);
    wait_.require(counter, is_in_order(counter) ? later_accesses : 0);
  }

  void require_result(Slots slots, bool may_follow_load = false) {
    if (slots.is_scalar()) return require_registers(counter_of(Fact::scalar_access), slots);
    if (!may_follow_load) require_registers(Counter::load, slots);
    require_registers(Counter::local, slots);
  }

  void require_operands(const Instruction& instruction) {
    for_each_register(instruction.src, [&](Slots slots) { require_result(slots); });
    // Up to gfx11, loads also write their registers in order.
    const Format format = info(instruction.op).format;
    const bool may_follow_load = is_vector_memory(format) && !may_reach_lds(instruction) &&
                                 generation_ < gfx12 && is_in_order(Counter::load);
    for_each_register(instruction.dst, [&](Slots slots) {
      require_result(slots, may_follow_load);
      require_registers(Counter::exports, slots);
    });
  }

  void require_done(Facts accesses) {
    for (const Fact access : kAccesses) {
      if ((accesses & facts_).has(access)) wait_.require(counter_of(access), 0);
    }
  }

  void require_by_opcode(const Instruction& instruction) {
    constexpr Facts kResults{Fact::vector_load, Fact::local_access, Fact::scalar_access,
                             Fact::unread_store_data};
    const Op op = instruction.op;
    if (op == Op::p_wait) {
      require_done(Facts::from_bits(instruction.offset));
    } else if (op == Op::p_barrier || op == Op::s_barrier) {
      if (!target_.has(Feature::barrier_backs_off)) require_done(kResults | Fact::vector_store);
    } else if (is_return(op)) {
      require_done(generation_ >= gfx10 ? kResults : kResults | Fact::vector_store);
    } else if (branches_on_vcc(op)) {
      require_result(kVccSlots);
      if (generation_ <= gfx7 && facts_.has(Fact::stale_vccz)) require_done(Fact::scalar_access);
    }
  }

  void insert_barrier(const Inserter& insert) const {
    constexpr int kWorkgroupBarrier = -1;
    if (generation_ < gfx12) return insert({Op::s_barrier});
    insert({.op = Op::s_barrier_signal, .src = {inline_integer(kWorkgroupBarrier)}});
    insert({.op = Op::s_barrier_wait, .offset = static_cast<uint16_t>(kWorkgroupBarrier)});
  }

  // Writing half of VCC leaves vccz as it was. On gfx6 and gfx7 a scalar load may overwrite it.
  void keep_vccz_current(const Instruction& instruction, const Inserter& insert) {
    const Operand vcc = Operand::sgpr(kVcc, 2);
    if (branches_on_vcc(instruction.op) && facts_.has(Fact::stale_vccz)) {
      insert({.op = Op::s_mov_b64, .dst = {vcc}, .src = {vcc}});
      facts_.set(Fact::stale_vccz, false);
    }
    const bool is_scalar_load = info(instruction.op).format == Format::smem;
    const bool may_be_overwritten =
        generation_ <= gfx7 && (is_scalar_load || facts_.has(Fact::scalar_access));
    for (const Operand& result : instruction.dst) {
      if (result.kind != Operand::Kind::sgpr || !slots_of(result).overlaps(kVccSlots)) continue;
      facts_.set(Fact::stale_vccz, result.dwords < 2 || is_scalar_load);
    }
    if (may_be_overwritten) facts_ |= Fact::stale_vccz;
  }

  void note_count(Counter counter, unsigned count) {
    if (count >= largest_counts_[counter] || (count > 0 && !is_in_order(counter))) return;
    done_[counter] = std::max(done_[counter], issued_[counter] - count);
    if (count > 0) return;
    for (const Fact access : kAccesses) {
      if (counter_of(access) == counter) facts_.set(access, false);
    }
    if (counter == Counter::load) facts_.set(Fact::flat_load, false);
    if (counter == Counter::local) facts_.set(Fact::flat_local, false);
  }

  void note_wait(const Wait& wait) {
    for (const Counter counter : kCounters) {
      if (wait.has(counter)) note_count(counter, wait[counter]);
    }
  }

  void note_access(Fact access, const Operand& awaited) {
    const Counter counter = counter_of(access);
    facts_ |= access;
    ++issued_[counter];
    if (const Slots slots = slots_of(awaited); !slots.empty()) {
      board_.record(counter, slots, issued_[counter]);
      newest_stamp_[counter] = issued_[counter];
    }
  }

  // A function waits for its results before it returns, and for its caller's when it starts. Only
  // stores that have a counter of their own cross that boundary.
  void assume_other_function_ran() {
    if (generation_ >= gfx10) facts_ |= Fact::vector_store;
    if (generation_ <= gfx9) facts_ |= Fact::stale_vccz;
  }

  void note_vector_memory(const Instruction& instruction) {
    const OpInfo& op = info(instruction.op);
    if (!op.traits.has_any({Trait::loads, Trait::stores})) {
      // Leaving a cache operation uncounted can only make a wait stricter.
      const bool writes_back = instruction.op == Op::buffer_wbl2 ||
                               instruction.op == Op::global_wb ||
                               instruction.op == Op::global_wbinv;
      if (writes_back) facts_ |= Fact::vector_store;
      if (instruction.op == Op::global_inv) facts_ |= Fact::vector_load;
      return;
    }
    const Operand& result = instruction.dst[0];
    note_access(result ? Fact::vector_load : Fact::vector_store, result);
    if (generation_ == gfx6 && op.traits.has(Trait::stores))
      note_access(Fact::unread_store_data, instruction.src[1]);
    if (!may_reach_lds(instruction)) return;
    note_access(Fact::local_access, result);
    if (generation_ <= gfx9) facts_ |= {Fact::flat_load, Fact::flat_local};
  }

  // Also learns from the waits that inline assembly holds.
  void note_effects(const Instruction& instruction) {
    const Format format = info(instruction.op).format;
    if (is_vector_memory(format)) return note_vector_memory(instruction);
    if (format == Format::ds && instruction.op != Op::ds_nop)
      return note_access(Fact::local_access, instruction.dst[0]);
    if (format == Format::smem) return note_access(Fact::scalar_access, instruction.dst[0]);
    const auto count = static_cast<unsigned>(instruction.offset);
    switch (instruction.op) {
      case Op::s_sendmsg:
      case Op::s_sendmsghalt:
      case Op::s_sendmsg_rtn_b32:
      case Op::s_sendmsg_rtn_b64: return note_access(Fact::scalar_access, instruction.dst[0]);
      case Op::s_swappc_b64:
      case Op::s_call_b64:
        for (const Counter counter : kCounters) note_count(counter, 0);
        return assume_other_function_ran();
      case Op::s_waitcnt: {
        if (generation_ >= gfx12) return;
        const Waitcnt counts = unpack_waitcnt(count, generation_);
        note_count(Counter::local, counts.lgkm);
        note_count(Counter::load, counts.vm);
        return note_count(Counter::exports, counts.exp);
      }
      case Op::s_wait_loadcnt: return note_count(Counter::load, count);
      case Op::s_wait_storecnt: return note_count(Counter::store, count);
      case Op::s_wait_dscnt: return note_count(Counter::local, count);
      case Op::s_wait_kmcnt: return note_count(Counter::scalar, count);
      default: return;
    }
  }

  const Target& target_;
  Generation generation_;
  bool is_entry_point_;
  PerCounter<uint8_t> largest_counts_{};

  Scoreboard<Counter>& board_;
  PerCounter<uint32_t> issued_{};
  PerCounter<uint32_t> done_{};  // The accesses up to this stamp have finished.
  PerCounter<uint32_t> newest_stamp_{};
  Facts facts_;
  Wait wait_;  // What the next instruction needs.
};

// The caller's loads may still be on their way to the arguments. The waits precede every label, so
// that no loop repeats them.
void drain_on_entry(Code& code, Generation generation) {
  std::vector<Instruction> waits{{Op::s_waitcnt}};
  if (generation >= gfx12) {
    waits = {{Op::s_wait_loadcnt_dscnt},
             {Op::s_wait_expcnt},
             {Op::s_wait_samplecnt},
             {Op::s_wait_bvhcnt},
             {Op::s_wait_kmcnt}};
  }
  code.instructions.insert(code.instructions.begin(), waits.begin(), waits.end());
  for (uint32_t& start : code.block_starts) start += waits.size();
}

}  // namespace

void insert_waits(Code& code, const Target& target, bool is_entry_point) {
  static_assert(Facts(Fact::scalar_access).bits() == PendingSet(Pending::scalar_loads).bits());
  thread_local Scoreboard<Counter> board;
  WaitPass pass(target, is_entry_point, board);
  insert_along_paths(code, pass, Pseudos::drop);
  if (!is_entry_point) drain_on_entry(code, target.generation());
}

}  // namespace wk::amdgpu
