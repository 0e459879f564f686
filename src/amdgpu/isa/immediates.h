// The fields within the 16-bit immediates of s_waitcnt, s_waitcnt_depctr and s_delay_alu.
#pragma once

#include <cstdint>

#include "target/target.h"

namespace wk::isa {

// Waits until at most this many operations of each kind remain.
struct Waitcnt {
  uint8_t vm;
  uint8_t exp;
  uint8_t lgkm;

  constexpr bool operator==(const Waitcnt&) const = default;
};

constexpr uint16_t pack(Waitcnt counts, Generation generation) {
  if (generation >= Generation::gfx11) return counts.exp | counts.lgkm << 4 | counts.vm << 10;
  return (counts.vm & 15) | counts.exp << 4 | counts.lgkm << 8 | (counts.vm >> 4) << 14;
}

constexpr Waitcnt unpack_waitcnt(uint32_t bits, Generation generation) {
  const auto field = [&](unsigned first, unsigned width) {
    return static_cast<uint8_t>(bits >> first & low_bits(width));
  };
  if (generation >= Generation::gfx11) return {field(10, 6), field(0, 3), field(4, 6)};
  const uint8_t vm = field(0, 4) | (generation >= Generation::gfx9 ? field(14, 2) << 4 : 0);
  return {vm, field(4, 3), field(8, generation >= Generation::gfx10 ? 6 : 4)};
}

// The largest counts, which wait for nothing.
constexpr Waitcnt no_waitcnt(Generation generation) { return unpack_waitcnt(0xffff, generation); }

// s_waitcnt_depctr waits for each field that is zero.
enum DependencyField : uint16_t {
  kSaluWritesSgpr = 0x0001,
  kValuWritesVcc = 0x0002,
  kMemoryReadsSources = 0x001c,
  kValuReadsSgpr = 0x0100,
  kValuWritesSgpr = 0x0e00,
  kValuWritesVgpr = 0xf000,
  kNoDependency = 0xffff,
};

// s_delay_alu names what the next instruction depends on in bits 3:0, and what a later one does in
// bits 10:7. Bits 6:4 say how much later. A dependency is one of these plus its distance, from 1.
enum DelayBase : uint8_t { kDelayValu = 0, kDelayTranscendental = 4, kDelaySalu = 8 };
enum DelayShift : uint8_t { kDelaySkipShift = 4, kSecondDelayShift = 7 };

// The immediate of s_getreg and s_setreg.
constexpr uint16_t hardware_register(unsigned id, unsigned first_bit = 0, unsigned width = 32) {
  return id | first_bit << 6 | (width - 1) << 11;
}

}  // namespace wk::isa
