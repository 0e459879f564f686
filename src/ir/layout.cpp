#include "ir/layout.h"

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <vector>

#include "ir/data_layout.h"
#include "support/bits.h"

namespace wk::ir {
namespace {

constexpr std::string_view kAmdgpuDataLayout =
    "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-"
    "p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-"
    "v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9";

const DataLayout& amdgpu_rules() {
  static const DataLayout rules(kAmdgpuDataLayout, {});
  return rules;
}

struct Aggregate {
  std::vector<Type> members;      // An array has one.
  std::vector<uint64_t> offsets;  // Of a structure's members.
  uint64_t length = 0;
  uint64_t size = 0;
  uint64_t alignment = 1;
  unsigned nesting = 1;
  bool packed = false;
};

[[noreturn]] void fail_too_large() {
  fail({}, "this type is larger than the limit of 2^{} bytes",
       std::countr_zero(Layout::kMaxTypeBytes));
}

std::string scalar_name(Type type) {
  switch (type.kind()) {
    case TypeKind::integer: return fmt::format("i{}", type.width());
    case TypeKind::pointer:
      if (type.address_space() == AddressSpace::flat) return "ptr";
      return fmt::format("ptr addrspace({})", static_cast<unsigned>(type.address_space()));
    case TypeKind::half: return "half";
    case TypeKind::bfloat: return "bfloat";
    case TypeKind::f32: return "float";
    case TypeKind::f64: return "double";
    case TypeKind::x86_fp80: return "x86_fp80";
    case TypeKind::fp128: return "fp128";
    default: return "void";
  }
}

// Shared members can make a name exponentially long, so it stops at a limit.
void append_name(const Layout& layout, Type type, std::string& name) {
  constexpr size_t kMaxLength = 200;
  if (type.is_vector()) {
    name += fmt::format("<{} x {}>", type.lanes(), scalar_name(type.element()));
  } else if (type.kind() == TypeKind::array) {
    name += fmt::format("[{} x ", layout.member_count(type));
    append_name(layout, layout.member(type, 0), name);
    name += ']';
  } else if (type.kind() == TypeKind::structure) {
    name += layout.is_packed(type) ? "<{" : "{";
    for (uint64_t i = 0; i < layout.member_count(type); ++i) {
      name += i == 0 ? " " : ", ";
      if (name.size() > kMaxLength) {
        name += "...";
        break;
      }
      append_name(layout, layout.member(type, i), name);
    }
    name += layout.is_packed(type) ? " }>" : " }";
  } else {
    name += scalar_name(type);
  }
}

}  // namespace

struct Layout::State {
  // Each chunk is twice as long as the last, and none ever moves, so reading needs no lock.
  static constexpr uint32_t kFirstChunkSize = 8;
  static std::pair<unsigned, uint32_t> place_of(uint32_t index) {
    const uint32_t position = index + kFirstChunkSize;
    return {std::bit_width(position) - std::bit_width(kFirstChunkSize),
            position - std::bit_floor(position)};
  }

  const Aggregate& operator[](Type type) const {
    const auto [chunk, index] = place_of(type.aggregate_index());
    return chunks[chunk][index];
  }

  Type add(TypeKind kind, Aggregate aggregate) {
    for (const Type member : aggregate.members) {
      if (!member.is_aggregate()) continue;
      aggregate.nesting = std::max(aggregate.nesting, (*this)[member].nesting + 1);
    }
    if (aggregate.nesting > kMaxNesting) {
      fail({}, "this type is nested more deeply than the limit of {}", kMaxNesting);
    }
    const auto [chunk, index] = place_of(count);
    if (index == 0) chunks[chunk].resize(count + kFirstChunkSize);
    chunks[chunk][index] = std::move(aggregate);
    return Type::scalar(kind, count++);
  }

