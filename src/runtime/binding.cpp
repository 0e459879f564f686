#include "runtime/binding.h"

#include <algorithm>
#include <cstring>

#include "ir/fold.h"
#include "support/error.h"

namespace wk::runtime {
namespace {

using launch::Region;
using launch::Use;

template <class Visit>
void for_each_element(uintptr_t base, std::span<const Descriptor::Dimension> dimensions,
                      const Visit& visit) {
  if (dimensions.empty()) return visit(base);
  for (int64_t i = 0; i < dimensions.back().extent; ++i)
    for_each_element(base + i * dimensions.back().stride, dimensions.first(dimensions.size() - 1),
                     visit);
}

}  // namespace

Binding::Binding(const launch::Plan& plan, void* block, const Variables& variables, Memory& memory)
    : plan_(plan), memory_(memory), instances_(plan.regions.size()) {
  for (size_t i = 0; i < instances_.size(); ++i) {
    const Region& region = plan.regions[i];
    std::vector<Instance>& found = instances_[i];
    if (region.parent == Region::kNoParent) {
      const auto named = variables.find(region.variable);
      const void* root = region.kind == Region::Kind::block ? block
                         : named != variables.end()         ? named->second
                                                            : nullptr;
      if (root == nullptr) fail({}, "the variable '{}' is not in this program", region.variable);
      const Range range = Range::at(root, region.bytes);
      found.push_back({range.start, range});
      continue;
    }
    const auto follow_links = [&](uintptr_t holder) {
      for (const uint64_t offset : region.offsets) found.push_back(follow(region, holder + offset));
    };
    for (const Instance& parent : instances_[region.parent]) {
      if (parent.base == 0 || (parent.descriptor != nullptr && parent.range.empty())) continue;
      if (!region.is_repeated) {
        if (parent.range.empty() || parent.base + region.offsets[0] < parent.range.end)
          follow_links(parent.base);
        continue;
      }
      memory.acquire(parent.range, Use::read);
      const auto element = static_cast<int64_t>(plan.regions[region.parent].element_bytes);
      const Descriptor::Dimension row{1, static_cast<int64_t>(parent.range.size()) / element,
                                      element};
      for_each_element(
          parent.base,
          parent.descriptor != nullptr ? parent.descriptor->dimensions() : std::span(&row, 1),
          follow_links);
    }
  }
}

Binding::Instance Binding::follow(const Region& region, uintptr_t address) const {
  if (region.kind == Region::Kind::descriptor) {
    const Descriptor& descriptor = memory_.acquire_descriptor(address, Use::read);
    return {descriptor.base, descriptor.data(), &descriptor};
  }
  std::array<uint64_t, 2> words{0, region.bytes};
  const Range field{address, address + (region.kind == Region::Kind::sized ? 16 : 8)};
  memory_.acquire(field, Use::read);
  std::memcpy(words.data(), field.bytes().data(), field.size());
  const bool exists = words[0] != 0 && static_cast<int64_t>(words[1]) > 0;
  return {words[0], {words[0], words[0] + (exists ? words[1] : 0)}};
}

bool Binding::has_assumed_size() const {
  bool has = false;
  for_each_mapped(
      [&](const Region&, const Instance& instance) { has |= instance.range.end == UINTPTR_MAX; });
  return has;
}

bool Binding::favours_device() const {
  bool favours = false;
  for_each_mapped([&](const Region& region, const Instance& instance) {
    favours |= region.is_written ? memory_.is_on_device(instance.range)
                                 : memory_.is_newer_on_device(instance.range);
  });
  return favours;
}

void Binding::read(const launch::Argument& argument, uint8_t* to) const {
  if (instances_[argument.region].empty()) return;
  const Instance& instance = instances_[argument.region][0];
  const Range range{instance.base + argument.offset,
                    instance.base + argument.offset + argument.bytes};
  const bool is_sized = plan_.regions[argument.region].kind != Region::Kind::reference;
  if (instance.base == 0 ||
      (is_sized && (range.start < instance.range.start || range.end > instance.range.end))) {
    return;
  }
  memory_.acquire(range, Use::read);
  std::memcpy(to, range.bytes().data(), range.size());
}

// An undefined step, such as a division by zero, is in code that does not run.
std::vector<uint64_t> Binding::temporary_bytes() const {
  constexpr int64_t kAlignment = 16;
  constexpr int64_t kMaxBytes = int64_t{1} << 40;
  std::vector<uint64_t> sizes;
  for (const std::vector<launch::Step>& steps : plan_.temporaries) {
    std::vector<uint64_t> values;
    for (const launch::Step& step : steps) {
      const auto op = static_cast<ir::Op>(step.op);
      std::vector<uint64_t> operands;
      operands.reserve(step.operands.size());
      for (const uint32_t operand : step.operands) operands.push_back(values[operand]);
      uint64_t value = op == ir::Op::constant ? step.imm : 0;
      if (op == ir::Op::argument)
        read(plan_.arguments[step.imm], reinterpret_cast<uint8_t*>(&value));
      if (!operands.empty()) {
        value = ir::fold_scalar(op, ir::Type::integer(step.result_bits),
                                ir::Type::integer(step.operand_bits), operands, step.imm)
                    .value_or(0);
      }
      values.push_back(value);
    }
    sizes.push_back(align_up(std::clamp<int64_t>(values.back(), 1, kMaxBytes), kAlignment));
  }
  return sizes;
}

// What is not on the device keeps the host's address, which the kernel only compares.
uint64_t Binding::address_of(const Region& region, const Instance& instance) const {
  return region.is_mapped && !instance.range.empty() ? memory_.address_of(instance.base)
                                                     : instance.base;
}

uint64_t Binding::address_of(uint32_t region) const {
  return instances_[region].empty() ? 0 : address_of(plan_.regions[region], instances_[region][0]);
}

std::vector<launch::TableEntry> Binding::table() const {
  size_t count = 0;
  for (size_t i = 0; i < instances_.size(); ++i)
    count += plan_.regions[i].is_repeated ? instances_[i].size() : 0;
  std::vector<launch::TableEntry> table(std::bit_ceil(2 * count + 1));
  for (size_t i = 0; i < instances_.size(); ++i) {
    if (!plan_.regions[i].is_repeated) continue;
    for (const Instance& instance : instances_[i]) {
      if (instance.base == 0) continue;
      size_t slot = launch::hash_address(instance.base) % table.size();
      while (table[slot].host != 0 && table[slot].host != instance.base)
        slot = (slot + 1) % table.size();
      if (table[slot].host == 0 || !instance.range.empty())
        table[slot] = {instance.base, address_of(plan_.regions[i], instance)};
    }
  }
  return table;
}

}  // namespace wk::runtime
