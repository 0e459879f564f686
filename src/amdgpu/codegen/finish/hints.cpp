// Inserts what only affects speed: s_clause, and from gfx11 on s_delay_alu.
//
// A clause keeps other waves' accesses from coming between ours. A delay lets other waves issue
// while ours waits for an ALU result; without it the wave stalls inside the ALU and blocks them. A
// wrong hint costs only time, so both follow the layout and ignore other paths.
#include "amdgpu/codegen/finish/passes.h"
#include "amdgpu/codegen/finish/paths.h"
#include "amdgpu/codegen/finish/registers.h"
#include "amdgpu/isa/immediates.h"

namespace wk::amdgpu {
namespace {

using namespace isa;

constexpr uint32_t kLongestClause = 32;

// Equal for the instructions that may share a clause, and zero for those that are in none.
unsigned clause_kind(const Instruction& instruction, Generation generation) {
  const OpInfo& op = info(instruction.op);
  const bool stores = op.traits.has(Trait::stores);
  if (op.traits.has(Trait::loads) == stores || op.format == Format::ds) return 0;
  if (stores && generation < Generation::gfx11) return 0;
  const unsigned unit = op.format == Format::smem ? 1 : op.format == Format::flat ? 2 : 3;
  return 2 * unit + (stores ? 1 : 0);
}

uint32_t clause_length(std::span<const Instruction> rest, Generation generation) {
  const unsigned kind = clause_kind(rest[0], generation);
  const uint32_t limit = kind == 0 ? 1 : std::min<size_t>(rest.size(), kLongestClause);
  uint32_t length = 1;
  while (length < limit && clause_kind(rest[length], generation) == kind) ++length;
  return length;
}

// Follows the ALU pipelines, to see which results are still in flight.
class DelayPlanner {
 public:
  explicit DelayPlanner(std::vector<Insertion>& insertions) : insertions_(insertions) {}

  void visit(Bundle bundle, uint32_t index) {
    const OpInfo& op = info(bundle[0].op);
    if (is_valu(op.format)) delay_for_sources(bundle, index);
    ++now_;
    ++since_open_delay_;
    if (is_valu(op.format)) {
      const Pipe pipe = op.traits.has(Trait::transcendental) ? transcendental : valu;
      ++issued_[pipe];
      for (const Instruction& instruction : bundle) note_results(instruction, pipe);
    } else if (op.format == Format::sopp) {
      const bool drains =
          bundle[0].op == Op::s_waitcnt_depctr && (bundle[0].offset & kValuWritesVgpr) == 0;
      if (drains) drain();
      if (op.traits.has(Trait::branches)) end_sequence();
    } else if (is_salu(op.format)) {
      note_results(bundle[0], salu);
    } else if (op.format != Format::smem) {
      drain();  // A vector access waits for all VGPR writes.
    }
  }

  // The second half of an s_delay_alu must not reach past a label, a branch or an s_clause.
  void end_sequence() { since_open_delay_ = kLongestSkip + 1; }

 private:
  enum Pipe : uint8_t { valu, transcendental, salu };
  static constexpr std::array<uint32_t, 3> kLatencies{5, 10, 2};
  static constexpr std::array<uint32_t, 3> kReach{4, 3, 1};  // How far back a delay can point.
  static constexpr std::array<uint32_t, 3> kBases{kDelayValu, kDelayTranscendental, kDelaySalu};
  static constexpr uint32_t kLongestSkip = 5;

  struct Result {
    uint32_t ready = 0;
    uint32_t ordinal : 30 = 0;  // Among the instructions of its pipe.
    uint32_t pipe : 2 = valu;
  };

  void drain() { now_ += kLatencies[transcendental]; }

  void note_results(const Instruction& instruction, Pipe pipe) {
    for_each_register(instruction.dst, [&](Slots slots) {
      const Result result{now_ - 1 + kLatencies[pipe], issued_[pipe], pipe};
      std::fill(results_.data() + slots.first, results_.data() + slots.end, result);
    });
  }

  // Waiting for the source that is ready last covers the others.
  void delay_for_sources(Bundle bundle, uint32_t index) {
    Result last;
    for (const Instruction& instruction : bundle) {
      for_each_register(instruction.src, [&](Slots slots) {
        for (unsigned slot = slots.first; slot < slots.end; ++slot) {
          if (results_[slot].ready > last.ready) last = results_[slot];
        }
      });
    }
    if (last.ready <= now_) return;
    now_ = last.ready;
    const uint32_t distance = issued_[last.pipe] - last.ordinal + 1;
    if (distance <= kReach[last.pipe])
      insert_delay(static_cast<int32_t>(kBases[last.pipe] + distance), index);
  }

  void insert_delay(int32_t dependency, uint32_t index) {
    if (since_open_delay_ > kLongestSkip) {
      insertions_.push_back({index, {.op = Op::s_delay_alu, .offset = dependency}});
      since_open_delay_ = 0;
      return;
    }
    insertions_.back().instruction.offset |=
        static_cast<int32_t>(since_open_delay_) << kDelaySkipShift | dependency
                                                                         << kSecondDelayShift;
    end_sequence();
  }

  std::vector<Insertion>& insertions_;
  std::array<Result, kRegisterSlots> results_;
  std::array<uint32_t, 3> issued_{};
  uint32_t now_ = 0;
  uint32_t since_open_delay_ = kLongestSkip + 1;  // Since the one whose second half is free.
};

}  // namespace

void insert_hints(Code& code, const Target& target) {
  const Generation generation = target.generation();
  const std::span<const Instruction> instructions = code.instructions;
  std::vector<Insertion>& insertions = fresh_insertions();
  DelayPlanner delays(insertions);
  uint32_t index = 0;
  for (size_t block = 0; block <= code.block_starts.size(); ++block) {
    const size_t end =
        block < code.block_starts.size() ? code.block_starts[block] : instructions.size();
    delays.end_sequence();
    while (index < end) {
      const Bundle bundle = bundle_at(code, index);
      const uint32_t length = clause_length(instructions.subspan(index, end - index), generation);
      if (length > 1) {
        insertions.push_back(
            {index, {.op = Op::s_clause, .offset = static_cast<int32_t>(length - 1)}});
        delays.end_sequence();
      }
      if (generation >= Generation::gfx11) delays.visit(bundle, index);
      index += std::max<size_t>(length, bundle.size());
    }
  }
  insert_all(insertions, code);
}

}  // namespace wk::amdgpu
