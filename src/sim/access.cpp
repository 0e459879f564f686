#include "sim/access.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "sim/bit_math.h"
#include "sim/fault.h"

namespace wk::sim {
namespace {

using Kind = MemoryOperation::Kind;

constexpr size_t kRecentAccesses = 16;

struct Request {
  std::optional<unsigned> lane;
  Kind kind;
  uint64_t address;
  unsigned bytes;

  [[noreturn]] void refuse(std::string_view reason) const {
    constexpr std::array kVerbs{"", "a read", "a write", "an atomic update"};
    throw Fault(fmt::format("{} of {} bytes at {:#x} {}", kVerbs[static_cast<size_t>(kind)], bytes,
                            address, reason),
                lane);
  }
};

const Region& find_region(const GlobalMemory& memory, const Request& request) {
  const Region* region = memory.region_near(request.address);
  if (region == nullptr) request.refuse("is outside every buffer");
  return *region;
}

// Returns how many of the bytes exist. A read may run on past the end as far as its own alignment
// proves that the page is there.
unsigned check_bounds(const Request& request, const Region& region, unsigned alignment) {
  if (request.address % alignment != 0)
    request.refuse(fmt::format("is not aligned to {} bytes", alignment));
  const uint64_t offset = request.address - region.address;
  const uint64_t size = region.bytes.size();
  const uint64_t block = uint64_t{1}
                         << std::countr_zero(request.address | std::bit_ceil(request.bytes));
  const uint64_t end = request.kind == Kind::load ? align_up(size, block) : size;
  if (offset >= size || offset + request.bytes > end) {
    request.refuse(fmt::format("is outside {}, at offset {} of its {} bytes", region.name,
                               static_cast<int64_t>(offset), size));
  }
  if (request.kind != Kind::load && offset < region.writable_from) {
    request.refuse(fmt::format("is to read-only memory in {}", region.name));
  }
  return std::min<uint64_t>(request.bytes, size - offset);
}

void copy_with_junk(std::span<const uint8_t> source, std::span<uint8_t> target) {
  std::fill(std::ranges::copy(source, target.begin()).out, target.end(), kJunkByte);
}

template <class T>
T read_as(const uint8_t* place) {
  T value;
  std::memcpy(&value, place, sizeof(T));
  return value;
}

template <size_t kDwords>
void gather(const Footprint& access, Row* result) {
  using Quad = uint32_t __attribute__((vector_size(16)));
  uint64_t rest = access.lanes;
  // Four lanes of four dwords are turned around in registers.
  for (size_t lane = 0; kDwords == 4 && lane < kMaxLanes && (rest >> lane & 15) == 15; lane += 4) {
    const auto of = [&](size_t i) { return read_as<Quad>(access.places[lane + i]); };
    const std::array pairs{__builtin_shufflevector(of(0), of(1), 0, 4, 1, 5),
                           __builtin_shufflevector(of(2), of(3), 0, 4, 1, 5),
                           __builtin_shufflevector(of(0), of(1), 2, 6, 3, 7),
                           __builtin_shufflevector(of(2), of(3), 2, 6, 3, 7)};
    for (size_t dword = 0; dword < kDwords; dword += 2) {
      const Quad even = __builtin_shufflevector(pairs[dword], pairs[dword + 1], 0, 1, 4, 5);
      const Quad odd = __builtin_shufflevector(pairs[dword], pairs[dword + 1], 2, 3, 6, 7);
      std::memcpy(&result[dword][lane], &even, sizeof even);
      std::memcpy(&result[dword + 1][lane], &odd, sizeof odd);
    }
    rest ^= uint64_t{15} << lane;
  }
  for (const unsigned lane : LanesOf(rest)) {
    const auto words = read_as<std::array<uint32_t, kDwords>>(access.places[lane]);
    for (size_t dword = 0; dword < kDwords; ++dword) result[dword][lane] = words[dword];
  }
}

template <size_t kDwords>
void load_dense(const Footprint& access, Row* result) {
  vectorized([&] {
    const uint8_t* start = access.places[0];
    Batches(access.lanes).each_lane([&](size_t lane) {
      for (size_t dword = 0; dword < kDwords; ++dword)
        result[dword][lane] = read_as<uint32_t>(start + 4 * (kDwords * lane + dword));
    });
  });
}

// Returns the bits that changed.
template <class T>
uint32_t replace(uint8_t* place, T value) {
  const T old = read_as<T>(place);
  std::memcpy(place, &value, sizeof(T));
  return old ^ value;
}

// Gives the lanes that changed memory.
template <size_t kDwords>
uint64_t store_dense(const Footprint& access, const Row* data) {
  uint64_t changes = 0;
  vectorized([&] {
    uint8_t* start = access.places[0];
    const Batches batches(access.lanes);
    Row changed;
    batches.each_lane([&](size_t lane) {
      uint32_t bits = 0;
      for (size_t dword = 0; dword < kDwords; ++dword)
        bits |= replace(start + 4 * (kDwords * lane + dword), data[dword][lane]);
      changed[lane] = bits != 0 ? 1 : 0;
    });
    changes = batches.mask_of(changed);
  });
  return changes;
}

}  // namespace

// NOLINTNEXTLINE(*-member-init): the arrays are large, and written before they are read.
Access::Access(Wave& wave, const Step& step, uint64_t lanes, unsigned bytes)
    : wave_(wave), operation_(step.memory) {
  footprint_.step = &step;
  footprint_.lanes = lanes;
  footprint_.bytes = bytes;
}

unsigned Access::alignment(Feature unaligned_access) const {
  if (operation_.kind == Kind::atomic) return footprint_.bytes;
  return wave_.target.has(unaligned_access) ? 1 : std::min(footprint_.bytes, 4U);
}

Access::Window Access::enter(unsigned lane, uint64_t address, const Region& region,
                             unsigned alignment) {
  const unsigned bytes = footprint_.bytes;
  const unsigned present = check_bounds({lane, operation_.kind, address, bytes}, region, alignment);
  const std::span<uint8_t> source = region.bytes.subspan(address - region.address, present);
  if (present < bytes) {
    copy_with_junk(source, padded_[lane]);
    place(lane, padded_[lane].data());
    return {};
  }
  place(lane, source.data());
  const uint64_t first = operation_.kind == Kind::load ? 0 : region.writable_from;
  return {region.address + first, region.bytes.size() - first - bytes + 1, &region.bytes[first],
          alignment - 1};
}

void Access::enter_global(unsigned lane, uint64_t address) {
  footprint_.reach.memory = true;
  const Region& region =
      find_region(wave_.machine.memory, {lane, operation_.kind, address, footprint_.bytes});
  global_ = enter(lane, address, region, alignment(Feature::unaligned_global_access));
}

void Access::enter_lds(unsigned lane, uint32_t address) {
  footprint_.reach.lds = true;
  const Target& target = wave_.target;
  const bool needs_full_alignment =
      (target.has(Feature::misaligned_lds_bug) && wave_.machine.kernel.splits_groups &&
       footprint_.bytes > 4) ||
      (footprint_.step->unit == Unit::lds && !target.has(Feature::unaligned_local_access));
  lds_ = enter(lane, address, wave_.lds,
               needs_full_alignment ? std::bit_ceil(footprint_.bytes)
                                    : alignment(Feature::unaligned_local_access));
}

void Access::in_scratch(unsigned lane, uint32_t address) {
  footprint_.reach.memory = true;
  const uint32_t size = wave_.scratch.size();
  const uint64_t end = uint64_t{address} + footprint_.bytes;
  const unsigned needed = alignment(Feature::unaligned_scratch_access);
  if (operation_.kind == Kind::atomic && footprint_.bytes == 8)
    lane_fault(lane, "scratch has no 64-bit atomics");
  uint8_t* data = size == 0 ? nullptr : wave_.scratch.of_lane(lane, std::min<uint64_t>(end, size));
  if (end <= size && (address & (needed - 1)) == 0) {
    place(lane, data + address);
  } else {
    enter(lane, address, {.name = "the work-item's scratch", .bytes = {data, size}}, needed);
  }
}

void Access::read_zeros(uint64_t lanes) {
  footprint_.lanes |= lanes;
  for (const unsigned lane : LanesOf(lanes)) {
    padded_[lane].fill(0);
    place(lane, padded_[lane].data());
  }
}

void Access::perform(const Row* data, const Row* second, Row* result) {
  if (footprint_.lanes == 0) return;
  record();
  RaceCheck* races = wave_.machine.races;
  if (races != nullptr && operation_.kind == Kind::atomic && result != nullptr)
    races->forgive(wave_.index);
  if (!footprint_.reach.lds) races = nullptr;
  if (operation_.kind == Kind::load) {
    if (races != nullptr) races->read(wave_.index, wave_.phase, footprint_);
    return footprint_.bytes < 4 ? load_narrow(*result) : load(result);
  }
  const uint64_t changes =
      operation_.kind == Kind::store ? store(data) : update(data, second, result);
  wave_.machine.has_changed_memory |= changes != 0;
  if (races != nullptr) races->write(wave_.index, wave_.phase, footprint_, changes);
}

void Access::load(Row* result) const {
  constexpr std::array kScattered{gather<1>, gather<2>, gather<3>, gather<4>};
  constexpr std::array kDense{load_dense<1>, load_dense<2>, load_dense<3>, load_dense<4>};
  (is_dense_ ? kDense : kScattered)[footprint_.bytes / 4 - 1](footprint_, result);
}

void Access::load_narrow(Row& result) const {
  using Part = MemoryOperation::Part;
  const bool is_signed = operation_.element == MemoryOperation::Element::signed_integer;
  // With error correction, registers are written whole.
  const uint32_t kept = wave_.target.has(Feature::sramecc) ? 0 : UINT32_MAX;
  for (const unsigned lane : LanesOf(footprint_.lanes)) {
    const uint8_t* place = footprint_.places[lane];
    uint32_t value = footprint_.bytes == 1 ? *place : read_as<uint16_t>(place);
    if (is_signed) value = sign_extend(value, 8 * footprint_.bytes);
    if (operation_.part == Part::low_half) value = pack_halves(value, (result[lane] & kept) >> 16);
    if (operation_.part == Part::high_half) value = pack_halves(result[lane] & kept, value);
    result[lane] = value;
  }
}

uint64_t Access::store(const Row* data) {
  constexpr std::array kDense{store_dense<1>, store_dense<2>, store_dense<3>, store_dense<4>};
  const unsigned bytes = footprint_.bytes;
  if (is_dense_ && bytes >= 4) return kDense[bytes / 4 - 1](footprint_, data);
  const unsigned shift = operation_.part == MemoryOperation::Part::high_half ? 16 : 0;
  uint64_t changes = 0;
  for (const unsigned lane : LanesOf(footprint_.lanes)) {
    uint32_t changed = 0;
    uint8_t* place = footprint_.places[lane];
    if (bytes == 1) changed |= replace<uint8_t>(place, data[0][lane] >> shift);
    if (bytes == 2) changed |= replace<uint16_t>(place, data[0][lane] >> shift);
    for (size_t dword = 0; dword < bytes / 4; ++dword)
      changed |= replace(place + 4 * dword, data[dword][lane]);
    changes |= uint64_t{changed != 0} << lane;
  }
  return changes;
}

uint64_t Access::update(const Row* first, const Row* second, Row* result) {
  uint64_t changes = 0;
  const unsigned bytes = footprint_.bytes;
  for (const unsigned lane : LanesOf(footprint_.lanes)) {
    const auto value = [&](const Row* rows) -> uint64_t {
      return rows == nullptr ? 0 : join(rows[0][lane], bytes == 8 ? rows[1][lane] : 0);
    };
    uint64_t old = 0;
    std::memcpy(&old, footprint_.places[lane], bytes);
    const uint64_t updated =
        operation_.updated(old, value(first), value(second)) & low_bits(8 * bytes);
    std::memcpy(footprint_.places[lane], &updated, bytes);
    changes |= uint64_t{updated != old} << lane;
    for (size_t dword = 0; result != nullptr && dword < bytes / 4; ++dword) {
      result[dword][lane] = old >> 32 * dword;
    }
  }
  return changes;
}

void Access::record() {
  const Step& step = *footprint_.step;
  if (step.format == isa::Format::scratch) return;

  wave_.barrier.check(wave_.index, footprint_, wave_.counters);

  if (!footprint_.reach.lds && !footprint_.writes()) return;
  if (footprint_.reach.memory && !is_in_window_) footprint_.find_bounds();
  footprint_.ticket = wave_.counters.next_ticket();
  const size_t slot = wave_.accesses_recorded++ % kRecentAccesses;
  if (slot == wave_.recent_accesses.size()) {
    wave_.recent_accesses.push_back(footprint_);
  } else {
    vectorized([&] { wave_.recent_accesses[slot] = footprint_; });
  }
}

void read_scalar_memory(const Wave& wave, uint64_t address, std::span<uint8_t> result) {
  const Request request{std::nullopt, Kind::load, address, static_cast<unsigned>(result.size())};
  const Region& region = find_region(wave.machine.memory, request);
  const unsigned present = check_bounds(request, region, std::min(request.bytes, 4U));
  const std::span<const uint8_t> source = region.bytes.subspan(address - region.address, present);
  for (const Footprint& access : wave.recent_accesses) {
    if (access.reach.memory && access.writes() &&
        access.lane_within(source.data(), source.data() + present)) {
      conflict(*access.step,
               "a scalar load reads what a vector store wrote, which its cache does not see");
    }
  }
  copy_with_junk(source, result);
}

}  // namespace wk::sim
