#include "amdgpu/codegen/allocate.h"

#include <algorithm>
#include <cmath>

#include "amdgpu/codegen/register_file.h"
#include "amdgpu/codegen/spill.h"

namespace wk::amdgpu {
namespace {

constexpr int kUnassigned = -1;
constexpr unsigned kVgprs = 256;
constexpr unsigned kSgprs = isa::kVccHi + 1;
constexpr unsigned kRoomForArguments = 40;
// A mask may have VCC, which the short encodings need, if it lives for no more points than this.
constexpr uint32_t kMaxVccLife = 24;

size_t index(Bank bank) { return static_cast<size_t>(bank); }

// One try at giving every web registers.
class Round {
 public:
  Round(const MachineFunction& function, const Liveness& liveness, const Frame& frame,
        const Target& target, Allocation& result)
      : function_(function),
        frame_(frame),
        target_(target),
        result_(result),
        intervals_(function, liveness, target),
        webs_(function, intervals_, target),
        choices_(function.temps.size()) {
    find_preferences();
  }

  const Webs& webs() const { return webs_; }

  // Returns the webs that found no room.
  std::vector<uint32_t> assign(Bank bank, unsigned limit, unsigned wanted = 0,
                               bool has_agprs = false) {
    std::vector<uint32_t> order = order_by_shape(bank);
    if (wanted != 0 && wanted < limit) {
      if (assign_in_order(bank, order, wanted, true).empty() ||
          assign_in_order(bank, order_by_area(order), wanted, true).empty())
        return {};
    }
    if (assign_in_order(bank, order, limit, true).empty()) return {};
    order_by_weight(order, has_agprs);
    return assign_in_order(bank, order, limit, false);
  }

  void choose_saved_sgprs() {
    result_.saved_sgprs.clear();
    if (frame_.is_entry_point) return;
    const std::bitset<256> changed =
        result_.written[Bank::scalar] | result_.written_by_callees[Bank::scalar];
    for (unsigned number = 0; number < kSgprs; ++number) {
      const bool is_changed = number == kFramePointer.value
                                  ? frame_.moves_stack_pointer()
                                  : frame_.saves_registers && changed[number];
      if (is_changed && is_callee_saved(Bank::scalar, number) && number != kStackPointer.value)
        result_.saved_sgprs.push_back(number);
    }
  }

  void record() {
    result_.registers.resize(function_.temps.size());
    for (uint32_t temp = 0; temp < function_.temps.size(); ++temp) {
      const Webs::Place place = webs_.place(temp);
      result_.registers[temp] = choices_[place.web].first + place.slot;
    }
  }

 private:
  struct Choice {
    int16_t first = kUnassigned;
    int16_t named =
        kUnassigned;  // The first register that would spare a copy to or from a named one.
    int16_t partner_shift = 0;
    bool is_mask = false;
    uint32_t partner = kNoRange;  // A web with which it would like to share registers.
  };

  void prefer(Operand x, Operand other) {
    if (!is_temp(x) || (!is_sgpr(other) && !is_vgpr(other)) || bank_of(x) != bank_of(other)) return;
    const Webs::Place place = webs_.place(x.value);
    Choice& choice = choices_[place.web];
    if (!is_temp(other)) {
      if (choice.named < 0 && other.value < (is_vgpr(other) ? kVgprs : kSgprs))
        choice.named = static_cast<int16_t>(other.value - place.slot);
    } else if (const Webs::Place partner = webs_.place(other.value);
               partner.web != place.web && choice.partner == kNoRange) {
      choice.partner = partner.web;
      choice.partner_shift = static_cast<int16_t>(partner.slot - place.slot);
    }
  }

  void find_preferences() {
    for (const Instruction& instruction : function_.instructions) {
      if (instruction.op == Op::p_copy) {
        prefer(instruction.dst[0], instruction.src[0]);
        prefer(instruction.src[0], instruction.dst[0]);
      } else if (instruction.op == Op::v_fma_f32 || instruction.op == Op::v_fma_f64) {
        prefer(instruction.dst[0], instruction.src[2]);  // For v_fmac.
      } else if (instruction.op == Op::p_return) {
        prefer(instruction.src[0], kReturnAddress);
      } else if (isa::is_valu(info(instruction.op).format)) {
        const Operand mask =
            instruction.dst[info(instruction.op).format == isa::Format::vopc ? 0 : 1];
        if (is_temp(mask)) choices_[webs_.place(mask.value).web].is_mask = true;
      }
    }
  }

