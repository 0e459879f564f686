#include "amdgpu/codegen/spill.h"

#include <algorithm>
#include <map>
#include <queue>
#include "support/bits.h"

namespace wk::amdgpu {
namespace {

constexpr uint32_t kNoSlot = ~uint32_t{0};
constexpr uint32_t kFirstAgpr = 1U << 30;  // As a slot.

bool is_agpr(uint32_t slot) { return slot != kNoSlot && slot >= kFirstAgpr; }

// Webs of one size share slots when one ends before the other starts.
std::vector<uint32_t> assign_slots(const Webs& webs, std::span<const uint32_t> spilled,
                                   size_t temp_count, uint32_t& slot_count, AgprPool& agprs) {
  struct Life {
    uint32_t start = ~uint32_t{0};
    uint32_t end = 0;
    uint32_t web;
  };
  std::vector<Life> lives;
  for (const uint32_t web : spilled) {
    Life& life = lives.emplace_back(Life{.web = web});
    webs.for_each_range(web, [&](unsigned, const Range& range) {
      life.start = std::min(life.start, range.start);
      life.end = std::max(life.end, range.end);
    });
  }
  std::ranges::stable_sort(lives, {}, &Life::start);

  using EndAndSlot = std::pair<uint32_t, uint32_t>;
  std::map<unsigned, std::priority_queue<EndAndSlot, std::vector<EndAndSlot>, std::greater<>>>
      by_size;
  std::vector<uint32_t> slots(temp_count, kNoSlot);
  for (const Life& life : lives) {
    const unsigned size = webs[life.web].size;
    const bool may_take_agprs = agprs.limit != 0 && webs[life.web].phase == 0;
    auto& taken = by_size[may_take_agprs ? kFirstAgpr + size : size];
    const uint32_t first_agpr = align_up<uint32_t>(agprs.taken, webs[life.web].size > 1 ? 2 : 1);
    if (!taken.empty() && taken.top().first < life.start) {
      slots[life.web] = taken.top().second;
      taken.pop();
    } else if (may_take_agprs && first_agpr + size <= agprs.limit) {
      slots[life.web] = kFirstAgpr + first_agpr;
      agprs.taken = first_agpr + size;
    } else {
      slots[life.web] = std::exchange(slot_count, slot_count + size);
    }
    taken.emplace(life.end, slots[life.web]);
  }
  return slots;
}

class Rewriter {
 public:
  Rewriter(MachineFunction& function, const Webs& webs, std::vector<uint32_t> slots)
      : function_(function), webs_(webs), slots_(std::move(slots)) {}

  void run() {
    out_.reserve(function_.instructions.size() * 3 / 2);
    for (MachineBlock& block : function_.blocks) {
      const auto begin = static_cast<uint32_t>(out_.size());
      for (const Instruction& instruction : function_.code(block)) {
        if (!rewrite_copy(instruction)) rewrite(instruction);
      }
      block = {begin, static_cast<uint32_t>(out_.size()), block.loop_depth};
    }
    function_.instructions = std::move(out_);
  }

 private:
  struct StandIn {
    Operand spilled;
    Operand temps;
  };

  uint32_t slot_of(Operand x) const {
    if (!is_temp(x)) return kNoSlot;
    const Webs::Place place = webs_.place(x.value);
    return slots_[place.web] == kNoSlot ? kNoSlot : slots_[place.web] + place.slot;
  }

  Operand agprs_of(Operand spilled) const {
    spilled.value = slot_of(spilled) - kFirstAgpr;
    spilled.kind = Operand::Kind::agpr;
    return spilled;
  }

  void move(Op op, Operand to, Operand from) {
    for (unsigned i = 0; i < to.dwords; ++i)
      out_.push_back({.op = op, .dst = {slice(to, i)}, .src = {slice(from, i)}});
  }

  void reload(Operand to, Operand spilled) {
    if (is_agpr(slot_of(spilled))) return move(Op::v_accvgpr_read_b32, to, agprs_of(spilled));
    out_.push_back(
        {.op = Op::p_reload, .offset = static_cast<int32_t>(slot_of(spilled)), .dst = {to}});
  }
  void store(Operand spilled, Operand from) {
    if (is_agpr(slot_of(spilled))) return move(Op::v_accvgpr_write_b32, agprs_of(spilled), from);
    out_.push_back(
        {.op = Op::p_spill, .offset = static_cast<int32_t>(slot_of(spilled)), .src = {from}});
  }

  // A copy within a bank becomes the load or the store itself.
  bool rewrite_copy(const Instruction& copy) {
    const Operand to = copy.dst[0];
    const Operand from = copy.src[0];
    if (copy.op == Op::p_undefined) return slot_of(to) != kNoSlot;
    if (copy.op != Op::p_copy || !is_temp(to) || to.kind != from.kind) return false;
    if (slot_of(to) == slot_of(from)) return slot_of(to) != kNoSlot;
    if (slot_of(to) == kNoSlot) {
      reload(to, from);
    } else if (slot_of(from) == kNoSlot) {
      store(to, from);
    } else {
      return false;
    }
    return true;
  }

  // Operands that name the same temporaries, as an accumulator's do, keep doing so.
  bool replace(Operand& x) {
    for (const auto& [spilled, temps] : stand_ins_) {
      if (x.value < spilled.value || x.value + x.dwords > spilled.value + spilled.dwords) continue;
      if (x.dwords > 1 && x.value != spilled.value) continue;
      x.value += temps.value - spilled.value;
      return false;
    }
    const Operand temps = function_.add_temps(bank_of(x), x.dwords);
    for (unsigned i = 0; i < x.dwords; ++i) function_.temps[temps.value + i].is_spill_temp = true;
    stand_ins_.push_back({x, temps});
    x.value = temps.value;
    return true;
  }

  void rewrite(Instruction instruction) {
    if (info(instruction.op).traits.has(isa::Trait::matrix)) {
      // The sums that it reads are the ones that it writes, so both go to one bank.
      for (Operand* x : {instruction.dst.data(), instruction.src.data(), &instruction.src[1],
                         &instruction.src[2]}) {
        if (is_agpr(slot_of(*x))) *x = agprs_of(*x);
      }
    }
    stand_ins_.clear();
    results_.clear();
    for_each_source(function_, instruction, [&](Operand& source) {
      if (slot_of(source) != kNoSlot && replace(source))
        reload(stand_ins_.back().temps, stand_ins_.back().spilled);
    });
    for_each_result(function_, instruction, [&](Operand& result) {
      if (slot_of(result) == kNoSlot) return;
      const Operand spilled = result;
      replace(result);
      results_.push_back({spilled, slice(result, 0, result.dwords)});
    });
    out_.push_back(instruction);
    for (const auto& [spilled, temps] : results_) store(spilled, temps);
  }

  MachineFunction& function_;
  const Webs& webs_;
  std::vector<uint32_t> slots_;  // By web.
  std::vector<Instruction> out_;
  std::vector<StandIn> stand_ins_;
  std::vector<StandIn> results_;
};

}  // namespace

uint32_t spill(MachineFunction& function, const Webs& webs, std::span<const uint32_t> spilled,
               uint32_t& slot_count, AgprPool& agprs) {
  std::vector<uint32_t> slots =
      assign_slots(webs, spilled, function.temps.size(), slot_count, agprs);
  uint32_t dwords = 0;
  for (const uint32_t web : spilled) dwords += is_agpr(slots[web]) ? 0 : webs[web].size;
  Rewriter(function, webs, std::move(slots)).run();
  return dwords;
}

}  // namespace wk::amdgpu
