// Text that is appended to in place, with no call or allocation for each piece.
#pragma once

#include <algorithm>
#include <charconv>
#include <concepts>
#include <string>
#include <string_view>
#include <utility>

namespace wk::llvm {

class Text {
 public:
  void reserve(size_t size) { bytes_.reserve(size); }
  std::string_view view() const { return {bytes_.data(), size_}; }
  std::string take() {
    bytes_.resize(std::exchange(size_, 0));
    return std::exchange(bytes_, {});
  }
  void clear() { size_ = 0; }

  [[gnu::always_inline]] Text& operator<<(std::string_view piece) {
    std::char_traits<char>::copy(room(piece.size()), piece.data(), piece.size());
    size_ += piece.size();
    return *this;
  }
  Text& operator<<(char c) {
    *room(1) = c;
    ++size_;
    return *this;
  }
  template <std::integral Number>
  Text& operator<<(Number number) {
    constexpr size_t kMaxDigits = 20;
    char* const start = room(kMaxDigits);
    size_ += std::to_chars(start, start + kMaxDigits, number).ptr - start;
    return *this;
  }
  // Before each item of a list but the first.
  Text& comma(size_t index) { return index == 0 ? *this : *this << ", "; }

 private:
  [[gnu::always_inline]] char* room(size_t size) {
    if (bytes_.size() - size_ < size) grow(size);
    return bytes_.data() + size_;
  }
  [[gnu::noinline]] void grow(size_t size) {
    constexpr size_t kMaxStep = 1 << 14;  // What resize() zeroes is then still in the cache.
    bytes_.resize(size_ + size + std::min(size_, kMaxStep));
  }

  std::string bytes_;
  size_t size_ = 0;
};

}  // namespace wk::llvm