  std::vector<uint32_t> order_by_shape(Bank bank) const {
    constexpr uint32_t kWidest = 32;
    std::vector<Groups<uint32_t>::Entry> entries;
    entries.reserve(webs_.roots().size());
    for (const uint32_t web : webs_.roots()) {
      if (webs_[web].bank != bank) continue;
      entries.push_back({choices_[web].named >= 0
                             ? 0
                             : 1 + kWidest - std::min<uint32_t>(webs_[web].size, kWidest),
                         web});
    }
    const Groups<uint32_t> by_shape(kWidest + 1, entries);
    return {by_shape[0].data(), by_shape[0].data() + entries.size()};
  }

  // Long-lived values go first, so that they do not end up above every short-lived tuple.
  std::vector<uint32_t> order_by_area(std::vector<uint32_t> order) const {
    std::vector<uint32_t> lengths(function_.temps.size());
    for (const uint32_t web : order)
      webs_.for_each_range(
          web, [&](unsigned, const Range& range) { lengths[web] += range.end - range.start; });
    std::ranges::stable_sort(order, std::greater(), [&](uint32_t web) {
      return std::bit_width(lengths[web] * webs_[web].size / 8);
    });
    return order;
  }

  void order_by_weight(std::vector<uint32_t>& order, bool has_agprs) const {
    std::vector<float> weights(function_.temps.size());
    for (const MachineBlock& block : function_.blocks) {
      const float frequency =
          std::ldexp(1.0F, 3 * static_cast<int>(std::min(block.loop_depth, 8U)));
      const auto count =
          each_temp([&](uint32_t temp) { weights[webs_.place(temp).web] += frequency; });
      for (const Instruction& instruction : function_.code(block)) {
        // A product reaches AGPRs at no cost, and nor does a copy within a web have one.
        if (has_agprs &&
            (instruction.op == Op::p_copy || info(instruction.op).traits.has(isa::Trait::matrix)))
          continue;
        for_each_result(function_, instruction, count);
        for_each_source(function_, instruction, count);
      }
    }
    for (const uint32_t web : order) {
      float points = 1;
      webs_.for_each_range(web, [&](unsigned, const Range& range) {
        points += static_cast<float>(range.end - range.start);
      });
      weights[web] = webs_[web].is_spill_temp ? 1e30F * static_cast<float>(webs_[web].size)
                                              : weights[web] / points;
    }
    std::ranges::stable_sort(order, std::greater(), [&](uint32_t web) { return weights[web]; });
  }

  RegisterFile reserve_registers(Bank bank) {
    RegisterFile file(bank == Bank::vector ? kVgprs : kSgprs, intervals_.point_count);
    std::bitset<256>& written = result_.written[bank];
    written.reset();
    for (const auto& [named, start, end] : intervals_.fixed) {
      if (bank_of(named) != bank || named.value >= file.size()) continue;
      file.take(named.value, start, end);
      written.set(named.value);
    }
    for (const auto [point, call] : intervals_.calls) {
      const std::bitset<256>& clobbers = frame_.call_clobbers[call][bank];
      result_.written_by_callees[bank] |= clobbers;
      for (unsigned number = 0; number < file.size(); ++number) {
        if (clobbers[number]) file.take(number, point, point + 1);
      }
    }
    const auto keep_out = [&](Operand x) {
      for (unsigned i = 0; i < x.dwords; ++i) file.take(x.value + i, 0, intervals_.point_count);
    };
    if (bank == Bank::scalar) {
      keep_out(kSpareSgprs);
      if (frame_.uses_scratch && !target_.has(Feature::scratch_instructions))
        keep_out(kScratchDescriptor);
      if (!frame_.is_entry_point || frame_.moves_stack_pointer())
        keep_out(slice(kStackPointer, 0, 2));
      return file;
    }
    result_.lane_vgprs.clear();
    const size_t lanes = result_.spill_slots[index(Bank::scalar)] + result_.saved_sgprs.size();
    for (unsigned number = 0; result_.lane_vgprs.size() * target_.wave_size() < lanes; ++number) {
      if (number == kVgprs) fail({}, "too many SGPRs are spilled to hold them in VGPRs");
      if (!file.is_free(number, 0, intervals_.point_count)) continue;
      keep_out(Operand::vgpr(number));
      result_.lane_vgprs.push_back(number);
    }
    return file;
  }

