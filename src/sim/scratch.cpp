#include "sim/scratch.h"

#include <algorithm>

#include "support/bits.h"

namespace wk::sim {

void Scratch::fill(uint64_t used) {
  constexpr uint64_t kStep = 1024;
  if (!bytes_)
    bytes_ = std::make_unique_for_overwrite<uint8_t[]>(size_t{size_} *
                                                       lanes_);  // NOLINT(*-avoid-c-arrays)
  const uint64_t end = std::min<uint64_t>(align_up(used, kStep), size_);
  for (size_t lane = 0; lane < lanes_; ++lane) {
    std::fill_n(&bytes_[lane * size_ + filled_], end - filled_, kJunkByte);
  }
  filled_ = end;
}

}  // namespace wk::sim
