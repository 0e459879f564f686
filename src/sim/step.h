// An instruction, decoded once, with all that running and checking it needs.
#pragma once

#include <array>
#include <bit>
#include <bitset>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string_view>

#include "amdgpu/isa/instruction.h"
#include "sim/lane_operation.h"
#include "sim/matrix_shape.h"
#include "sim/memory_operation.h"

namespace wk::sim {

struct Step;
struct Wave;

constexpr unsigned kFirstAgpr = 256;

using ScalarSet = std::bitset<128>;  // s0 to EXEC
using VectorSet = std::bitset<512>;  // v0 to v255, then a0 to a255

constexpr bool is_vector(const isa::Operand& operand) {
  return operand.kind == isa::Operand::Kind::vgpr || operand.kind == isa::Operand::Kind::agpr;
}
constexpr bool is_scalar(const isa::Operand& operand) {
  return operand.kind == isa::Operand::Kind::sgpr;
}

struct RegisterSet {
  ScalarSet scalar;
  VectorSet vector;

  static RegisterSet of(const isa::Operand& operand);

  // Every instruction asks this, and std::bitset would branch on each word.
  bool overlaps(const RegisterSet& other) const {
    using Pair = uint64_t __attribute__((vector_size(16)));
    const auto pair_at = [](const RegisterSet& set, size_t offset) {
      Pair pair;
      std::memcpy(&pair, reinterpret_cast<const char*>(&set) + offset, sizeof pair);
      return pair;
    };
    Pair common{};
    for (size_t offset = 0; offset < sizeof(RegisterSet); offset += sizeof(Pair))
      common |= pair_at(*this, offset) & pair_at(other, offset);
    return (common[0] | common[1]) != 0;
  }
  RegisterSet& operator|=(const RegisterSet& other) {
    scalar |= other.scalar;
    vector |= other.vector;
    return *this;
  }
};

enum class Unit : uint8_t { salu, control, scalar_memory, valu, lds, vector_memory };

using Executor = void (*)(Wave&, const Step&);

struct Step {
  static constexpr uint64_t kMixer = 0x9e3779b97f4a7c15;
  static constexpr uint32_t kNotKnown = ~uint32_t{0};

  // Fills in all but the unit's own fields and `execute`.
  Step(const isa::Instruction& instruction, const Target& target);

  isa::Op op() const { return instruction.op; }
  bool has(isa::Trait trait) const { return traits.has(trait); }
  bool is_dpp() const;
  bool writes_exec() const { return writes.scalar[isa::kExec] || writes.scalar[isa::kExecHi]; }
  // Recomputes the three register sets from `instruction`.
  void find_registers(const Target& target);

  Executor execute = nullptr;
  uint64_t address = 0;  // Within the code object.
  uint32_t address_hash = 0;
  unsigned bytes = 0;
  mutable uint32_t woken_hazards = kNotKnown;  // A bit for each; see Hazard::is_woken_by().
  bool communicates = false;  // Whether other groups may be meant to see it, or it them.
  Unit unit;
  isa::Format format;
  isa::Traits traits;
  std::string_view name;  // The opcode's own, whatever the generation calls it.
  isa::Instruction instruction;
  std::array<uint64_t, 4> constants{};  // What each constant source reads as.
  std::unique_ptr<Step> dual_y;
  Executor execute_x = nullptr;  // The first half alone.

  // They cover both halves of a VOPD, and leave out EXEC where it only masks lanes.
  RegisterSet reads;
  RegisterSet writes;
  RegisterSet touches;

  uint32_t setting = 0;  // What the opcode leaves open, such as the relations of a compare.
  LaneOperation lane_operation;
  MemoryOperation memory;
  MatrixShape matrix;

  // Digests of runs of instructions that have led here without a hazard.
  mutable std::array<uint64_t, 4> safe_histories{};
};

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

}  // namespace wk::sim