  bool fits(const RegisterFile& file, uint32_t number, int first) const {
    const Web& web = webs_[number];
    if (first < 0 || first + web.size > static_cast<int>(file.size()) ||
        (first & (web.alignment - 1)) != web.phase)
      return false;
    for (unsigned slot = 0; slot < web.size; ++slot) {
      for (uint32_t i = intervals_.lists[web.first_list + slot].first; i != kNoRange;
           i = intervals_.ranges[i].next) {
        if (!file.is_free(first + slot, intervals_.ranges[i].start, intervals_.ranges[i].end))
          return false;
      }
    }
    return true;
  }

  int find_room(const RegisterFile& file, uint32_t number, unsigned limit,
                bool uses_preferences) const {
    const Web& web = webs_[number];
    const Choice& choice = choices_[number];
    const auto is_good = [&](int first) {
      const bool is_vcc = web.bank == Bank::scalar && first >= isa::kVcc;
      return (is_vcc || first + web.size <= static_cast<int>(limit)) && fits(file, number, first);
    };
    const uint32_t list = intervals_.lists[web.first_list].first;
    const Range probe = list != kNoRange ? intervals_.ranges[list] : Range{};
    if (uses_preferences) {
      if (choice.named >= 0 && is_good(choice.named)) return choice.named;
      if (choice.partner != kNoRange && choices_[choice.partner].first != kUnassigned) {
        if (const int first = choices_[choice.partner].first + choice.partner_shift; is_good(first))
          return first;
      }
    }
    if (choice.is_mask && probe.next == kNoRange && probe.end - probe.start <= kMaxVccLife &&
        is_good(isa::kVcc))
      return isa::kVcc;
    for (unsigned first = web.phase; first + web.size <= limit; first += web.alignment) {
      if (list != kNoRange)
        first = file.skip_taken(first, web.alignment, limit, probe.start, probe.end);
      if (first + web.size <= limit && fits(file, number, static_cast<int>(first)))
        return static_cast<int>(first);
    }
    return kUnassigned;
  }

  // The first try gives up at its first failure.
  std::vector<uint32_t> assign_in_order(Bank bank, std::span<const uint32_t> order, unsigned limit,
                                        bool is_first_try) {
    RegisterFile file = reserve_registers(bank);
    for (const uint32_t web : order) choices_[web].first = kUnassigned;
    std::vector<uint32_t> left_over;
    for (const uint32_t web : order) {
      int first = find_room(file, web, limit, is_first_try);
      // The arguments of a call take their registers whatever the limit is, and may leave none
      // below it.
      if (first == kUnassigned && !is_first_try && webs_[web].is_spill_temp)
        first = find_room(file, web, std::max(limit, kRoomForArguments), false);
      choices_[web].first = static_cast<int16_t>(first);
      if (first == kUnassigned) {
        left_over.push_back(web);
        if (is_first_try) break;
        if (!webs_[web].is_spill_temp) continue;
        fail({}, "{} {} are too few for one of this function's instructions", limit,
             bank == Bank::vector ? "VGPRs" : "SGPRs");
      }
      webs_.for_each_range(web, [&](unsigned slot, const Range& range) {
        file.take(first + slot, range.start, range.end);
        result_.written[bank][first + slot] = true;
      });
    }
    return left_over;
  }

  const MachineFunction& function_;
  const Frame& frame_;
  const Target& target_;
  Allocation& result_;
  Intervals intervals_;
  Webs webs_;
  std::vector<Choice> choices_;
};

}  // namespace

std::optional<Allocation> allocate_registers(MachineFunction& function, Liveness& liveness,
                                             const Frame& frame, const Target& target,
                                             RegisterLimits limits) {
  Allocation result;
  result.spill_slots[index(Bank::scalar)] = result.spilled_dwords[index(Bank::scalar)] =
      function.mask_slots;
  AgprPool agprs{limits.agprs};
  for (;; liveness = Liveness(function)) {
    Round round(function, liveness, frame, target, result);
    Bank bank = Bank::scalar;
    std::vector<uint32_t> left_over = round.assign(bank, limits.sgprs);
    if (left_over.empty()) {
      round.choose_saved_sgprs();
      left_over = round.assign(bank = Bank::vector, limits.vgprs, limits.wanted_vgprs,
                               agprs.taken < agprs.limit);
    }
    if (left_over.empty()) {
      round.record();
      return result;
    }
    AgprPool none;
    result.spilled_dwords[index(bank)] +=
        spill(function, round.webs(), left_over, result.spill_slots[index(bank)],
              bank == Bank::vector ? agprs : none);
    if (result.spill_slots[index(Bank::scalar)] - function.mask_slots > limits.sgpr_slots)
      return std::nullopt;
  }
}

}  // namespace wk::amdgpu
