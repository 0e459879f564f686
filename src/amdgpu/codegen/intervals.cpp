#include "amdgpu/codegen/intervals.h"

#include <algorithm>
#include <numeric>

namespace wk::amdgpu {
namespace {

constexpr unsigned kRegistersPerBank = 256;

// The value that `instruction` gives to one of its results.
uint32_t value_written(const Instruction& instruction, uint32_t temp,
                       std::span<const uint32_t> values, const Liveness& liveness) {
  if (instruction.op != Op::p_copy || instruction.src[0].kind != instruction.dst[0].kind)
    return temp;
  const uint32_t source = instruction.src[0].value + (temp - instruction.dst[0].value);
  return liveness.is_redefined(source) ? temp : values[source];
}

// Whether the results are written while the sources are still needed.
bool clobbers_early(const Instruction& instruction, const Target& target) {
  if (instruction.op == Op::v_mad_u64_u32 || instruction.op == Op::v_mad_i64_i32)
    return target.has(Feature::mad64_overlap_bug);
  return target.has(Feature::xnack) && info(instruction.op).format == isa::Format::smem;
}

// Makes `a` the list that starts first, and gives its last range that starts no later than `b`.
uint32_t start_of_overlap(std::span<const Range> ranges, RangeList& a, RangeList& b) {
  if (ranges[b.first].start < ranges[a.first].start) std::swap(a, b);
  const uint32_t point = ranges[b.first].start;
  uint32_t at = a.cursor != kNoRange && ranges[a.cursor].start <= point ? a.cursor : a.first;
  while (ranges[at].next != kNoRange && ranges[ranges[at].next].start <= point)
    at = ranges[at].next;
  return at;
}

class Builder {
 public:
  Builder(Intervals& result, const MachineFunction& function, const Liveness& liveness,
          const Target& target)
      : result_(result),
        function_(function),
        liveness_(liveness),
        target_(target),
        values_(find_values(function, liveness)),
        ends_(function.temps.size()) {
    open_.reserve(function.temps.size());
  }

  void add_block(uint32_t number) {
    const MachineBlock& block = function_.blocks[number];
    for (const uint32_t temp : liveness_.live_out(number)) use(temp, block.end + number);
    for (uint32_t i = block.end; i-- > block.begin;)
      add_instruction(function_.instructions[i], i + number);
    for (const uint32_t temp : open_) {
      if (ends_[temp] != 0) close(temp, block.begin + number, values_[temp]);
    }
    open_.clear();
    for (const Operand named : open_named_) {
      if (named_end(named) != 0)
        result_.fixed.push_back({named, block.begin + number, std::exchange(named_end(named), 0)});
    }
    open_named_.clear();
  }

 private:
  uint32_t& named_end(Operand named) {
    return named_ends_[static_cast<size_t>(bank_of(named))][named.value];
  }

  void use(uint32_t temp, uint32_t point) {
    if (ends_[temp] != 0 || function_.temps[temp].is_filler) return;
    ends_[temp] = point + 1;
    open_.push_back(temp);
  }

  void close(uint32_t temp, uint32_t start, uint32_t value) {
    const uint32_t end = std::exchange(ends_[temp], 0);
    uint32_t& list = result_.lists[temp].first;
    if (list != kNoRange && result_.ranges[list].start <= end &&
        result_.ranges[list].value == value) {
      result_.ranges[list].start = start;
      return;
    }
    result_.ranges.push_back({start, end, value, list});
    list = result_.ranges.size() - 1;
  }

  void define(const Instruction& instruction, Operand result, uint32_t point, bool is_early) {
    if (result.kind == Operand::Kind::agpr) return;
    const uint32_t start = is_early ? point : point + 1;
    // The unused part of a load arrives late too, so whatever took its register would have to wait.
    uint32_t unused_end = 0;
    if (result.dwords > 1 && info(instruction.op).traits.has(isa::Trait::loads)) {
      each_temp([&](uint32_t temp) {
        if (ends_[temp] != 0)
          unused_end = unused_end == 0 ? ends_[temp] : std::min(unused_end, ends_[temp]);
      })(result);
    }
    for (unsigned i = 0; i < result.dwords; ++i) {
      if (is_temp(result)) {
        const uint32_t temp = result.value + i;
        if (function_.temps[temp].is_filler) continue;
        ends_[temp] = std::max(ends_[temp] != 0 ? ends_[temp] : unused_end, point + 2);
        close(temp, start, value_written(instruction, temp, values_, liveness_));
      } else {
        const Operand named = slice(result, i);
        result_.fixed.push_back(
            {named, start, std::max(std::exchange(named_end(named), 0), point + 2)});
      }
    }
  }

