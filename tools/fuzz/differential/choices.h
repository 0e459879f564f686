// Where a random program's choices come from.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>
#include <vector>

namespace wk::fuzz {

// A program is made of numbered parts. Leaving one out changes no other choice, so a failing
// program shrinks to one that is just as free of undefined behaviour.
class Choices {
 public:
  Choices(uint64_t seed, std::vector<bool> omitted) : bits_(seed), omitted_(std::move(omitted)) {}

  uint64_t bits() { return bits_(); }
  int below(size_t limit) { return static_cast<int>(bits() % limit); }
  int between(int least, int most) { return least + below(most - least + 1); }
  bool percent(int chance) { return below(100) < chance; }
  template <class T>
  T of(std::initializer_list<T> items) {
    return items.begin()[below(items.size())];
  }
  template <class T>
  T of(const std::vector<T>& items) {
    return items[below(items.size())];
  }

  bool keeps_next_part() { return ++parts_ > omitted_.size() || !omitted_[parts_ - 1]; }
  size_t parts() const { return parts_; }

 private:
  std::mt19937_64 bits_;
  std::vector<bool> omitted_;
  size_t parts_ = 0;
};

}  // namespace wk::fuzz
