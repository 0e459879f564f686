// Reading a byte before it is written gives anything, so an alloca in which each byte is only ever
// given one constant may as well hold those constants from the start.
#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "ir/cfg.h"
#include "opt/passes.h"

namespace wk::opt {
namespace {

using ir::Op;
using ir::Value;

// Selects serve a smaller one faster than a load does.
constexpr uint64_t kSmallestTable = 20;
constexpr uint64_t kLargestTable = 1 << 16;
constexpr uint64_t kMostBytes = 1 << 22;  // Of all in a function.
constexpr uint32_t kNone = ~uint32_t{0};

class TableFinder {
 public:
  TableFinder(ir::Module& module, ir::GlobalId id)
      : module_(module),
        id_(id),
        body_(module.globals[id].function->body),
        places_(body_.value_count()) {}

  void run() {
    const ir::Cfg cfg(body_);
    // A phi may name a pointer that comes later.
    for (const bool phis : {false, true}) {
      for (const ir::BlockId block : cfg.order()) {
        for (const Value v : body_.instructions(block)) {
          if ((body_.op(v) == Op::phi) == phis) visit(v);
        }
      }
    }
    bool changed = false;
    for (const Table& table : tables_) {
      if (!table.is_constant || table.writes.empty()) continue;
      move_to_constant_memory(table);
      changed = true;
    }
    if (changed) body_.resolve_replacements();
  }

 private:
  struct Table {
    Value alloca;
    std::vector<std::optional<uint8_t>> bytes;
    bool is_constant = true;
    std::vector<Value> pointers;
    std::vector<Value> writes;
  };
  struct Place {
    uint32_t table = kNone;
    std::optional<uint64_t> offset;
  };

  void visit(Value v) {
    const Op op = body_.op(v);
    if (op == Op::alloca && body_.is_constant(body_.operand(v, 0), 1)) {
      const uint64_t size = body_.allocation(v).element_bytes;
      if (size < kSmallestTable || size > kLargestTable || total_bytes_ + size > kMostBytes) return;
      total_bytes_ += size;
      places_[v] = {static_cast<uint32_t>(tables_.size()), 0};
      tables_.push_back({v, std::vector<std::optional<uint8_t>>(size)});
    }
    for (size_t i = 0; i < body_.operands(v).size(); ++i) {
      Place place = places_[body_.operand(v, i)];
      if (place.table == kNone) continue;
      Table& table = tables_[place.table];
      if (op == Op::ptr_add && !body_.type(v).is_vector()) {
        const Value index = body_.operand(v, 1);
        const bool is_fixed = place.offset && body_.op(index) == Op::constant;
        place.offset = is_fixed ? std::optional(*place.offset + signed_bits(index) * body_.imm(v))
                                : std::nullopt;
        places_[v] = place;
        table.pointers.push_back(v);
      } else if ((op == Op::store || op == Op::memcpy) && i == 0) {
        table.is_constant &=
            place.offset && body_.access(v).is_simple() && record(table, *place.offset, v);
        table.writes.push_back(v);
      } else {
        table.is_constant &= op == Op::load && body_.access(v).is_simple();
      }
    }
  }

  uint64_t signed_bits(Value constant) const {
    return sign_extend(body_.imm(constant), body_.type(constant).width());
  }

  // Empty unless the copy is from the start of a constant.
  std::span<const uint8_t> copied_bytes(Value copy) const {
    const Value source = body_.operand(copy, 1);
    const Value length = body_.operand(copy, 2);
    if (body_.op(source) != Op::global_address || body_.op(length) != Op::constant) return {};
    const ir::Global& global = module_.globals[body_.global(source)];
    if (!global.is_constant || global.linkage != ir::Linkage::internal ||
        global.externally_initialized || !global.initializer ||
        module_.constants.op(global.initializer) != Op::data)
      return {};
    const std::span<const uint8_t> bytes = module_.constants.bytes(global.initializer);
    return bytes.first(body_.imm(length) <= bytes.size() ? body_.imm(length) : 0);
  }

  bool record(Table& table, uint64_t offset, Value write) const {
    const Value stored = body_.operand(write, 1);
    const auto number = std::bit_cast<std::array<uint8_t, 8>>(body_.imm(stored));
    std::span<const uint8_t> bytes;
    if (body_.op(write) == Op::memcpy) {
      bytes = copied_bytes(write);
    } else if (body_.op(stored) == Op::constant) {
      bytes = std::span(number).first(module_.layout.store_size(body_.type(stored)));
    }
    if (bytes.empty() || offset > table.bytes.size() || bytes.size() > table.bytes.size() - offset)
      return false;
    return std::ranges::all_of(bytes, [&](uint8_t byte) {
      return std::exchange(table.bytes[offset++], byte).value_or(byte) == byte;
    });
  }

  void move_to_constant_memory(const Table& table) {
    constexpr ir::Type kPointer = ir::Type::pointer(AddressSpace::constant);
    std::vector<uint8_t> bytes(table.bytes.size());
    std::ranges::transform(table.bytes, bytes.begin(),
                           [](std::optional<uint8_t> byte) { return byte.value_or(0); });
    const ir::Type type = module_.layout.array(ir::kI8, bytes.size());
    const ir::GlobalId global = module_.globals.add(
        {.name = fmt::format("{}.table.{}", module_.globals[id_].name, module_.globals.size()),
         .location = body_.location(table.alloca),
         .linkage = ir::Linkage::internal,
         .space = AddressSpace::constant,
         .alignment = std::max(4U, 1U << body_.allocation(table.alloca).align_log2),
         .type = type,
         .initializer = module_.constants.data(type, bytes),
         .is_constant = true});
    for (const Value write : table.writes) body_.remove(write);
    for (const Value pointer : table.pointers) {
      body_.set_type(pointer, kPointer);
      const Value index = body_.operand(pointer, 1);
      if (body_.op(index) == Op::constant) {
        const Value wide = body_.constant(ir::kI64, signed_bits(index));
        body_.operands(pointer)[1] = wide;
      } else if (body_.type(index).width() > 32) {
        // A private address took only the low half.
        const Value low =
            body_.create(Op::trunc, ir::kI32, {index}, 0, {}, body_.location(pointer));
        body_.insert(body_.operands(pointer)[1] = low, body_.block_of(pointer), pointer);
      }
    }
    body_.replace(table.alloca, body_.global_address(kPointer, global));
  }

  ir::Module& module_;
  ir::GlobalId id_;
  ir::Body& body_;
  wk::Table<Value, Place> places_;
  std::vector<Table> tables_;
  uint64_t total_bytes_ = 0;
};

}  // namespace

void extract_constant_tables(ir::Module& module, ir::GlobalId function) {
  const ir::Body& body = module.globals[function].function->body;
  for (const Value v : body.instructions(ir::Body::kEntry)) {
    if (body.op(v) == Op::alloca) return TableFinder(module, function).run();
  }
}

}  // namespace wk::opt
