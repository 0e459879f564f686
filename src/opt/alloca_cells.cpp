#include "opt/alloca_cells.h"

#include <algorithm>
#include <numeric>

#include "legalize/edges.h"

namespace wk::opt {
namespace {

using ir::Op;
using ir::Type;
using ir::Value;

constexpr uint64_t kLargestAlloca = 4096;
constexpr uint64_t kLargestAccess = 1024;
constexpr uint64_t kLargestUntypedCell = 8;
// An indexed access costs a select for each dword that it may touch.
constexpr uint64_t kLargestIndexedChoice = 64;
constexpr uint32_t kMaxIndexedSteps = 16;
constexpr int kCopyRounds = 2;
constexpr size_t kUsualAllocas = 32;

}  // namespace

AllocaCells::AllocaCells(const ir::Module& module, const ir::Body& body, const ir::Cfg& cfg,
                         bool takes_indexed)
    : layout_(module.layout),
      body_(body),
      takes_indexed_(takes_indexed),
      places_(body.value_count()) {
  allocas_.reserve(kUsualAllocas);
  cuts_.reserve(4 * kUsualAllocas);
  for (const ir::BlockId block : cfg.order()) {
    for (const Value v : body.instructions(block)) visit(v);
  }
  // A phi may name a pointer that comes later.
  for (const ir::BlockId block : cfg.order())
    legalize::for_each_phi(body, block, [&](Value phi) { visit(phi); });
  make_cells();
  for (int round = 0; round < kCopyRounds && !copies_.empty(); ++round) {
    carry_cuts_across_copies();
    make_cells();
  }
}

void AllocaCells::visit(Value v) {
  const Op op = body_.op(v);
  if (op == Op::alloca && body_.block_of(v) == ir::Body::kEntry &&
      body_.op(body_.operand(v, 0)) == Op::constant) {
    const uint64_t count = std::min(body_.imm(body_.operand(v, 0)), kLargestAlloca + 1);
    const uint64_t size =
        count * std::min<uint64_t>(body_.allocation(v).element_bytes, kLargestAlloca + 1);
    places_[v].alloca = allocas_.size();
    allocas_.push_back({static_cast<uint32_t>(size), size > kLargestAlloca});
    return;
  }
  for (size_t i = 0; i < body_.operands(v).size(); ++i) {
    const Place place = places_[body_.operand(v, i)];
    if (place.alloca == kNone || allocas_[place.alloca].escapes) continue;
    bool is_known = false;
    if (op == Op::ptr_add || op == Op::addrspacecast) {
      is_known = derive(v, place);
    } else if (op == Op::load || (op == Op::store && i == 0)) {
      is_known = body_.access(v).is_simple() &&
                 add_access(place, body_.type(op == Op::load ? v : body_.operand(v, 1)));
    } else if (op == Op::memcpy || op == Op::memmove || op == Op::memset) {
      is_known = body_.access(v).is_simple() && add_range(place, v);
    }
    allocas_[place.alloca].escapes = !is_known;
  }
}

bool AllocaCells::derive(Value v, Place place) {
  if (body_.op(v) == Op::ptr_add) {
    const Value index = body_.operand(v, 1);
    if (body_.op(index) == Op::constant) {
      place.offset = static_cast<int32_t>(
          place.offset + sign_extend(body_.imm(index), body_.type(index).width()) * body_.imm(v));
    } else if (takes_indexed_ && body_.imm(v) - 1 < kLargestAlloca) {
      place.stride = std::gcd(place.stride, body_.imm(v));
    } else {
      return false;
    }
  }
  if (place.stride != 0 && ++place.indexed_steps > kMaxIndexedSteps) return false;
  places_[v] = place;
  return true;
}

bool AllocaCells::add_access(const Place& place, Type type) {
  Alloca& alloca = allocas_[place.alloca];
  if (place.stride == 0) {
    if (place.offset == alloca.last_offset && type == alloca.last_type) return true;
    alloca.last_offset = place.offset;
    alloca.last_type = type;
  }
  const uint64_t size = layout_.store_size(type);
  const uint64_t room = alloca.size;
  if (size == 0 || size > std::min(room, kLargestAccess)) return false;
  if (place.stride == 0 ? static_cast<uint64_t>(place.offset) > room - size
                        : type.is_aggregate() || room / place.stride * align_up<uint64_t>(size, 4) >
                                                     kLargestIndexedChoice) {
    return false;
  }
  bool is_plain = true;
  for_each_offset(place, size, [&](uint64_t start) {
    layout_.for_each_leaf(type, start, [&](Type leaf, uint64_t offset) {
      const auto bytes = static_cast<uint32_t>(layout_.store_size(leaf));
      is_plain &=
          !leaf.is_pointer() || (!leaf.is_vector() && layout_.is_integral(leaf.address_space()));
      cuts_.push_back({place.alloca, static_cast<uint32_t>(offset), bytes, leaf});
      cuts_.push_back({place.alloca, static_cast<uint32_t>(offset + bytes)});
    });
  });
  return is_plain;
}

bool AllocaCells::add_range(const Place& place, Value transfer) {
  const Value length = body_.operand(transfer, 2);
  const uint64_t room = allocas_[place.alloca].size;
  if (place.stride != 0 || body_.op(length) != Op::constant ||
      body_.imm(length) > std::min(room, kLargestAccess) ||
      static_cast<uint64_t>(place.offset) > room - body_.imm(length)) {
    return false;
  }
  cuts_.push_back({place.alloca, static_cast<uint32_t>(place.offset)});
  cuts_.push_back({place.alloca, static_cast<uint32_t>(place.offset + body_.imm(length))});
  if (body_.op(transfer) != Op::memset) copies_.push_back(transfer);
  return true;
}

// A number that is also copied byte by byte should not travel through phis as bytes.
void AllocaCells::keep_dwords_whole() {
  Cut wide{kNone, 0};
  std::erase_if(cuts_, [&](const Cut& cut) {
    if (cut.offset % 4 != 0)
      return cut.alloca == wide.alloca && cut.offset < wide.offset + wide.size;
    const bool reaches_further =
        cut.alloca != wide.alloca || cut.offset + cut.size > wide.offset + wide.size;
    if (cut.size != 0 && reaches_further && layout_.scalar_bits(cut.type) % 32 == 0) wide = cut;
    return false;
  });
}

// A cell has the type of an access that covers just it, if there is one.
void AllocaCells::make_cells() {
  std::erase_if(cuts_, [&](const Cut& cut) { return allocas_[cut.alloca].escapes; });
  std::ranges::stable_sort(cuts_, {},
                           [](const Cut& cut) { return uint64_t{cut.alloca} << 32 | cut.offset; });
  keep_dwords_whole();
  cells_.clear();
  cells_.reserve(cuts_.size() / 2);
  for (size_t first = 0, next = 0; first < cuts_.size(); first = next) {
    const Cut& cut = cuts_[first];
    Alloca& alloca = allocas_[cut.alloca];
    if (first == 0 || cuts_[first - 1].alloca != cut.alloca) alloca.first_cell = cells_.size();
    while (next < cuts_.size() && cuts_[next].alloca == cut.alloca &&
           cuts_[next].offset == cut.offset)
      ++next;
    if (next < cuts_.size() && cuts_[next].alloca == cut.alloca) {
      const uint32_t end = cuts_[next].offset;
      const auto here = std::span(cuts_).subspan(first, next - first);
      const auto exact = std::ranges::find_if(here, [&](const Cut& other) {
        return other.size == end - cut.offset &&
               layout_.scalar_bits(other.type) * other.type.lanes() == 8 * other.size;
      });
      for (uint32_t start = cut.offset; start < end; start = cells_.back().end) {
        const uint32_t size = std::min<uint32_t>(end - start, kLargestUntypedCell);
        cells_.push_back(exact != here.end() ? Cell{start, end, exact->type}
                                             : Cell{start, start + size, Type::integer(8 * size)});
      }
    }
    alloca.cell_count = cells_.size() - alloca.first_cell;
  }
}

// Both sides of a copy get the same cells, so that a pointer stays a pointer on its way.
void AllocaCells::carry_cuts_across_copies() {
  for (const Value copy : copies_) {
    const std::array sides{place_of(body_.operand(copy, 0)), place_of(body_.operand(copy, 1))};
    if (sides[0] == nullptr || sides[1] == nullptr) continue;
    for (const auto& [from, to] : {std::pair{sides[0], sides[1]}, {sides[1], sides[0]}}) {
      for (const Cell& cell :
           cells_in(from->alloca, from->offset, body_.imm(body_.operand(copy, 2)))) {
        if (cell.start < static_cast<uint32_t>(from->offset) ||
            cell.end > from->offset + body_.imm(body_.operand(copy, 2)))
          continue;
        const auto start = static_cast<uint32_t>(cell.start - from->offset + to->offset);
        const uint32_t size = cell.end - cell.start;
        const bool is_untyped = cell.type.is_integer() && !cell.type.is_vector();
        if (is_untyped && size == kLargestUntypedCell) continue;
        cuts_.push_back({to->alloca, start, size, cell.type});
        cuts_.push_back({to->alloca, start + size});
      }
    }
  }
}

// All that overlap the range.
std::span<const AllocaCells::Cell> AllocaCells::cells_in(uint32_t alloca, uint64_t start,
                                                         uint64_t size) const {
  const std::span<const Cell> all =
      cells().subspan(allocas_[alloca].first_cell, allocas_[alloca].cell_count);
  return {std::ranges::upper_bound(all, start, {}, &Cell::end),
          std::ranges::lower_bound(all, start + size, {}, &Cell::start)};
}

}  // namespace wk::opt
