#include "runtime/memory.h"

#include <algorithm>

#include "support/error.h"

namespace wk::runtime {
namespace {

using device::Accelerator;
using launch::Use;

constexpr uint8_t kPoison = 0xff;  // Any real is then a NaN.
constexpr uint64_t kLargestScalar = 16;
// Host code that goes on asking for small parts of an array is given all of it.
constexpr unsigned kMaxMisses = 16;
constexpr Range kEverything{0, UINTPTR_MAX};

}  // namespace

void Memory::add(Ranges& ranges, Range range) {
  if (!range.empty()) ranges += Interval(range.start, range.end);
}

void Memory::remove(Ranges& ranges, Range range) {
  if (!range.empty() && !ranges.empty()) ranges -= Interval(range.start, range.end);
}

std::vector<Range> Memory::parts_in(const Ranges& ranges, Range range) {
  std::vector<Range> parts;
  if (range.empty()) return parts;
  for (auto [part, last] = ranges.equal_range(Interval(range.start, range.end)); part != last;
       ++part)
    parts.push_back({std::max(part->lower(), range.start), std::min(part->upper(), range.end)});
  return parts;
}

std::vector<Range> Memory::parts_outside(const Ranges& ranges, Range range) {
  std::vector<Range> parts;
  for (const Range inside : parts_in(ranges, range)) {
    if (range.start < inside.start) parts.push_back({range.start, inside.start});
    range.start = inside.end;
  }
  if (!range.empty()) parts.push_back(range);
  return parts;
}

Memory::Mirrors::iterator Memory::first_mirror(Range range) {
  auto mirror = mirrors_.upper_bound(range.start);
  return mirror != mirrors_.begin() && std::prev(mirror)->second.end > range.start ? --mirror
                                                                                   : mirror;
}

template <class Visit>
void Memory::for_each_mirror(Range range, Visit visit) {
  if (range.empty()) return;
  for (auto mirror = first_mirror(range); mirror != mirrors_.end() && mirror->first < range.end;
       ++mirror) {
    visit(*mirror,
          Range{std::max(mirror->first, range.start), std::min(mirror->second.end, range.end)});
  }
}

bool Memory::is_on_device(Range range) const {
  return !range.empty() && intersects(current_, Interval(range.start, range.end));
}

bool Memory::is_newer_on_device(Range range) const {
  return !range.empty() && intersects(newer_, Interval(range.start, range.end));
}

device::Address Memory::address_of(uintptr_t address) const {
  const auto& [start, mirror] = *std::prev(mirrors_.upper_bound(address));
  return mirror.start + (address - start);
}

void Memory::count(uint64_t& total, uint64_t bytes) {
  (counts_scalars_ || bytes <= kLargestScalar ? traffic_.scalars : total) += bytes;
}

// A nonblocking receive may have filled part of an escaped range since it went to the device.
void Memory::download(Mirrors::value_type& mirror, Range range) {
  count(traffic_.to_host, range.size());
  for (const Range part : parts_outside(escaped_, range))
    device_->download(part.bytes(), address_of(part.start));
  for (const Range part : parts_in(escaped_, range)) {
    std::vector<uint8_t> now(part.size());
    device_->download(now, address_of(part.start));
    uint8_t* const before = &mirror.second.twin[part.start - mirror.first];
    for (size_t i = 0; i < now.size(); ++i) {
      if (now[i] != before[i]) part.bytes()[i] = before[i] = now[i];
    }
  }
}

void Memory::bring_back(Range range, Use use) {
  for (const Range part : parts_in(newer_, range))
    for_each_mirror(part, [&](auto& mirror, Range piece) { download(mirror, piece); });
  remove(newer_, range);
  if (use == Use::read) return;
  for (const Range part : poisons_ ? parts_in(current_, range) : std::vector<Range>()) {
    for_each_mirror(part, [&](auto&, Range piece) {
      device_->upload(address_of(piece.start), std::vector(piece.size(), kPoison));
    });
  }
  remove(current_, range);
}

void Memory::acquire(Range range, Use use) {
  if (use != Use::read) remove(fresh_, range);
  if (use == Use::read ? is_newer_on_device(range) : is_on_device(range)) {
    Range wider = range;
    for_each_mirror(range, [&](auto& mirror, Range) {
      if (counts_scalars_ || ++mirror.second.misses <= kMaxMisses) return;
      wider = {std::min(wider.start, mirror.first), std::max(wider.end, mirror.second.end)};
    });
    bring_back(wider, use);
  }

  if (use == Use::escape) add(escaped_, range);
}

const Descriptor& Memory::acquire_descriptor(uintptr_t address, Use use) {
  const Range header{address, address + Descriptor::kHeaderBytes};
  const auto& descriptor = *reinterpret_cast<const Descriptor*>(header.bytes().data());
  const bool counted_scalars = std::exchange(counts_scalars_, true);
  acquire(header, use);
  acquire({header.end, header.end + descriptor.dimensions().size_bytes()}, use);
  counts_scalars_ = counted_scalars;
  return descriptor;
}

void Memory::acquire_all() {
  fresh_.clear();
  bring_back(kEverything, Use::write);
}

void Memory::acquire_exposed() {
  if (current_.empty() && fresh_.empty()) return;
  Ranges hidden;
  for (const auto& [address, bytes] : owned_) {
    add(hidden, bytes == launch::kDescribed ? acquire_descriptor(address, Use::read).data()
                                            : Range{address, address + bytes});
  }
  hidden -= escaped_;
  for (const Range part : parts_outside(hidden, kEverything)) {
    remove(fresh_, part);
    bring_back(part, Use::write);
  }
}

void Memory::mark_fresh(Range range) {
  for (Ranges* ranges : {&current_, &newer_, &escaped_}) remove(*ranges, range);
  add(fresh_, range);
}

void Memory::end(Range range) {
  for (Ranges* ranges : {&current_, &newer_, &fresh_, &escaped_}) remove(*ranges, range);
  owned_.erase(owned_.lower_bound(range.start), owned_.lower_bound(range.end));
  release_idle_mirrors(range);
}

void Memory::release_idle_mirrors(Range range) {
  for (auto mirror = first_mirror(range); mirror != mirrors_.end() && mirror->first < range.end;) {
    if (is_on_device({mirror->first, mirror->second.end})) {
      ++mirror;
      continue;
    }
    device_->release(mirror->second.allocation);
    mirror = mirrors_.erase(mirror);
  }
}

// Mirrors that the range overlaps become one. If one of them is only extended, it is given as much
// room again, so that a window that slides along an array copies it a few times and not at each
// step.
void Memory::reserve(Range range) {
  const auto first = first_mirror(range);
  if (first != mirrors_.end() && first->first <= range.start && first->second.end >= range.end) {
    first->second.misses = 0;
    return;
  }
  const auto last = mirrors_.lower_bound(range.end);
  Range whole = range;
  if (first != last) {
    whole = {std::min(range.start, first->first), std::max(range.end, std::prev(last)->second.end)};
    const uint64_t room = whole.size() >= 2 * range.size() ? whole.size() : 0;
    if (whole.end == range.end)
      whole.end = std::min(whole.end + room, last != mirrors_.end() ? last->first : UINTPTR_MAX);
    if (whole.start == range.start) {
      whole.start = std::max(whole.start - std::min(room, whole.start),
                             first != mirrors_.begin() ? std::prev(first)->second.end : 0);
    }
  }
  // The same alignment as on the host serves any type.
  const uint64_t skew = whole.start % Accelerator::kAlignment;
  Mirror merged{whole.end, device_->allocate(skew + whole.size())};
  merged.start = merged.allocation + skew;
  for (auto old = first; old != last; ++old) {
    const Range extent{old->first, old->second.end};
    for (const Range part : parts_in(escaped_, extent)) bring_back(part, Use::write);
    for (const Range part : parts_in(current_, extent))
      device_->copy(merged.start + (part.start - whole.start), address_of(part.start), part.size());
    device_->release(old->second.allocation);
  }
  mirrors_.erase(first, last);
  mirrors_.emplace(whole.start, std::move(merged));
}

// When the device is full, all that it holds goes back to the host.
void Memory::reserve_all(std::span<const Range> ranges) {
  try {
    for (const Range range : ranges) reserve(range);
  } catch (const Error& error) {
    if (error.kind != Error::Kind::input) throw;
    bring_back(kEverything, Use::write);
    for (const auto& [start, mirror] : std::exchange(mirrors_, {}))
      device_->release(mirror.allocation);
    for (const Range range : ranges) reserve(range);
  }
}

void Memory::upload(Range range) {
  auto& [start, mirror] = *first_mirror(range);
  for (const Range missing : parts_outside(current_, range)) {
    for (const Range part : parts_outside(fresh_, missing)) {
      count(traffic_.to_device, part.size());
      for (const Range plain : parts_outside(escaped_, part))
        device_->upload(address_of(plain.start), plain.bytes());
      for (const Range escaped : parts_in(escaped_, part)) {
        mirror.twin.resize(mirror.end - start);
        const auto twin = std::span(mirror.twin).subspan(escaped.start - start, escaped.size());
        std::ranges::copy(escaped.bytes(), twin.begin());
        device_->upload(address_of(escaped.start), twin);
      }
    }
  }
  remove(fresh_, range);
  add(current_, range);
}

void Memory::provide(std::span<const Range> ranges, std::span<const Range> transient) {
  std::vector<Range> all(ranges.begin(), ranges.end());
  all.insert(all.end(), transient.begin(), transient.end());
  reserve_all(all);
  for (const Range range : ranges) upload(range);
  counts_scalars_ = true;
  for (const Range range : transient) upload(range);
  counts_scalars_ = false;
}

void Memory::withdraw(Range transient) {
  counts_scalars_ = true;
  bring_back(transient, Use::write);
  counts_scalars_ = false;
  release_idle_mirrors(transient);
}

void Memory::provide_for_copy(Range source, Range target, bool fills_target) {
  if (fills_target && !source.overlaps(target)) {
    for (const Range part : parts_outside(escaped_, target)) add(fresh_, part);
  }
  provide(std::array{source, target});
}

void Memory::mark_written(Range range) {
  for (const Range part : poisons_ ? parts_outside(newer_, range) : std::vector<Range>()) {
    for (const Range plain : parts_outside(escaped_, part))
      std::ranges::fill(plain.bytes(), kPoison);
  }
  add(newer_, range);
}

}  // namespace wk::runtime
