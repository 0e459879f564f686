// A constant hash table from keywords to values, built at compile time.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

namespace wk::llvm {

template <class T>
struct Word {
  std::string_view spelling;
  T value;
};

template <class T, size_t MaxWords>
class WordMap {
 public:
  constexpr WordMap() = default;
  constexpr explicit WordMap(const Word<T> (&words)[MaxWords]) {
    for (const Word<T>& word : words) set(word.spelling, word.value);
  }

  constexpr void set(std::string_view spelling, T value) {
    uint16_t& slot = slots_[slot_for(spelling)];
    if (slot == 0) slot = ++count_;
    words_[slot - 1] = {spelling, value};
    second_letters_[spelling[0] % 32] |= spelling.size() > 1 ? 1U << spelling[1] % 32 : ~0U;
  }

  // Most words that are not in the map show it in their first two bytes.
  bool may_start_with(unsigned char first, unsigned char second) const {
    return (second_letters_[first % 32] >> second % 32 & 1) != 0;
  }

  constexpr const T* find(std::string_view spelling) const {
    const uint16_t slot = spelling.empty() ? 0 : slots_[slot_for(spelling)];
    return slot == 0 ? nullptr : &words_[slot - 1].value;
  }

  // The first word with this value.
  constexpr std::string_view spelling_of(T value) const {
    for (const Word<T>& word : words_) {
      if (word.value == value) return word.spelling;
    }
    return {};
  }

 private:
  static constexpr size_t kSlots = std::bit_ceil(4 * MaxWords);

  // Keywords are too short to repay a call of memcmp.
  static constexpr bool are_equal(std::string_view a, std::string_view b) {
    if (a.size() != b.size()) return false;
    for (size_t i = 0; i < a.size(); ++i) {
      if (a[i] != b[i]) return false;
    }
    return true;
  }

  // Three characters and the length tell nearly all keywords apart.
  constexpr size_t slot_for(std::string_view word) const {
    size_t i = word.size() * 67 + word.front() * 131 + word[word.size() / 2] * 29 + word.back() * 7;
    while (slots_[i % kSlots] != 0 && !are_equal(words_[slots_[i % kSlots] - 1].spelling, word))
      ++i;
    return i % kSlots;
  }

  std::array<Word<T>, MaxWords> words_{};
  std::array<uint16_t, kSlots> slots_{};  // A word's position plus one.
  std::array<uint32_t, 32> second_letters_{};
  uint16_t count_ = 0;
};

template <class T, size_t Count>
constexpr WordMap<T, Count> make_word_map(const Word<T> (&words)[Count]) {
  return WordMap<T, Count>(words);
}

}  // namespace wk::llvm
