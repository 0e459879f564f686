// Each cell of an alloca becomes a variable. An access of several cells is put together from, or
// taken apart into, integers; the legalizer folds that away wherever it falls on dwords.
#include <algorithm>

#include "ir/builder.h"
#include "opt/alloca_cells.h"
#include "opt/passes.h"
#include "opt/ssa_variables.h"

namespace wk::opt {
namespace {

using ir::BlockId;
using ir::kI32;
using ir::Op;
using ir::Type;
using ir::Value;
using Cell = AllocaCells::Cell;
using Place = AllocaCells::Place;

class Promoter {
 public:
  Promoter(const ir::Module& module, ir::Body& body, bool takes_indexed)
      : layout_(module.layout),
        body_(body),
        builder_(body),
        cfg_(body),
        cells_(module, body, cfg_, takes_indexed),
        variables_(body, cfg_) {}

  bool run() {
    for (const Cell& cell : cells_.cells()) variables_.add(cell.type);
    if (cells_.cells().empty()) return false;
    for (const BlockId block : cfg_.order()) {
      for (const Value v : body_.instructions(block)) note_access(v, block);
    }
    variables_.place_phis();
    for (const BlockId block : variables_.order()) {
      variables_.enter(block);
      for (const Value v : body_.instructions(block)) rewrite(v);
      variables_.leave(block);
    }
    for (const Value pointer : pointers_) body_.replace(pointer, body_.undef(body_.type(pointer)));
    body_.resolve_replacements();
    return true;
  }

 private:
  uint32_t variable(const Cell& cell) const { return &cell - cells_.cells().data(); }
  const Place* place_of(Value v, size_t operand) const {
    return cells_.place_of(body_.operand(v, operand));
  }

  void note_access(Value v, BlockId block) {
    const Op op = body_.op(v);
    const bool copies = op == Op::memcpy || op == Op::memmove;
    if (!copies && op != Op::memset && op != Op::load && op != Op::store) return;
    const auto note = [&](const Place* place, bool writes) {
      if (place == nullptr) return;
      const uint64_t size =
          op == Op::load || op == Op::store
              ? layout_.store_size(body_.type(op == Op::load ? v : body_.operand(v, 1)))
              : body_.imm(body_.operand(v, 2));
      // An indexed store keeps what it misses, and so does an aggregate's padding.
      const bool reads = !writes || place->stride != 0 ||
                         (op == Op::store && body_.type(body_.operand(v, 1)).is_aggregate());
      cells_.for_each_offset(*place, size, [&](uint64_t offset) {
        for (const Cell& cell : cells_.cells_in(place->alloca, offset, size)) {
          if (reads || cell.start < offset || cell.end > offset + size)
            variables_.note_read(variable(cell), block);
          if (writes) variables_.note_write(variable(cell), block);
        }
      });
    };
    if (copies) note(place_of(v, 1), false);
    note(place_of(v, 0), op != Op::load);
  }

  Value cast(Op op, Value x, Type type) {
    return body_.type(x) == type ? x : builder_.emit(op, type, {x});
  }
  Value resize(Value x, unsigned bits) {
    return cast(body_.type(x).width() < bits ? Op::zext : Op::trunc, x, Type::integer(bits));
  }
  Value shift(Op op, Value x, unsigned bytes) {
    return bytes == 0
               ? x
               : builder_.emit(op, body_.type(x),
                               {x, resize(body_.constant(kI32, 8 * bytes), body_.type(x).width())});
  }
  unsigned bits_of(Type type) const { return layout_.scalar_bits(type) * type.lanes(); }
  Value to_integer(Value x) {
    const Type type = body_.type(x);
    return cast(type.is_pointer() ? Op::ptrtoint : Op::bitcast, x, Type::integer(bits_of(type)));
  }
  Value from_integer(Value x, Type type) {
    return cast(type.is_pointer() ? Op::inttoptr : Op::bitcast, resize(x, bits_of(type)), type);
  }
  Value convert(Value x, Type type) {
    return body_.type(x) == type ? x : from_integer(to_integer(x), type);
  }

  // Whether the cells are the lanes of a vector.
  bool are_lanes(std::span<const Cell> cells, Type type) const {
    return type.is_vector() && cells.size() == type.lanes() &&
           std::ranges::all_of(cells, [&](const Cell& cell) {
             return 8 * (cell.end - cell.start) == type.width();
           });
  }

