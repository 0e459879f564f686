// Finds two waves that touch the same bytes of LDS, one of them changing the bytes, with no barrier
// between.
//
// Machine code does not say which loads and stores are atomic. So a race is held back until the
// next barrier, and forgiven if either wave has had a result from an atomic: that may be a lock.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "sim/footprint.h"

namespace wk::sim {

struct Race {
  struct Side {
    uint32_t code_address;
    unsigned wave;
    bool writes;
  };

  Side earlier;
  Side later;
  unsigned lane;  // Of the later one.
  uint32_t address;
};

class RaceCheck {
 public:
  explicit RaceCheck(std::span<const uint8_t> lds) : lds_(lds) {}

  // `phase` counts the barriers that the wave has passed.
  void read(unsigned wave, uint32_t phase, const Footprint& access);
  // Only the lanes in `changes` left other bytes than they found.
  void write(unsigned wave, uint32_t phase, const Footprint& access, uint64_t changes);
  void forgive(unsigned wave) { forgiven_ |= uint64_t{1} << wave; }

  // When all waves have reached a barrier or their end.
  std::optional<Race> end_phase();

 private:
  struct Mark {
    uint32_t phase = ~uint32_t{0};
    uint32_t code_address = 0;
    uint8_t wave = 0;
    uint8_t bytes = 0;  // A bit for each byte of the dword.
    bool is_atomic = false;
  };
  struct Cell {
    Mark writer;
    std::array<Mark, 2> readers;  // Of different waves.
  };
  struct Touch {
    Mark mark;
    uint64_t lanes;
    unsigned bytes;
    Row addresses;
  };

  void describe(Touch& touch, unsigned wave, uint32_t phase, const Footprint& access) const;
  void each_cell(const Touch& touch, auto visit);
  void mark_read(const Touch& touch);
  void suspect(const Mark& earlier, bool earlier_writes, const Mark& later, bool later_writes,
               unsigned lane, uint32_t address);

  std::span<const uint8_t> lds_;
  std::vector<Cell> cells_;  // One for each dword.
  // Most phases only read, so reads wait here until a write comes.
  std::vector<Touch> unmarked_reads_;
  uint32_t last_written_phase_ = ~uint32_t{0};
  std::vector<Race> suspects_;  // The first of each pair of waves.
  std::array<uint64_t, 64> suspected_{};
  uint64_t forgiven_ = 0;
};

}  // namespace wk::sim
