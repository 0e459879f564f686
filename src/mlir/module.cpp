#include "mlir/module.h"

#include <tsl/robin_map.h>

#include <algorithm>

#include "mlir/cursor.h"

namespace wk::mlir {
namespace {

struct TypeKey {
  uint8_t kind;
  std::span<const Type> members;
  std::span<const int64_t> numbers;
  std::string_view name;

  bool operator==(const TypeKey& other) const {
    return kind == other.kind && std::ranges::equal(members, other.members) &&
           std::ranges::equal(numbers, other.numbers) && name == other.name;
  }
};

struct TypeHash {
  size_t operator()(const TypeKey& key) const {
    constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    uint64_t hash = key.name.empty() ? 0 : std::hash<std::string_view>()(key.name);
    const auto mix = [&hash](uint64_t word) { hash = (hash ^ (hash >> 32) ^ word) * kGoldenRatio; };
    mix(key.kind);
    for (const Type member : key.members) mix(member.id);
    for (const int64_t number : key.numbers) mix(number);
    return hash >> 32;
  }
};

}  // namespace

std::string_view AttributeInfo::body() const {
  const size_t open = text.find('<');
  return open == std::string_view::npos ? "" : text.substr(open + 1, text.size() - open - 2);
}

bool AttributeInfo::has_flag(std::string_view flag) const {
  const std::string_view flags = body();
  for (size_t at = flags.find(flag); at != std::string_view::npos; at = flags.find(flag, at + 1)) {
    // The brackets around the body make both neighbours readable.
    const char* start = flags.data() + at;
    if (!is_word_character(start[-1]) && !is_word_character(start[flag.size()])) return true;
  }
  return false;
}

struct Module::Interned {
  tsl::robin_map<TypeKey, Type, TypeHash> types;
};

Module::Module() : interned_(std::make_unique<Interned>()) {}
Module::Module(Module&&) noexcept = default;
Module::~Module() = default;

Type Module::type(uint8_t kind, std::span<const Type> members, std::span<const int64_t> numbers,
                  std::string_view name) {
  const auto known = interned_->types.find({kind, members, numbers, name});
  if (known != interned_->types.end()) return known->second;
  TypeInfo info{
      .kind = kind, .members = arena.copy(members), .numbers = arena.copy(numbers), .name = name};
  for (const Type member : members) {
    info.nesting = std::max<uint16_t>(info.nesting, types[member].nesting + 1);
  }
  return interned_->types[{kind, info.members, info.numbers, name}] = types.add(info);
}

// The table's key keeps the empty parts, whatever the type is given later.
Type Module::named_type(uint8_t kind, std::string_view name) { return type(kind, {}, {}, name); }

Type Module::integer_type(int64_t width, Signedness signedness) {
  return type(kind::integer, {}, std::array<int64_t, 2>{width, signedness});
}

}  // namespace wk::mlir