  Value read(uint32_t alloca, uint64_t offset, Type type) {
    std::vector<Value> members;
    if (type.is_aggregate()) {
      for (uint64_t i = 0; i < layout_.member_count(type); ++i)
        members.push_back(
            read(alloca, offset + layout_.member_offset(type, i), layout_.member(type, i)));
      return builder_.emit(Op::build, type, members);
    }
    const std::span<const Cell> cells = cells_.cells_in(alloca, offset, layout_.store_size(type));
    if (cells.size() == 1 && cells[0].start == offset)
      return convert(variables_.read(variable(cells[0])), type);
    if (are_lanes(cells, type) && cells[0].start == offset) {
      for (const Cell& cell : cells)
        members.push_back(convert(variables_.read(variable(cell)), type.element()));
      return builder_.emit(Op::build, type, members);
    }

    const unsigned width = 8 * (cells.back().end - cells[0].start);
    Value all = body_.zero(Type::integer(width));
    for (const Cell& cell : cells) {
      // An undefined cell must not spoil its neighbours.
      const Value bits = to_integer(variables_.read(variable(cell)));
      const Value part = resize(builder_.emit(Op::freeze, body_.type(bits), {bits}), width);
      all = builder_.emit(Op::bit_or, body_.type(all),
                          {all, shift(Op::shl, part, cell.start - cells[0].start)});
    }
    return from_integer(shift(Op::lshr, all, offset - cells[0].start), type);
  }

  // The cell's bits, with the low ones of `x` in the bytes from `start` to `end`.
  Value inserted(const Cell& cell, Value x, uint64_t start, uint64_t end) {
    const Value old = to_integer(variables_.read(variable(cell)));
    const Type type = body_.type(old);
    const auto placed = [&](Value bits) {
      return shift(Op::shl, resize(resize(bits, 8 * (end - start)), type.width()),
                   start - cell.start);
    };
    const Value ones = cast(Op::sext, body_.constant(ir::kI1, 1), type);
    const Value cleared = builder_.emit(Op::bit_xor, type, {placed(ones), ones});
    const Value kept =
        builder_.emit(Op::bit_and, type, {builder_.emit(Op::freeze, type, {old}), cleared});
    return builder_.emit(Op::bit_or, type,
                         {kept, placed(builder_.emit(Op::freeze, body_.type(x), {x}))});
  }

  // Only where `condition` holds, if there is one.
  void write(uint32_t alloca, uint64_t offset, Value x, Value condition = {}) {
    const Type type = body_.type(x);
    if (type.is_aggregate()) {
      for (uint64_t i = 0; i < layout_.member_count(type); ++i) {
        write(alloca, offset + layout_.member_offset(type, i),
              builder_.emit(Op::extractvalue, layout_.member(type, i), {x}, i));
      }
      return;
    }
    const std::span<const Cell> cells = cells_.cells_in(alloca, offset, layout_.store_size(type));
    const uint64_t end = offset + layout_.store_size(type);
    const bool fills_cells = cells[0].start == offset && cells.back().end == end;
    const bool by_lanes = cells.size() > 1 && fills_cells && are_lanes(cells, type);
    if (!fills_cells || (cells.size() > 1 && !by_lanes))
      x = resize(to_integer(x), 8 * (end - offset));
    for (const Cell& cell : cells) {
      Value part = by_lanes ? builder_.emit(Op::extractelement, type.element(),
                                            {x, body_.constant(kI32, &cell - cells.data())})
                            : shift(Op::lshr, x, std::max<uint64_t>(cell.start, offset) - offset);
      if (cell.start < offset || cell.end > end)
        part = inserted(cell, part, std::max<uint64_t>(cell.start, offset),
                        std::min<uint64_t>(cell.end, end));
      part = convert(part, cell.type);
      if (condition)
        part = builder_.emit(Op::select, cell.type,
                             {condition, part, variables_.read(variable(cell))});
      variables_.write(variable(cell), part);
    }
  }

  Value offset_of(Value pointer) {
    const Place& place = *cells_.place_of(pointer);
    if (place.stride == 0) return body_.constant(kI32, place.offset);
    const Value base = offset_of(body_.operand(pointer, 0));
    if (body_.op(pointer) != Op::ptr_add) return base;
    const Value index = body_.operand(pointer, 1);
    const Value steps = cast(body_.type(index).width() < 32 ? Op::sext : Op::trunc, index, kI32);
    return builder_.emit(
        Op::add, kI32,
        {base, builder_.emit(Op::mul, kI32, {steps, body_.constant(kI32, body_.imm(pointer))})});
  }

