#include "interp/memory.h"

#include <algorithm>

#include "support/bits.h"
#include "support/error.h"

namespace wk::interp {
namespace {

constexpr uint8_t kJunk = 0xcb;
constexpr uint64_t kGap = 256;
constexpr uint64_t kReadGranule = 16;
constexpr uint64_t kBufferAlignment = 4096;
constexpr uint64_t kSegmentNull = 0xffffffff;  // What a null flat pointer becomes.

uint64_t aperture_of(AddressSpace space) {
  return space == AddressSpace::local     ? kSharedAperture
         : space == AddressSpace::scratch ? kPrivateAperture
                                          : 0;
}

}  // namespace

uint64_t cast_address(uint64_t address, AddressSpace from, AddressSpace to) {
  if (aperture_of(from) != 0)
    address = address == kSegmentNull ? 0 : aperture_of(from) << 32 | address;
  if (aperture_of(to) != 0 && address == 0) return kSegmentNull;
  return aperture_of(to) != 0 || to == AddressSpace::constant_32bit ? address & low_bits(32)
                                                                    : address;
}

uint64_t Segment::end() const {
  return objects_.empty() ? start_ : objects_.back().address + objects_.back().bytes.size();
}

// Real programs count on an array being more aligned than its elements.
uint64_t Segment::next_address(uint64_t alignment) const {
  return align_up(end() + kGap, std::max(alignment, kGap));
}

uint64_t Segment::map(std::span<uint8_t> bytes, std::string name, Permission permission) {
  objects_.push_back({next_address(kBufferAlignment), bytes, {}, std::move(name), permission});
  return objects_.back().address;
}

uint64_t Segment::allocate(uint64_t size, uint64_t alignment, std::string name,
                           Permission permission) {
  const uint64_t address = next_address(alignment);
  const bool is_addressable = start_ != 0 || address < kSegmentNull - capacity_;
  if (size > capacity_ - allocated_ || !is_addressable) {
    fault("{} does not fit in the {} MiB of {} memory", name, capacity_ >> 20, name_);
  }
  allocated_ += size;
  Object& object = objects_.emplace_back(
      Object{address, {}, std::vector(size, kJunk), std::move(name), permission});
  object.bytes = object.storage;
  return address;
}

Segment::Object* Segment::preceding(uint64_t address) {
  const auto after = std::ranges::upper_bound(objects_, address, {}, &Object::address);
  return after == objects_.begin() ? nullptr : &after[-1];
}

uint8_t* Segment::access(uint64_t address, uint64_t size, Permission permission) {
  const char* verb = permission == Permission::read ? "read" : "write";
  Object* object = preceding(address);
  if (object == nullptr)
    fault("a {} of {} bytes at {} address {:#x} is in no object", verb, size, name_, address);
  const uint64_t offset = address - object->address;
  const uint64_t limit =
      align_up(object->bytes.size(), permission == Permission::read ? kReadGranule : 1);
  if (offset > limit || size > limit - offset) {
    fault("a {} of {} bytes at offset {} is outside {}, which has {} bytes", verb, size, offset,
          object->name, object->bytes.size());
  }
  if (permission > object->permission)
    fault("{} is constant, so it cannot be written", object->name);
  if (offset + size <= object->bytes.size()) return object->bytes.data() + offset;
  overrun_.assign(size, kJunk);
  std::ranges::copy(object->bytes.subspan(std::min(offset, object->bytes.size())),
                    overrun_.begin());
  return overrun_.data();
}

void Segment::release_from(uint64_t address) {
  for (; !objects_.empty() && objects_.back().address > address; objects_.pop_back()) {
    allocated_ -= objects_.back().storage.size();
  }
}

void Segment::fill_with_junk() {
  for (Object& object : objects_) std::ranges::fill(object.storage, kJunk);
}

}  // namespace wk::interp
