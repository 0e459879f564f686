#include "sim/race_check.h"

#include "sim/host_vectors.h"
#include "support/bits.h"

namespace wk::sim {
namespace {

constexpr size_t kMostUnmarkedReads = 4096;

}  // namespace

void RaceCheck::describe(Touch& touch, unsigned wave, uint32_t phase,
                         const Footprint& access) const {
  touch.mark = {phase, static_cast<uint32_t>(access.step->address), static_cast<uint8_t>(wave), 0,
                access.step->memory.kind == MemoryOperation::Kind::atomic};
  touch.lanes = access.lanes;
  touch.bytes = access.bytes;
  vectorized([&] {
    const auto start = std::bit_cast<uintptr_t>(lds_.data());
    const uint64_t size = lds_.size();
    Batches(access.lanes).each_lane([&](size_t lane) {
      touch.addresses[lane] = std::min(std::bit_cast<uintptr_t>(access.places[lane]) - start, size);
    });
  });
}

void RaceCheck::each_cell(const Touch& touch, auto visit) {
  cells_.resize(divide_up(lds_.size(), 4));
  Mark mark = touch.mark;
  for (const unsigned lane : LanesOf(touch.lanes)) {
    const uint32_t address = touch.addresses[lane];
    if (address == lds_.size()) continue;  // The lane went elsewhere.
    uint32_t dword = address / 4;
    for (uint32_t bytes = low_bits(touch.bytes) << address % 4; bytes != 0; bytes >>= 4) {
      mark.bytes = bytes & 15;
      visit(cells_[dword++], mark, lane);
    }
  }
}

void RaceCheck::read(unsigned wave, uint32_t phase, const Footprint& access) {
  describe(unmarked_reads_.emplace_back(), wave, phase, access);
  if (phase != last_written_phase_ && unmarked_reads_.size() < kMostUnmarkedReads) return;
  for (const Touch& touch : unmarked_reads_) mark_read(touch);
  unmarked_reads_.clear();
}

void RaceCheck::mark_read(const Touch& touch) {
  each_cell(touch, [&](Cell& cell, const Mark& mark, unsigned lane) {
    suspect(cell.writer, true, mark, false, lane, touch.addresses[lane]);
    const bool is_first = cell.readers[0].phase != mark.phase || cell.readers[0].wave == mark.wave;
    cell.readers[is_first ? 0 : 1] = mark;
  });
}

void RaceCheck::write(unsigned wave, uint32_t phase, const Footprint& access, uint64_t changes) {
  last_written_phase_ = phase;
  for (const Touch& touch : unmarked_reads_) mark_read(touch);
  unmarked_reads_.clear();
  Touch touch{};
  describe(touch, wave, phase, access);
  each_cell(touch, [&](Cell& cell, const Mark& mark, unsigned lane) {
    if (has_lane(changes, lane)) {
      for (const Mark& reader : cell.readers)
        suspect(reader, false, mark, true, lane, touch.addresses[lane]);
      if (!cell.writer.is_atomic || !mark.is_atomic)
        suspect(cell.writer, true, mark, true, lane, touch.addresses[lane]);
      cell.writer = mark;
    } else if (cell.writer.phase == phase && !mark.is_atomic) {
      cell.writer = mark;  // Either wave's store gives this one the same bytes.
    }
  });
}

inline void RaceCheck::suspect(const Mark& earlier, bool earlier_writes, const Mark& later,
                               bool later_writes, unsigned lane, uint32_t address) {
  if (earlier.phase != later.phase || earlier.wave == later.wave ||
      (earlier.bytes & later.bytes) == 0 || has_lane(suspected_[later.wave], earlier.wave)) {
    return;
  }
  suspected_[later.wave] |= uint64_t{1} << earlier.wave;
  suspects_.push_back({{earlier.code_address, earlier.wave, earlier_writes},
                       {later.code_address, later.wave, later_writes},
                       lane,
                       address});
}

std::optional<Race> RaceCheck::end_phase() {
  unmarked_reads_.clear();
  for (const Race& race : suspects_) {
    if (!has_lane(forgiven_, race.earlier.wave) && !has_lane(forgiven_, race.later.wave))
      return race;
    suspected_[race.later.wave] = 0;
  }
  suspects_.clear();
  forgiven_ = 0;
  return std::nullopt;
}

}  // namespace wk::sim
