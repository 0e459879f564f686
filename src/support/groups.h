// Lists of items, one for each small integer key, in a single array.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace wk {

template <class T>
class Groups {
 public:
  struct Entry {
    uint32_t key;
    T item;
  };

  Groups() = default;
  // A counting sort: each list keeps the order of `entries`.
  Groups(uint32_t key_count, std::span<const Entry> entries)
      : starts_(key_count + 2), items_(entries.size()) {
    for (const Entry& entry : entries) ++starts_[entry.key + 2];
    for (uint32_t key = 2; key < starts_.size(); ++key) starts_[key] += starts_[key - 1];
    for (const Entry& entry : entries) items_[starts_[entry.key + 1]++] = entry.item;
  }

  std::span<const T> operator[](uint32_t key) const {
    return {items_.data() + starts_[key], items_.data() + starts_[key + 1]};
  }

 private:
  std::vector<uint32_t> starts_;
  std::vector<T> items_;
};

}  // namespace wk
