#include "support/arena.h"

#include <algorithm>
#include <new>

namespace wk {

Arena::~Arena() {
  reset();
  ::operator delete(last_);
}

void Arena::reset() {
  if (last_ == nullptr) return;
  for (Chunk* chunk = std::exchange(last_->previous, nullptr); chunk != nullptr;) {
    ::operator delete(std::exchange(chunk, chunk->previous));
  }
  next_ = reinterpret_cast<std::byte*>(last_ + 1);
  free_bytes_ = last_->capacity;
}

void Arena::grow(size_t bytes) {
  constexpr size_t kFirstCapacity = 4000;
  const size_t capacity = std::max(bytes, last_ != nullptr ? 2 * last_->capacity : kFirstCapacity);
  last_ = new (::operator new(sizeof(Chunk) + capacity)) Chunk{last_, capacity};
  next_ = reinterpret_cast<std::byte*>(last_ + 1);
  free_bytes_ = capacity;
}

}  // namespace wk
