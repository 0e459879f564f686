// Numbers names in the order in which they first come.
//
// Compilers make names by counting, and use each soon after they make it. So names that differ
// only in their last character share a part of the table, and a long input keeps to the cache.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace wk {

class NameIndex {
 public:
  // A new name gets the next number. It is not copied.
  uint32_t index_of(std::string_view name);
  void clear();

 private:
  struct Slot {
    uint32_t hash = 0;
    uint32_t number = 0;  // The index plus one.
  };

  template <class IsMatch>
  Slot& probe(uint32_t hash, const IsMatch& is_match);
  void grow();

  std::vector<Slot> slots_;
  std::vector<std::string_view> names_;
};

}  // namespace wk
