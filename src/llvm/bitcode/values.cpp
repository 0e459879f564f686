#include "llvm/bitcode/values.h"

namespace wk::llvm::bitcode {
namespace {

using ir::Type;
using ir::Value;

// Constants share their parts, so a few records can stand for a tree that no text could hold.
constexpr uint32_t kMaxParts = 1 << 26;
// Text makes a composite constant anew for each use, and the code must not depend on the form.
constexpr uint32_t kMaxRemadeParts = 256;

}  // namespace

void Values::number_symbols() {
  if (count_ > 0) return;
  constants_.resize(count_ = symbols_.all().size());
  values_.resize(count_);
}

void Values::read_constants(const Block& block) {
  Arena& arena = body_ == nullptr ? module_numbers_ : function_numbers_;
  if (has_instructions() || placeholders_ != 0)
    fail_damaged(block.bits.location(), "constants follow instructions");
  uint32_t type = ~uint32_t{0};
  for (BlockReader in(stream_, block); in.next_record();) {
    const auto code = static_cast<ConstantCode>(in.record.code);
    if (code == ConstantCode::global) fail_damaged(in.record.location, "a constant has no kind");
    if (code == ConstantCode::set_type) {
      type = std::min<uint64_t>(in.record.next(), UINT32_MAX);
    } else {
      constants_.push_back({.code = code, .type = type, .numbers = arena.copy(in.record.rest)});
    }
  }
  count_ = constants_.size();
  if (values_.size() < count_) values_.resize(count_);
}

void Values::start(ir::Body& body, uint64_t most_values) {
  body_ = &body;
  module_count_ = count_;
  id_limit_ = count_ + most_values;
}

void Values::add_argument(Value argument) {
  constants_.emplace_back();
  ++id_limit_;
  add_instruction(argument);
}

void Values::add_rarely(Value result) {
  if (count_ >= values_.size()) values_.resize(size_t{2} * count_ + 1);
  if (const Value early = values_[count_]) {
    result = body_->resolved(result);
    if (result == early || body_->type(result) != body_->type(early))
      fail_damaged(body_->location(early), "a value differs from what its user expects");
    body_->replace(early, result);
    --placeholders_;
    has_replaced_ = true;
  }
  values_[count_++] = result;
}

Value Values::placeholder(uint32_t id, Type type, Location use) {
  if (id >= id_limit_) fail_damaged(use, "a value is not defined");
  if (id >= values_.size()) values_.resize(size_t{id} + 1);
  if (values_[id]) return values_[id];
  ++placeholders_;
  return values_[id] = body_->create(ir::Op::freeze, type, {}, 0, {}, use);
}

void Values::finish(Location location) {
  if (placeholders_ != 0) fail_damaged(location, "a value is not defined");
  if (std::exchange(has_replaced_, false)) body_->resolve_replacements();
  std::fill(values_.begin() + module_count_, values_.begin() + count_, Value{});
  for (const uint32_t id : made_) values_[id] = {};
  made_.clear();
  constants_.resize(count_ = module_count_);
  function_numbers_.reset();
  body_ = nullptr;
}

Record Values::record_of(uint64_t id, Location use) const {
  if (id >= constants_.size()) return {.location = use};
  return {static_cast<unsigned>(constants_[id].code), use, constants_[id].numbers};
}

Value Values::constant(uint64_t id, Location use) {
  if (id >= constants_.size() ||
      (constants_[id].code == ConstantCode::global && id >= symbols_.all().size()))
    fail_damaged(use, "a constant is not defined");
  return known(id, use);
}

Value Values::make(uint32_t id, Location use) {
  const NestingGuard guard(depth_, use);
  Constant& own = constants_[id];
  own.height = 1;
  own.parts = 1 + std::min<size_t>(own.numbers.size(), kMaxRemadeParts);
  Constant* const outer = std::exchange(making_, &own);
  Value v;
  if (own.code == ConstantCode::global) {
    v = address_of(*symbol(id), use);
  } else {
    const Type type = types_.value_type(own.type, use);
    v = convert(record_of(id, use), type);
    if (body_->type(v) != type) fail_wrong_type(module_.layout, body_->type(v), type, use);
  }
  making_ = outer;
  const bool is_composite = body_->op(v) == ir::Op::data || !body_->operands(v).empty();
  if (is_composite && own.code != ConstantCode::global && own.parts <= kMaxRemadeParts) return v;
  if (id < module_count_) made_.push_back(id);
  return values_[id] = v;
}

Value Values::part(uint64_t id, Location use) {
  const Value v = constant(id, use);
  making_->height = std::max(making_->height, constants_[id].height + 1);
  making_->parts += constants_[id].parts;
  if (making_->height > NestingGuard::kMaxDepth) NestingGuard::fail_too_deep(use);
  if (making_->parts > kMaxParts)
    fail(use, "this constant has more parts than the limit of {}", kMaxParts);
  return v;
}

Value Values::address_of(Symbol& symbol, Location use) {
  if (symbol.kind == Symbol::Kind::alias) return part(symbol.definition, use);
  const ir::GlobalId id = symbols_.declare(symbol);
  return body_->global_address(Type::pointer(module_.globals[id].space), id);
}

}  // namespace wk::llvm::bitcode
