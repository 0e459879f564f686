// MFMA and WMMA. They ignore EXEC. Products are summed exactly enough to round only once.
//
// Sources of the layouts: AMD's matrix instruction calculator for CDNA and gfx11, and Mesa's
// lowering of cooperative matrices for gfx12.
#include <algorithm>
#include <cmath>

#include "amdgpu/isa/constants.h"
#include "sim/fault.h"
#include "sim/float8.h"
#include "sim/units.h"
#include "sim/wave.h"
#include "support/small_floats.h"

namespace wk::sim {
namespace {

using isa::Modifier;
using isa::Operand;
using Element = MatrixShape::Element;

constexpr unsigned kMostFactors = kMaxLanes * 16;
constexpr unsigned kMostSums = kMaxLanes * 32;
constexpr unsigned kRowLanes = 16;

// Where a matrix element is: `slot` counts elements from the lowest bits of the first register.
struct Place {
  unsigned lane;
  unsigned slot;
};

class Product {
 public:
  Product(Wave& wave, const Step& step)
      : wave_(wave),
        instruction_(step.instruction),
        shape_(step.matrix),
        generation_(wave.target.generation()),
        is_fnuz_(Float8::has_unsigned_zero(wave.target)) {}

  void run() const {
    // Row i of A, and column j of B, hold their values side by side.
    std::array<double, kMostFactors> a{};
    std::array<double, kMostFactors> b{};
    std::array<double, kMostSums> sums{};
    const unsigned m = shape_.m;
    const unsigned depth = shape_.k;
    for (unsigned line = 0; line < shape_.blocks * m; ++line) {
      for (unsigned k = 0; k < depth; ++k) {
        a[line * depth + k] = factor(0, source_block(line / m), line % m, k);
        b[line * depth + k] = factor(1, line / m, line % m, k);
      }
    }
    for_each_sum([&](unsigned row, unsigned column, Place place, unsigned index) {
      double sum = addend(place);
      for (unsigned k = 0; k < depth; ++k)
        sum = std::fma(a[row * depth + k], b[column * depth + k], sum);
      sums[index] = sum;
    });
    for_each_sum(
        [&](unsigned, unsigned, Place place, unsigned index) { write(place, sums[index]); });
  }

 private:
  bool is_mfma() const { return generation_ == Generation::gfx9; }
  unsigned control(unsigned first, unsigned width) const {
    return is_mfma() ? instruction_.offset >> first & low_bits(width) : 0;
  }
  // For doubles, blgp holds a negation for each source, from gfx942 on.
  unsigned lane_pattern() const { return shape_.a == Element::f64 ? 0 : control(7, 3); }
  bool negates_double(unsigned source) const {
    return shape_.a == Element::f64 && wave_.target.has(Feature::scope_cache_bits) &&
           control(7 + source, 1) != 0;
  }

  // cbsz and abid have one block of A serve its neighbours.
  unsigned source_block(unsigned block) const {
    const unsigned group = shape_.a == Element::f64 ? 1 : 1U << control(0, 3);
    if (group == 1) return block;
    if (group > shape_.blocks || control(3, 4) >= group)
      wave_fault("cbsz and abid name a block that this product lacks");
    return block / group * group + control(3, 4);
  }

  // blgp broadcasts or rotates the lanes of B.
  unsigned permuted(unsigned lane) const {
    switch (const unsigned pattern = lane_pattern()) {
      case 0: return lane;
      case 1: return lane % 32;
      case 2: return lane % 32 + 32;
      case 3: return (lane + kRowLanes) % kMaxLanes;
      default: return lane % kRowLanes + kRowLanes * (pattern - 4);
    }
  }

  // A's row or B's column picks a lane in each run of m, and the runs share out blocks, then k.
  // gfx12 orders k otherwise, but alike in A and B, so the sum is the same.
  double factor(unsigned source, unsigned block, unsigned line, unsigned k) const {
    const Operand& operand = instruction_.src[source];
    const Element element = source == 0 ? shape_.a : shape_.b;
    const unsigned lanes_per_part = shape_.m * shape_.blocks;
    const unsigned per_lane =
        generation_ == Generation::gfx11 ? shape_.k : shape_.k * lanes_per_part / wave_.size;
    Place place{k / per_lane * lanes_per_part + block * shape_.m + line, k % per_lane};
    if (source == 1) place.lane = permuted(place.lane);
    const uint64_t bits = read(operand, element, place);
    for (unsigned lane = line; generation_ == Generation::gfx11 && lane < wave_.size;
         lane += kRowLanes) {
      if (read(operand, element, {lane, k}) != bits)
        lane_fault(lane, "every 16 lanes must hold the same copy of matrix {}", "AB"[source]);
    }
    const bool has_sign = operand.modifiers.has(Modifier::neg);
    const double number = decode(element, bits, has_sign);
    if (shape_.sums == Element::i32) return number;
    const bool is_negated = k % 2 == 0 ? has_sign : operand.modifiers.has(Modifier::neg_hi);
    return is_negated || negates_double(source) ? -number : number;
  }

  double addend(Place place) const {
    const Operand& operand = instruction_.src[2];
    double number = decode(shape_.sums, read(operand, shape_.sums, place), true);
    if (operand.modifiers.has(Modifier::neg_hi)) number = std::abs(number);
    return operand.modifiers.has(Modifier::neg) || negates_double(2) ? -number : number;
  }

