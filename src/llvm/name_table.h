// A table from the names and numbers of one namespace to entries, which start out as T{}.
#pragma once

#include <tsl/robin_map.h>

#include <algorithm>
#include <map>
#include <vector>

#include "llvm/cursor.h"

namespace wk::llvm {

template <class T>
class NameTable {
 public:
  // Numbers may skip, so only those that a text of this size could count up to are kept densely.
  explicit NameTable(const Cursor& in) : dense_limit_(in.text_size() / 8) {}

  // The reference lasts until the next look-up.
  T& operator[](const Name& name) {
    return name.number < dense_.size() ? dense_[name.number] : find_or_add(name);
  }

 private:
  [[gnu::noinline]] T& find_or_add(const Name& name) {
    if (!name.is_numbered()) return named_[name.text];
    if (name.number >= dense_limit_) return sparse_[name.number];
    dense_.resize(std::min(dense_limit_, size_t{2} * name.number + 64));
    return dense_[name.number];
  }

  size_t dense_limit_;
  std::vector<T> dense_;
  std::map<uint32_t, T> sparse_;
  // With the hashes stored, growing reads no name again.
  tsl::robin_map<std::string_view, T, std::hash<std::string_view>, std::equal_to<>,
                 std::allocator<std::pair<std::string_view, T>>, true>
      named_;
};

}  // namespace wk::llvm
