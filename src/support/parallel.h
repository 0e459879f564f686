// Shares independent pieces of work among threads.
#pragma once

#include <cstddef>
#include <functional>

namespace wk {

// The failure that comes out is that of the lowest index, however the threads run.
void for_each_index(size_t count, unsigned threads, const std::function<void(size_t)>& work);

template <class Items, class Work>
void in_parallel(const Items& items, unsigned threads, const Work& work) {
  for_each_index(items.size(), threads, [&](size_t i) { work(items[i]); });
}

}  // namespace wk