  // The lane is the column. Runs of rows go to successive groups of lanes, and then to registers.
  Place place_of_sum(unsigned block, unsigned row, unsigned column) const {
    const unsigned m = shape_.m;
    const unsigned groups = wave_.size / m;
    if (generation_ == Generation::gfx11) {
      const unsigned slot = row / groups;
      const unsigned half = instruction_.src[2].modifiers.has(Modifier::op_sel) ? 1 : 0;
      return {row % groups * m + column,
              MatrixShape::bits(shape_.sums) == 16 ? 2 * slot + half : slot};
    }
    if (generation_ == Generation::gfx12) {
      const unsigned run = m / groups;
      return {row / 8 * m + row % 8 / run * 32 + column, row % run};
    }
    const bool is_double = shape_.sums == Element::f64;
    if (m == 4)
      return is_double ? Place{row * kRowLanes + block * m + column, 0}
                       : Place{block * m + column, row};
    const unsigned run = is_double ? 1 : 4;
    return {row / run % groups * m + column,
            block * m / groups + row / (run * groups) * run + row % run};
  }

  // Calls `visit(A's row, B's column, place, running number)`. Rows and columns count across
  // blocks.
  void for_each_sum(auto visit) const {
    const unsigned m = shape_.m;
    for (unsigned index = 0; index < shape_.blocks * m * m; ++index) {
      const unsigned block = index / (m * m);
      visit(index / m, block * m + index % m, place_of_sum(block, index / m % m, index % m), index);
    }
  }

  uint64_t read(const Operand& operand, Element element, Place place) const {
    const unsigned width = MatrixShape::bits(element);
    if (!is_vector(operand)) {
      using enum isa::OperandType;
      return isa::constant_bits(operand, width == 64                ? f64
                                         : element == Element::f16  ? f16
                                         : element == Element::bf16 ? bf16
                                                                    : b32) &
             low_bits(width);
    }
    const Row* rows = wave_.rows(operand) + place.slot * width / 32;
    if (width == 64) return join(rows[0][place.lane], rows[1][place.lane]);
    return rows[0][place.lane] >> place.slot * width % 32 & low_bits(width);
  }

  double decode(Element element, uint64_t bits, bool is_signed) const {
    constexpr uint32_t kXf32Bits = 0xffffe000;
    switch (element) {
      case Element::f64: return std::bit_cast<double>(bits);
      case Element::f32: return std::bit_cast<float>(static_cast<uint32_t>(bits));
      case Element::xf32: return std::bit_cast<float>(static_cast<uint32_t>(bits & kXf32Bits));
      case Element::f16: return half_to_float(bits);
      case Element::bf16: return bfloat_to_float(bits);
      case Element::fp8:
      case Element::bf8: return Float8{element == Element::bf8, is_fnuz_}.decode(bits);
      default:
        return static_cast<double>(is_signed || element == Element::i8
                                       ? sign_extend(bits, MatrixShape::bits(element))
                                       : static_cast<int64_t>(bits));
    }
  }

  uint64_t encode(double sum) const {
    switch (shape_.sums) {
      case Element::f64: return std::bit_cast<uint64_t>(sum);
      case Element::f32: return std::bit_cast<uint32_t>(static_cast<float>(sum));
      case Element::f16: return to_half(sum);
      case Element::bf16: return to_bfloat(sum);
      default:
        if (instruction_.flags.has(isa::Flag::clamp))
          sum = std::clamp<double>(sum, INT32_MIN, INT32_MAX);
        return static_cast<uint32_t>(static_cast<int64_t>(sum));
    }
  }

  void write(Place place, double sum) const {
    const unsigned width = MatrixShape::bits(shape_.sums);
    const uint64_t bits = encode(sum);
    Row* rows = wave_.rows(instruction_.dst[0]) + place.slot * width / 32;
    const unsigned shift = place.slot * width % 32;
    uint32_t& word = rows[0][place.lane];
    word = (word & ~(low_bits(width) << shift)) | bits << shift;
    if (width == 64) rows[1][place.lane] = bits >> 32;
  }

  Wave& wave_;
  const isa::Instruction& instruction_;
  const MatrixShape& shape_;
  Generation generation_;
  bool is_fnuz_;
};

void multiply(Wave& wave, const Step& step) {
  if (wave.exec() != 0) Product(wave, step).run();
}

// The hardware writes the first sums before it has read all its operands. Small MFMAs do not.
void check_overlaps(const Step& step, const Target& target) {
  const auto& [a, b, c, unused] = step.instruction.src;
  const Operand& result = step.instruction.dst[0];
  const auto overlaps = [&](const Operand& x) { return step.writes.overlaps(RegisterSet::of(x)); };
  if (is_scalar(a) || is_scalar(b) || is_scalar(c)) wave_fault("a matrix cannot be in SGPRs");
  if (target.generation() == Generation::gfx9 && result.dwords <= 4) return;
  const bool is_in_place = c.kind == result.kind && c.value == result.value;
  if (overlaps(c) && !is_in_place) wave_fault("the result may overlap C only if it is C");
  if (is_in_place && target.generation() == Generation::gfx9) return;
  if (overlaps(a) || overlaps(b)) wave_fault("the result may not overlap A or B");
}

}  // namespace

Executor bind_matrix(Step& step, const Target& target) {
  if (!step.has(isa::Trait::matrix)) return nullptr;
  step.matrix = MatrixShape::named(step.name);
  const MatrixShape& shape = step.matrix;
  if (shape.m == 0) return nullptr;
  if (target.generation() == Generation::gfx12 &&
      shape.m * shape.k * MatrixShape::bits(shape.a) < 32 * target.wave_size()) {
    throw Unsupported("a matrix that fills only half of the lanes");
  }
  check_overlaps(step, target);
  return multiply;
}

}  // namespace wk::sim