  const DataLayout* rules = &amdgpu_rules();
  std::unique_ptr<DataLayout> own_rules;
  std::array<std::vector<Aggregate>, 28> chunks;
  std::mutex turn;  // For what follows.
  uint32_t count = 0;
  std::map<std::pair<uint32_t, uint64_t>, Type> arrays;  // By element and length.
  std::map<std::vector<uint32_t>, Type> structures;      // By packing, then members.
};

Layout::Layout() : state_(std::make_unique<State>()) {}
Layout::Layout(Layout&&) noexcept = default;
Layout& Layout::operator=(Layout&&) noexcept = default;
Layout::~Layout() = default;

void Layout::set_data_layout(std::string_view text, Location location) {
  if (text.empty() || text == data_layout()) return;
  if (state_->count != 0) {
    fail(location, "the data layout comes too late; move it to the top of the module");
  }
  state_->own_rules = std::make_unique<DataLayout>(text, location);
  state_->rules = state_->own_rules.get();
}

const std::string& Layout::data_layout() const { return state_->rules->text(); }

Type Layout::array(Type element, uint64_t length) {
  const std::lock_guard lock(state_->turn);
  Type& type = state_->arrays[{element.raw(), length}];
  if (!type.is_void()) return type;
  const uint64_t stride = alloc_size(element);
  if (stride != 0 && length > kMaxTypeBytes / stride) fail_too_large();
  return type = state_->add(TypeKind::array, {.members = {element},
                                              .length = length,
                                              .size = length * stride,
                                              .alignment = alignment(element)});
}

Type Layout::structure(std::span<const Type> members, bool packed) {
  std::vector<uint32_t> key{packed ? 1U : 0U};
  for (const Type member : members) key.push_back(member.raw());
  const std::lock_guard lock(state_->turn);
  Type& type = state_->structures[key];
  if (!type.is_void()) return type;

  Aggregate shape{
      .members = {members.begin(), members.end()}, .length = members.size(), .packed = packed};
  for (const Type member : members) {
    const uint64_t member_alignment = packed ? 1 : alignment(member);
    shape.alignment = std::max(shape.alignment, member_alignment);
    shape.offsets.push_back(align_up(shape.size, member_alignment));
    shape.size = shape.offsets.back() + alloc_size(member);
    if (shape.size > kMaxTypeBytes) fail_too_large();
  }
  shape.size = align_up(shape.size, shape.alignment);
  if (!packed)
    shape.alignment = std::max<uint64_t>(shape.alignment, state_->rules->structure_alignment());
  return type = state_->add(TypeKind::structure, std::move(shape));
}

uint64_t Layout::member_count(Type type) const {
  return type.is_aggregate() ? (*state_)[type].length : type.lanes();
}

Type Layout::member(Type type, uint64_t index) const {
  if (!type.is_aggregate()) return type.element();
  return (*state_)[type].members[type.kind() == TypeKind::array ? 0 : index];
}

uint64_t Layout::member_offset(Type type, uint64_t index) const {
  if (type.kind() == TypeKind::structure) return (*state_)[type].offsets[index];
  return type.is_vector() ? index * scalar_bits(type) / 8 : index * alloc_size(member(type, 0));
}

bool Layout::is_packed(Type structure) const { return (*state_)[structure].packed; }

unsigned Layout::pointer_bits(AddressSpace space) const {
  return state_->rules->pointer(space).bits;
}

unsigned Layout::index_bits(AddressSpace space) const {
  return state_->rules->pointer(space).index_bits;
}

AddressSpace Layout::stack_space() const { return state_->rules->stack_space(); }

bool Layout::is_integral(AddressSpace space) const {
  return state_->rules->pointer(space).is_integral;
}

uint64_t Layout::store_size(Type type) const {
  if (type == kI32 || type == kF32) return 4;
  return type.is_aggregate() ? (*state_)[type].size : divide_up(state_->rules->bits(type), 8);
}

uint64_t Layout::alloc_size(Type type) const {
  const uint64_t mask = alignment(type) - 1;
  return (store_size(type) + mask) & ~mask;
}

uint64_t Layout::alignment(Type type) const {
  return type.is_aggregate() ? (*state_)[type].alignment : state_->rules->alignment(type);
}

std::string Layout::name_of(Type type) const {
  std::string name;
  append_name(*this, type, name);
  return name;
}

}  // namespace wk::ir
