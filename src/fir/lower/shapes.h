// Finds where FIR's types hold addresses.
#pragma once

#include "fir/lower/data_types.h"
#include "fir/notes.h"

namespace wk::fir {

class Shapes {
 public:
  Shapes(const View& view, DataTypes& types, const ir::Layout& layout, std::vector<Shape>& shapes)
      : view_(view), types_(types), layout_(layout), shapes_(shapes) {}

  // Of one element of a type in memory.
  uint32_t of(Type type);
  // Whether the data of an address or a box may hold addresses.
  bool leads_to_addresses(Type type);

 private:
  uint32_t number(Type type);
  void add_links(Shape& shape, Type type, uint64_t offset);

  const View& view_;
  DataTypes& types_;
  const ir::Layout& layout_;
  std::vector<Shape>& shapes_;
  tsl::robin_map<uint32_t, uint32_t> numbers_;
  std::vector<Type> unfinished_;
};

}  // namespace wk::fir
