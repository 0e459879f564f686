#include "ir/data_layout.h"

#include <algorithm>
#include <bit>

#include <charconv>

#include "support/bits.h"

namespace wk::ir {
namespace {

// "1:64:64" gives three numbers. An empty field is 0.
bool parse_fields(std::string_view text, std::vector<uint16_t>& fields) {
  fields.clear();
  for (const char *next = text.begin(), *end = text.end();; ++next) {
    next = std::from_chars(next, end, fields.emplace_back()).ptr;
    if (next == end || *next != ':') return next == end;
  }
}

bool is_alignment(unsigned bits) { return bits >= 8 && std::has_single_bit(bits); }

}  // namespace

DataLayout::DataLayout(std::string_view text, Location location) : text_(text) {
  for (std::vector<uint16_t> fields; !text.empty();) {
    const std::string_view item = text.substr(0, text.find('-'));
    if (item == "E") fail(location, "big-endian data layouts are not supported");
    if (!apply(item, fields)) fail(location, "cannot understand '{:.40}' in the data layout", item);
    text.remove_prefix(std::min(text.size(), item.size() + 1));
  }
  for (Pointer& pointer : pointers_) {
    if (pointer.bits != 0) continue;
    const bool is_integral = pointer.is_integral;
    pointer = pointers_[0];
    pointer.is_integral = is_integral;
  }
}

bool DataLayout::apply(std::string_view item, std::vector<uint16_t>& fields) {
  constexpr std::string_view kIrrelevant = "emnFGPS";
  const bool is_non_integral = item.starts_with("ni:");
  if (item.empty()) return false;
  if (!is_non_integral && kIrrelevant.find(item[0]) != std::string_view::npos) return true;
  if (!parse_fields(item.substr(is_non_integral ? 3 : 1), fields)) return false;

  const auto set_rule = [&fields](std::vector<Rule>& rules) {
    if (fields.size() < 2 || fields[0] == 0 || !is_alignment(fields[1])) return false;
    std::erase_if(rules, [&](Rule rule) { return rule.bits == fields[0]; });
    const auto place = std::ranges::lower_bound(rules, fields[0], {}, &Rule::bits);
    rules.insert(place, {fields[0], fields[1] / 8U});
    return true;
  };
  switch (item[0]) {
    case 'i': return set_rule(integers_);
    case 'f': return set_rule(floats_);
    case 'v': return set_rule(vectors_);
    case 'n':
      for (const unsigned space : fields) listed_pointer(space).is_integral = false;
      return true;
    case 'A':
      stack_space_ = static_cast<AddressSpace>(fields[0]);
      return fields[0] <= Type::kMaxAddressSpace;
    case 'a':
      if (fields.size() < 2) return false;
      structure_alignment_ = std::max(1, fields[1] / 8);
      return fields[1] == 0 || is_alignment(fields[1]);
    case 'p': {
      // p<space>:<size>:<alignment>[:<preferred alignment>[:<index size>]]
      if (fields.size() < 3 || fields[1] > Type::kMaxIntegerBits) return false;
      Pointer& pointer = listed_pointer(fields[0]);
      pointer.bits = fields[1];
      pointer.alignment = fields[2] / 8;
      pointer.index_bits = std::min<uint16_t>(fields[fields.size() > 4 ? 4 : 1], 64);
      return pointer.index_bits > 0 && pointer.index_bits <= pointer.bits &&
             is_alignment(fields[2]);
    }
    default: return false;
  }
}

DataLayout::Pointer& DataLayout::listed_pointer(unsigned space) {
  if (space >= pointers_.size()) pointers_.resize(space + 1);
  return pointers_[space];
}

uint64_t DataLayout::bits(Type type) const {
  return uint64_t{type.lanes()} *
         (type.is_pointer() ? pointer(type.address_space()).bits : type.width());
}

uint64_t DataLayout::alignment(Type type) const {
  if (type.is_pointer() && !type.is_vector()) return pointer(type.address_space()).alignment;
  const uint64_t size = bits(type);
  if (type.is_integer() && !type.is_vector()) {
    // The next larger listed integer decides, or else the largest.
    const auto rule = std::ranges::lower_bound(integers_, size, {}, &Rule::bits);
    return (rule == integers_.end() ? integers_.back() : *rule).alignment;
  }
  const std::vector<Rule>& rules = type.is_vector() ? vectors_ : floats_;
  const auto rule = std::ranges::lower_bound(rules, size, {}, &Rule::bits);
  const bool is_listed = rule != rules.end() && rule->bits == size;
  return is_listed ? rule->alignment : std::bit_ceil(divide_up(size, 8));
}

}  // namespace wk::ir
