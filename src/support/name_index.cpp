#include "support/name_index.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace wk {
namespace {

constexpr size_t kLeastSlots = 64;
// Longer than a run of ten digits, so that runs which collide move apart together.
constexpr uint32_t kStep = 11;

}  // namespace

template <class IsMatch>
NameIndex::Slot& NameIndex::probe(uint32_t hash, const IsMatch& is_match) {
  for (uint32_t i = hash;; i += kStep) {
    Slot& slot = slots_[i & (slots_.size() - 1)];
    if (slot.number == 0 || is_match(slot)) return slot;
  }
}

uint32_t NameIndex::index_of(std::string_view name) {
  if (2 * names_.size() >= slots_.size()) grow();
  const uint32_t hash = std::hash<std::string_view>()(name.substr(0, name.size() - 1)) +
                        static_cast<uint8_t>(name.back());
  Slot& slot = probe(hash, [&](const Slot& other) {
    return other.hash == hash && names_[other.number - 1] == name;
  });
  if (slot.number == 0) {
    names_.push_back(name);
    slot = {hash, static_cast<uint32_t>(names_.size())};
  }
  return slot.number - 1;
}

void NameIndex::grow() {
  const size_t size = std::max(kLeastSlots, 4 * slots_.size());
  for (const Slot& old : std::exchange(slots_, std::vector<Slot>(size))) {
    if (old.number != 0) probe(old.hash, [](const Slot&) { return false; }) = old;
  }
}

// The next set of names is likely to be as large.
void NameIndex::clear() {
  if (names_.empty()) return;
  slots_.assign(std::max(kLeastSlots, std::bit_ceil(2 * names_.size())), {});
  names_.clear();
}

}  // namespace wk
