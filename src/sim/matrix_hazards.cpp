// The hazards of the matrix cores. Their results are not interlocked, so software counts for them.
//
// Sources: "Dependency Resolution: Required Independent Instructions" in AMD's CDNA manuals, by
// way of LLVM's GCNHazardRecognizer.
#include <array>

#include "sim/chip.h"
#include "sim/fault.h"
#include "sim/hazard.h"

namespace wk::sim {
namespace {

using isa::Op;
using isa::Operand;
using isa::Trait;
using Element = MatrixShape::Element;

bool is_matrix(const Step& step) { return step.has(Trait::matrix); }

bool is_memory(const Step& step) {
  return step.unit == Unit::lds || step.unit == Unit::vector_memory;
}
bool is_double(const Step& step) { return step.matrix.sums == Element::f64; }
bool is_same(const Operand& a, const Operand& b) {
  return a.kind == b.kind && a.value == b.value && a.dwords == b.dwords;
}

// How an instruction comes to a register.
enum class Use : uint8_t { factor, sums, read, write };

class MatrixCore final : public Hazard {
 public:
  MatrixCore(const Target& target, const History& history)
      : chip_(chip_of(target)),
        is_cdna3_(chip_ == Chip::gfx942 || chip_ == Chip::gfx950),
        history_(history) {}

  bool is_woken_by(const Step& step) const override {
    return is_matrix(step) || step.has(Trait::dot_product) || step.op() == Op::v_accvgpr_read_b32 ||
           step.op() == Op::v_accvgpr_write_b32;
  }
  void observe(const Step& step) override {
    if (is_woken_by(step)) quiet_from_ = history_.now() + 1 + kLongest;
    is_asleep = history_.now() >= quiet_from_;
    if (!is_asleep && (is_valu(step) || is_memory(step))) check(step);
  }

 private:
  static constexpr unsigned kLongest = 20;

  void check(const Step& step) const {
    const auto& sources = step.instruction.src;
    for (size_t i = 0; i < sources.size(); ++i)
      check(step, sources[i], !is_matrix(step) ? Use::read : i == 2 ? Use::sums : Use::factor);
    if (!is_matrix(step)) check(step, step.instruction.dst[0], Use::write);
    if (!is_matrix(step) && (chip_ != Chip::gfx9 || step.op() != Op::v_accvgpr_write_b32)) return;
    for (unsigned between = 0; between < 4 && between < history_.now(); ++between) {
      if (is_valu(earlier(between)) && earlier(between).writes_exec())
        too_soon(between, 4, "the matrix core is used after a VALU write of EXEC");
    }
  }

  // Only the latest instruction that wrote the operand counts.
  void check(const Step& step, const Operand& operand, Use use) const {
    if (!is_vector(operand)) return;
    const RegisterSet registers = RegisterSet::of(operand);
    for (unsigned between = 0; between < kLongest && between < history_.now(); ++between) {
      const Step& first = earlier(between);
      if (use == Use::write && is_matrix(first) &&
          registers.overlaps(RegisterSet::of(first.instruction.src[2])) &&
          between < reading_time(first)) {
        too_soon(between, reading_time(first), "a register is overwritten while an MFMA reads it");
      }
      if (!is_valu(first) || !first.writes.overlaps(registers)) continue;
      const unsigned needed =
          is_matrix(first) ? after_mfma(first, step, use) : after_valu(first, step, operand, use);
      if (between < needed) {
        too_soon(between, needed,
                 is_matrix(first) ? "the result of an MFMA is touched"
                                  : "a VALU result is touched that is not forwarded");
      }
      if (is_matrix(first)) return;
    }
  }

  const Step& earlier(unsigned between) const { return history_.earlier(between); }
  [[noreturn]] void too_soon(unsigned between, unsigned needed, std::string_view sequence) const {
    conflict(earlier(between), "hazard: {}, after {} of the {} wait states needed", sequence,
             between, needed);
  }

  // From gfx942 on, all but the wide floats go through a unit of their own ("XDL").
  bool is_xdl(const Step& mfma) const {
    return !is_double(mfma) && (!is_cdna3_ || mfma.matrix.a != Element::f32);
  }
  // A pass is four cycles. gfx942 halved them for single blocks in that unit.
  unsigned passes(const Step& mfma) const {
    const unsigned full = mfma.matrix.m / 2;
    return is_cdna3_ && is_xdl(mfma) && mfma.matrix.blocks == 1 ? full / 2 : full;
  }

