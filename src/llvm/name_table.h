// A table from the names and numbers of one namespace to entries, which start out as T{}.
#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "llvm/cursor.h"
#include "support/name_index.h"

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
  void forget_spelled_names() {
    spellings_.clear();
    named_.clear();
  }

 private:
  [[gnu::noinline]] T& find_or_add(const Name& name) {
    if (!name.is_numbered()) {
      const uint32_t index = spellings_.index_of(name.text);
      return index < named_.size() ? named_[index] : named_.emplace_back();
    }
    if (name.number >= dense_limit_) return sparse_[name.number];
    dense_.resize(std::min(dense_limit_, size_t{2} * name.number + 64));
    return dense_[name.number];
  }

  size_t dense_limit_;
  std::vector<T> dense_;
  std::map<uint32_t, T> sparse_;
  NameIndex spellings_;
  std::vector<T> named_;
};

}  // namespace wk::llvm