  void rewrite_access(Value v, const Place& place) {
    const bool loads = body_.op(v) == Op::load;
    const Type type = body_.type(loads ? v : body_.operand(v, 1));
    const Value offset = place.stride != 0 ? offset_of(body_.operand(v, 0)) : Value{};
    Value result;
    cells_.for_each_offset(place, layout_.store_size(type), [&](uint64_t at) {
      const Value is_here =
          offset ? builder_.emit(Op::icmp, ir::kI1, {offset, body_.constant(kI32, at)},
                                 static_cast<uint64_t>(ir::Predicate::eq))
                 : Value{};
      if (!loads) return write(place.alloca, at, body_.operand(v, 1), is_here);
      const Value here = read(place.alloca, at, type);
      result = result ? builder_.emit(Op::select, type, {is_here, here, result}) : here;
    });
    body_.replace(v, result ? result : body_.undef(type));
  }

  // Goes by the cells of a side that is promoted, and reads all before it writes any.
  void rewrite_transfer(Value v, const Place* to, const Place* from) {
    const Place& guide = to != nullptr ? *to : *from;
    const auto start = static_cast<uint32_t>(guide.offset);
    const auto end = static_cast<uint32_t>(start + body_.imm(body_.operand(v, 2)));
    std::vector<Cell> cells;
    for (Cell cell : cells_.cells_in(guide.alloca, start, end - start)) {
      if (cell.start < start || cell.end > end) {
        cell = {std::max(cell.start, start), std::min(cell.end, end)};
        cell.type = Type::integer(8 * (cell.end - cell.start));
      }
      if (cell.start < cell.end) cells.push_back(cell);
    }
    const auto access_memory = [&](size_t side, uint64_t distance, Type type, Value stored) {
      const Value base = body_.operand(v, side);
      const Value steps = body_.constant(
          Type::integer(layout_.index_bits(body_.type(base).address_space())), distance);
      const Value at = builder_.emit(Op::ptr_add, body_.type(base), {base, steps}, 1,
                                     {ir::Flag::inbounds, ir::Flag::nsw});
      const uint8_t align_log2 =
          side == 0 ? body_.access(v).align_log2 : body_.access(v).source_align_log2;
      const auto access = std::bit_cast<uint64_t>(ir::MemoryAccess{
          static_cast<uint8_t>(std::countr_zero(uint64_t{1} << align_log2 | distance))});
      return stored ? builder_.emit(Op::store, ir::kVoid, {at, stored}, access)
                    : builder_.emit(Op::load, type, {at}, access);
    };
    std::vector<Value> parts;
    for (const Cell& cell : cells) {
      const uint64_t distance = cell.start - guide.offset;
      if (body_.op(v) == Op::memset) {
        const std::vector<Value> bytes(cell.end - cell.start, body_.operand(v, 1));
        parts.push_back(
            body_.is_constant(bytes[0], 0)
                ? body_.zero(cell.type)
                : convert(builder_.emit(Op::build, Type::vector(ir::kI8, bytes.size()), bytes),
                          cell.type));
      } else {
        parts.push_back(from != nullptr ? read(from->alloca, from->offset + distance, cell.type)
                                        : access_memory(1, distance, cell.type, {}));
      }
    }
    for (size_t i = 0; i < cells.size(); ++i) {
      if (to != nullptr) {
        write(to->alloca, cells[i].start, parts[i]);
      } else {
        access_memory(0, cells[i].start - guide.offset, {}, parts[i]);
      }
    }
    body_.remove(v);
  }

  void rewrite(Value v) {
    const Op op = body_.op(v);
    builder_.move_before(v);
    if (cells_.place_of(v) != nullptr) {
      pointers_.push_back(v);
    } else if (op == Op::load || op == Op::store) {
      if (const Place* place = place_of(v, 0)) rewrite_access(v, *place);
    } else if (op == Op::memcpy || op == Op::memmove || op == Op::memset) {
      if (place_of(v, 0) != nullptr || place_of(v, 1) != nullptr)
        rewrite_transfer(v, place_of(v, 0), place_of(v, 1));
    }
  }

  const ir::Layout& layout_;
  ir::Body& body_;
  ir::Builder builder_;
  ir::Cfg cfg_;
  AllocaCells cells_;
  SsaVariables variables_;
  std::vector<Value> pointers_;
};

bool promote(const ir::Module& module, ir::Body& body, bool takes_indexed) {
  for (const Value v : body.instructions(ir::Body::kEntry)) {
    if (body.op(v) == Op::alloca) return Promoter(module, body, takes_indexed).run();
  }
  return false;
}

}  // namespace

bool promote_allocas(const ir::Module& module, ir::Function& function) {
  return promote(module, function.body, false);
}

bool promote_indexed_allocas(const ir::Module& module, ir::Function& function) {
  return promote(module, function.body, true);
}

}  // namespace wk::opt
