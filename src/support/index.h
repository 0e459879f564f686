// Typed 32-bit indices, and dense tables keyed by them.
#pragma once

#include <cstdint>
#include <vector>

namespace wk {

// A default-constructed index names nothing and tests false.
template <class Tag>
struct Index {
  static constexpr uint32_t kNone = ~uint32_t{0};
  uint32_t id = kNone;

  constexpr explicit operator bool() const { return id != kNone; }
  constexpr bool operator==(const Index&) const = default;
};

template <class Key, class T>
class Table {
 public:
  Table() = default;
  explicit Table(size_t size, const T& fill = {}) : items_(size, fill) {}

  // Keeps the storage, so a table that outlives a function allocates only when it grows.
  void assign(size_t size, const T& fill = {}) { items_.assign(size, fill); }
  void resize(size_t size, const T& fill = {}) { items_.resize(size, fill); }
  void reserve(size_t size) { items_.reserve(size); }
  void clear() { items_.clear(); }
  Key add(T item) {
    items_.push_back(std::move(item));
    return Key{size() - 1};
  }

  uint32_t size() const { return static_cast<uint32_t>(items_.size()); }
  T& operator[](Key key) { return items_[key.id]; }
  const T& operator[](Key key) const { return items_[key.id]; }
  auto begin() { return items_.begin(); }
  auto end() { return items_.end(); }
  auto begin() const { return items_.begin(); }
  auto end() const { return items_.end(); }

 private:
  std::vector<T> items_;
};

}  // namespace wk