  void add_instruction(const Instruction& instruction, uint32_t point) {
    if (instruction.dst[0])
      define(instruction, instruction.dst[0], point, clobbers_early(instruction, target_));
    if (instruction.dst[1]) define(instruction, instruction.dst[1], point, false);
    if (instruction.op == Op::p_call)
      result_.calls.push_back({point + 1, static_cast<uint32_t>(instruction.offset)});
    if (instruction.op == Op::p_inline_asm) {
      for (const auto& argument : function_.inline_assembly[instruction.offset].arguments) {
        if (argument.is_output)
          define(instruction, argument.operand, point, argument.is_early_clobber);
      }
    }
    // A matrix instruction reads its factors while it writes its result.
    if (info(instruction.op).traits.has(isa::Trait::matrix)) [[unlikely]] {
      for (const Operand& factor : std::span(instruction.src).first(2))
        each_temp([&](uint32_t temp) { use(temp, point + 1); })(factor);
    }
    for_each_source(function_, instruction, [&](const Operand& source) {
      if (is_temp(source)) {
        for (unsigned i = 0; i < source.dwords; ++i) use(source.value + i, point);
      } else if (is_sgpr(source) || is_vgpr(source)) {
        for (unsigned i = 0; i < source.dwords; ++i) {
          if (named_end(slice(source, i)) != 0) continue;
          named_end(slice(source, i)) = point + 1;
          open_named_.push_back(slice(source, i));
        }
      }
    });
  }

  Intervals& result_;
  const MachineFunction& function_;
  const Liveness& liveness_;
  const Target& target_;
  std::vector<uint32_t> values_;
  std::vector<uint32_t> ends_;  // Of the range being built; zero where there is none.
  std::vector<uint32_t> open_;
  std::array<std::array<uint32_t, kRegistersPerBank>, 2> named_ends_{};
  std::vector<Operand> open_named_;
};

}  // namespace

std::vector<uint32_t> find_values(const MachineFunction& function, const Liveness& liveness) {
  std::vector<uint32_t> values(function.temps.size());
  std::iota(values.begin(), values.end(), 0);
  for (const Instruction& instruction : function.instructions) {
    if (instruction.op != Op::p_copy) continue;
    each_temp([&](uint32_t temp) {
      if (!liveness.is_redefined(temp))
        values[temp] = value_written(instruction, temp, values, liveness);
    })(instruction.dst[0]);
  }
  return values;
}

Intervals::Intervals(const MachineFunction& function, const Liveness& liveness,
                     const Target& target)
    : point_count(function.instructions.size() + function.blocks.size() + 1),
      lists(function.temps.size()) {
  ranges.reserve(2 * function.instructions.size());
  fixed.reserve(4 * function.blocks.size() + 16);
  Builder builder(*this, function, liveness, target);
  for (size_t block = function.blocks.size(); block-- > 0;) builder.add_block(block);
}

bool Intervals::interfere(RangeList first, RangeList second) const {
  if (first.first == kNoRange || second.first == kNoRange) return false;
  uint32_t list = start_of_overlap(ranges, first, second);
  uint32_t other = second.first;
  while (list != kNoRange && other != kNoRange) {
    const Range& a = ranges[list];
    const Range& b = ranges[other];
    if (a.start < b.end && b.start < a.end && a.value != b.value) return true;
    if (a.end < b.end) {
      list = a.next;
    } else {
      other = b.next;
    }
  }
  return false;
}

RangeList Intervals::merge(RangeList a, RangeList b) {
  if (a.first == kNoRange || b.first == kNoRange) return a.first == kNoRange ? b : a;
  a.cursor = start_of_overlap(ranges, a, b);
  Range* last = &ranges[a.cursor];
  uint32_t list = last->next;
  uint32_t other = b.first;
  while (list != kNoRange || other != kNoRange) {
    if (list == kNoRange || (other != kNoRange && ranges[other].start < ranges[list].start))
      std::swap(list, other);
    const uint32_t index = std::exchange(list, ranges[list].next);
    Range& range = ranges[index];
    if (range.start <= last->end && range.value == last->value) {
      last->end = std::max(last->end, range.end);
      last->next = kNoRange;
      continue;
    }
    last->next = index;
    last = &range;
    if (other == kNoRange) break;
  }
  return a;
}

}  // namespace wk::amdgpu
