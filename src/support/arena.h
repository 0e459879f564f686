// A bump allocator for plain records. Addresses stay valid until reset().
#pragma once

#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>

namespace wk {

class Arena {
 public:
  Arena() = default;
  Arena(Arena&& other) noexcept { swap(other); }
  Arena& operator=(Arena&& other) noexcept {
    swap(other);
    return *this;
  }
  ~Arena();

  // The elements are not initialized.
  template <class T>
  std::span<T> allocate(size_t count) {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= kAlignment);
    const size_t bytes = (count * sizeof(T) + kAlignment - 1) & ~(kAlignment - 1);
    if (bytes > free_bytes_) grow(bytes);
    T* start = reinterpret_cast<T*>(next_);
    next_ += bytes;
    free_bytes_ -= bytes;
    return {start, count};
  }

  template <class T>
  std::span<T> copy(std::span<const T> items) {
    const std::span<T> result = allocate<T>(items.size());
    for (size_t i = 0; i < items.size(); ++i) result[i] = items[i];
    return result;
  }

  // Frees everything but the largest chunk, which is used again.
  void reset();

 private:
  static constexpr size_t kAlignment = 8;

  struct Chunk {
    Chunk* previous;
    size_t capacity;
  };

  void grow(size_t bytes);
  void swap(Arena& other) noexcept {
    std::swap(last_, other.last_);
    std::swap(next_, other.next_);
    std::swap(free_bytes_, other.free_bytes_);
  }

  Chunk* last_ = nullptr;
  std::byte* next_ = nullptr;
  size_t free_bytes_ = 0;
};

}  // namespace wk
