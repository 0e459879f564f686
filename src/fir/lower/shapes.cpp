#include "fir/lower/shapes.h"

namespace wk::fir {
namespace {

constexpr size_t kMaxLinks = 1024;

}  // namespace

uint32_t Shapes::of(Type type) {
  const uint32_t result = number(type);
  while (!unfinished_.empty()) {
    const Type next = unfinished_.back();
    unfinished_.pop_back();
    Shape shape{types_.size_of(next)};
    add_links(shape, next, 0);
    if (shape.links.size() > kMaxLinks) shape.links.clear();
    shapes_[numbers_[next.id]] = std::move(shape);
  }
  return result;
}

bool Shapes::leads_to_addresses(Type type) {
  const Type box = view_.is(type, kAddresses) ? view_.inner(type) : type;
  return (view_.is(box, kBoxes) && view_.is_polymorphic(box)) ||
         shapes_[of(view_.element_of(type))].has_addresses;
}

uint32_t Shapes::number(Type type) {
  if (view_.is(type, kind::array)) type = view_.inner(type);
  if (!view_.is(type, kBoxes | kAddresses | kind::record | kind::tuple | kind::boxchar) ||
      view_.len_count(type) != 0) {
    return kFlatShape;
  }
  const auto [entry, is_new] = numbers_.try_emplace(type.id, shapes_.size());
  if (is_new) {
    shapes_.emplace_back();
    unfinished_.push_back(type);
  }
  return entry->second;
}

// Types that have a size nest no deeper than the layout's limit.
void Shapes::add_links(Shape& shape, Type type, uint64_t offset) {
  shape.has_addresses |= view_.is(type, kBoxes | kAddresses | kind::boxchar);
  if (view_.is(type, kBoxes)) {
    shape.links.push_back({offset, Shape::Kind::descriptor, number(view_.element_of(type))});
  } else if (view_.is(type, kAddresses)) {
    const Type target = view_.inner(type);
    const uint64_t bytes = view_.has_static_size(target) ? types_.size_of(target) : 0;
    shape.links.push_back({offset, Shape::Kind::reference, number(target), bytes,
                           view_.is(target, kIntrinsics | kBoxes)});
  } else if (view_.is(type, {kind::record, kind::tuple})) {
    const std::span<const Type> fields = view_.fields_of(type);
    for (size_t i = 0; i < fields.size(); ++i) {
      add_links(shape, fields[i], offset + layout_.member_offset(types_.in_memory(type), i));
    }
  } else if (view_.is(type, kind::array)) {
    const uint64_t stride = types_.size_of(view_.inner(type));
    for (uint64_t at = 0; at < types_.size_of(type); at += stride) {
      const size_t before = shape.links.size();
      add_links(shape, view_.inner(type), offset + at);
      if (shape.links.size() == before || shape.links.size() > kMaxLinks) break;
    }
  }
}

}  // namespace wk::fir