  unsigned reading_time(const Step& mfma) const {
    if (chip_ == Chip::gfx9) return std::max(passes(mfma), 3U) - 3;
    return is_xdl(mfma) ? passes(mfma) - 1 : 0;
  }

  unsigned after_mfma(const Step& mfma, const Step& then, Use use) const {
    const unsigned count = passes(mfma);
    const bool is_in_place =
        use == Use::sums && is_same(mfma.instruction.dst[0], then.instruction.src[2]);
    if (chip_ == Chip::gfx9) {
      if (use == Use::sums) return is_in_place ? 0 : 2;
      return use == Use::factor ? 4 : use == Use::read ? count + 2 : count - 1;
    }
    if (is_double(mfma)) return after_double(mfma, then, use, is_in_place);
    const unsigned slower = chip_ == Chip::gfx950 && count > 2 ? 1 : 0;
    if (use != Use::sums) return is_xdl(mfma) ? count + 3 + slower : count + 2;
    if (is_in_place) return is_cdna3_ && count == 2 ? 2 : 0;
    if (!is_cdna3_) return count + (is_double(then) ? 1 : 0);
    if (is_xdl(mfma)) return count + 1 + slower;
    return is_xdl(then) ? 0 : count;
  }

  unsigned after_double(const Step& mfma, const Step& then, Use use, bool is_in_place) const {
    const bool is_small = mfma.matrix.m == 4;
    const bool is_slower = chip_ == Chip::gfx950;
    if (is_in_place) return is_small && then.op() == mfma.op() ? 4 : 0;
    if (use == Use::sums) return is_xdl(then) ? 0 : is_small ? 4 : is_slower ? 17 : 9;
    if (use == Use::read && is_memory(then)) return is_small ? 9 : 18;
    return is_small ? 6 : is_slower && use != Use::write ? 19 : 11;
  }

  unsigned after_valu(const Step& first, const Step& then, const Operand& operand, Use use) const {
    const bool is_mfma = use == Use::factor || use == Use::sums;
    if (chip_ == Chip::gfx9) {
      if (use == Use::write) return 0;
      if (first.op() == Op::v_accvgpr_write_b32) return use == Use::sums ? 1 : 3;
      if (is_memory(then)) return first.op() == Op::v_accvgpr_read_b32 ? 2 : 0;
      return is_mfma || then.op() == Op::v_accvgpr_write_b32 ? 2 : 0;
    }
    if (is_mfma) return 2;
    // A chain of one dot product accumulates at full speed.
    const bool is_chained =
        first.op() == then.op() && (use == Use::write || &operand == &then.instruction.src[2]);
    return first.has(Trait::dot_product) && !is_chained ? 3 : 0;
  }

  Chip chip_;
  bool is_cdna3_;
  const History& history_;
  uint64_t quiet_from_ = 0;
};

class WmmaAfterWmma final : public Hazard {
 public:
  bool is_woken_by(const Step& step) const override { return is_matrix(step); }
  void observe(const Step& step) override {
    if (!is_valu(step)) return;
    const auto& [a, b, c, unused] = step.instruction.src;
    if (wmma_ != nullptr && is_matrix(step) &&
        (wmma_->writes.overlaps(RegisterSet::of(a)) ||
         wmma_->writes.overlaps(RegisterSet::of(b)))) {
      conflict(*wmma_, "hazard: a WMMA multiplies the result of the one before it");
    }
    wmma_ = is_matrix(step) ? &step : nullptr;
    is_asleep = wmma_ == nullptr;
  }

 private:
  const Step* wmma_ = nullptr;  // If it was the last VALU instruction.
};

}  // namespace

void add_matrix_hazards(const Target& target, Hazards& hazards) {
  if (target.has(Feature::agprs))
    hazards.add(std::make_unique<MatrixCore>(target, hazards.history()));
  if (target.generation() >= Generation::gfx11) hazards.add(std::make_unique<WmmaAfterWmma>());
}

}  // namespace wk::sim
