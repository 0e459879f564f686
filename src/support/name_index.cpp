#include "support/name_index.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace wk {
namespace {

constexpr size_t kLeastSlots = 64;
// Longer than a run of ten digits, so that runs which collide move apart together.
constexpr uint32_t kStep = 11;

// Names are too short to repay a call of the library's hash.
uint32_t hash_of(std::string_view name) {
  constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  if (name.empty()) return 0;
  uint64_t hash = name.size();
  std::string_view stem = name.substr(0, name.size() - 1);
  for (uint64_t word = 0; stem.size() >= sizeof word; stem.remove_prefix(sizeof word)) {
    std::memcpy(&word, stem.data(), sizeof word);
    hash = std::rotl((hash ^ word) * kGoldenRatio, 32);
  }
  for (const char c : stem) hash = std::rotl(hash, 8) ^ static_cast<uint8_t>(c);
  hash *= kGoldenRatio;
  return ((hash ^ hash >> 32) * kGoldenRatio >> 32) + static_cast<uint8_t>(name.back());
}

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
  const uint32_t hash = hash_of(name);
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
