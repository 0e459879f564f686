#include "llvm/bitcode/function_reader.h"

namespace wk::llvm::bitcode {
namespace {

using ir::Op;
using ir::Type;
using ir::Value;
using Code = InstructionCode;

constexpr uint64_t kBitsPerValue = 36;
constexpr uint64_t kLeastRecordBits = 2;

}  // namespace

uint32_t expected_values(const Block& block) { return block.bits.left() / kBitsPerValue; }

bool is_instruction(unsigned code) {
  switch (static_cast<Code>(code)) {
    case Code::declare_blocks:
    case Code::line:
    case Code::same_line:
    case Code::operand_bundle:  // They only restrict transformations that are never made here.
    case Code::block_address_users: return false;
    default:
      return static_cast<Code>(code) < Code::first_debug_record ||
             static_cast<Code>(code) > Code::last_debug_record;
  }
}

void FunctionReader::read(const Block& block, ir::Function& function, Location location) {
  function_ = &function;
  body_ = &function.body;
  block_ = ir::Body::kEntry;
  first_values_.clear();
  phis_.clear();
  register_reads_.clear();
  const size_t node_count = tables_.nodes.count();
  const uint64_t bits = block.bits.left();
  body_->reserve(function.signature.parameters.size() + expected_values(block));
  values_.start(*body_, bits / kLeastRecordBits);
  for (const ir::Parameter& parameter : function.signature.parameters)
    values_.add_argument(body_->add_argument(parameter.type, location));

  BlockReader in(tables_.stream, block);
  record_ = &in.record;
  for (BlockReader::Entry entry{}; (entry = in.next()) != BlockReader::Entry::end;) {
    if (entry == BlockReader::Entry::block) {
      read_block(in.block);
    } else if (is_instruction(in.record.code)) {
      read_instruction();
    } else if (static_cast<Code>(in.record.code) == Code::declare_blocks) {
      declare_blocks(bits);
    }
  }
  if (block_.id == 0 || block_.id != body_->block_count())
    fail_damaged(location, "a function ends before its last block does");

  for (const auto& [read, node] : register_reads_)
    tables_.nodes.apply({Annotation::Meaning::register_name, &function, read}, node,
                        body_->location(read));
  values_.finish(location);
  tables_.nodes.forget_from(node_count);
  repeats_.start(body_->block_count());
  for (const Value phi : phis_) repeats_.drop(*body_, phi);
}

void FunctionReader::declare_blocks(uint64_t bits_left) {
  const uint64_t count = record_->next();
  if (body_->block_count() != 0 || count > bits_left / kLeastRecordBits)
    fail_damaged(here(), "a function's count of blocks is wrong");
  while (body_->block_count() < count) body_->add_block();
}

void FunctionReader::read_block(const Block& block) {
  switch (block.code) {
    case BlockCode::constants: return values_.read_constants(block);
    case BlockCode::metadata: return tables_.nodes.read(block);
    case BlockCode::attachments: return read_attachments(block);
    case BlockCode::value_names: return read_parameter_names(block);
    default: break;
  }
}

void FunctionReader::read_parameter_names(const Block& block) {
  constexpr unsigned kOfValue = 1;
  std::vector<std::string>& names = function_->parameter_names;
  if (names.empty()) return;
  for (BlockReader in(tables_.stream, block); in.next_record();) {
    const uint64_t index = in.record.next() - values_.first_argument();
    if (in.record.code == kOfValue && index < names.size()) names[index] = in.record.text();
  }
}

// Pairs of a kind and a node, after an instruction's number unless they are the function's.
void FunctionReader::read_attachments(const Block& block) {
  Nodes& nodes = tables_.nodes;
  for (BlockReader in(tables_.stream, block); in.next_record();) {
    Record& record = in.record;
    const bool is_own = record.rest.size() % 2 == 0;
    const uint64_t index = is_own ? 0 : record.next();
    if (index >= first_values_.size()) fail_damaged(record.location, "metadata has no instruction");
    const Value first = first_values_[index];
    const Value end =
        index + 1 < first_values_.size() ? first_values_[index + 1] : Value{body_->value_count()};
    while (!record.empty()) {
      const std::string_view kind = nodes.kind(record.next());
      const Annotation annotation = is_own ? function_annotation(kind, *function_)
                                           : instruction_annotation(kind, *function_, first, end);
      nodes.apply(annotation, record.next(), record.location);
    }
  }
}

void FunctionReader::read_instruction() {
  if (block_.id >= body_->block_count()) fail_damaged(here(), "an instruction is in no block");
  first_values_.push_back({body_->value_count()});
  const Emitter out(tables_.module.layout, *body_, block_, here());
  switch (static_cast<Code>(record_->code)) {
    case Code::br: read_branch(out); break;
    case Code::switch_br: read_switch(out); break;
    case Code::unreachable: out.emit(Op::unreachable, ir::kVoid, {}); break;
    case Code::ret:
      record_->empty() ? out.emit(Op::ret, ir::kVoid, {})
                       : out.emit(Op::ret, ir::kVoid, {typed_value()});
      break;
    default:
      if (const Value result = read_operation(out)) values_.add_instruction(result);
      return;
  }
  ++block_.id;
}

FunctionReader::Operand FunctionReader::operand() {
  const uint32_t id = relative_id();
  return {id, id < values_.count() ? ir::kVoid : type()};
}

ir::BlockId FunctionReader::block_id() {
  const uint64_t id = record_->next();
  if (id >= body_->block_count()) fail_damaged(here(), "a block is not defined");
  return {static_cast<uint32_t>(id)};
}

// None if it has no result.
Value FunctionReader::read_operation(const Emitter& out) {
  switch (static_cast<Code>(record_->code)) {
    case Code::binary: {
      const Value a = typed_value();
      const Value b = value(body_->type(a));
      const Op op = binary_op(record_->next(), body_->type(a).is_float(), here());
      return out.binary(op, a, b, flags(op));
    }
    case Code::cast: {
      const Value source = typed_value();
      const Type result = type();
      const Op op = cast_op(record_->next(), here());
      return out.cast(op, result, source, flags(op));
    }
    case Code::compare: {
      const Value a = typed_value();
      const Value b = value(body_->type(a));
      const ir::Predicate predicate = predicate_of(record_->next(), here());
      return out.compare(predicate, a, b, flags(body_->type(a).is_float() ? Op::fcmp : Op::icmp));
    }
    case Code::unary: {
      const Value v = typed_value();
      if (record_->next() != 0) fail_damaged(here(), "an operation is unknown");
      return out.emit(Op::fneg, body_->type(v), {v}, 0, flags(Op::fneg));
    }
    case Code::freeze: {
      const Value v = typed_value();
      return out.emit(Op::freeze, body_->type(v), {v});
    }
    case Code::select: return read_select(out);
    case Code::extract_element: return out.pick(Op::extractelement, {typed_value(), typed_value()});
    case Code::insert_element: {
      const Value vector = typed_value();
      if (!body_->type(vector).is_vector()) fail_damaged(here(), "an element has no vector");
      return out.pick(Op::insertelement,
                      {vector, value(body_->type(vector).element()), typed_value()});
    }
    case Code::shuffle: {
      const Value first = typed_value();
      return out.pick(Op::shufflevector, {first, value(body_->type(first)), typed_value()});
    }
    case Code::extract_value: {
      Value part = typed_value();
      do part = out.extract(part, out.checked_member(body_->type(part), record_->next(), here()));
      while (!record_->empty());
      return part;
    }
    case Code::insert_value: {
      const Value aggregate = typed_value();
      return insert_member(aggregate, typed_value(), out);
    }
    case Code::address: return read_address(out);
    case Code::phi: return read_phi(out);
    case Code::call: return read_call(out);
    case Code::allocate: return read_alloca(out);
    case Code::load:
    case Code::atomic_load:
    case Code::store:
    case Code::atomic_store:
    case Code::atomicrmw:
    case Code::cmpxchg:
    case Code::fence: return read_access(out);
    case Code::next_argument: fail(here(), "'va_arg' is not supported");
    case Code::indirect_br:
    case Code::call_br: fail(here(), "'indirectbr' and 'callbr' are not supported");
    case Code::invoke:
    case Code::resume:
    case Code::landing_pad:
    case Code::cleanup_ret:
    case Code::catch_ret:
    case Code::catch_pad:
    case Code::cleanup_pad:
    case Code::catch_switch: fail(here(), "exception handling is not supported");
    default: tables_.stream.fail_unknown(here(), "instruction", record_->code);
  }
}

Value FunctionReader::read_select(const Emitter& out) {
  const Operand if_true = operand();
  const uint32_t if_false = relative_id();
  const Value condition = typed_value();
  const Value first = make(if_true);
  const Value second = values_.typed(if_false, body_->type(first), here());
  return out.pick(Op::select, {condition, first, second}, flags(Op::select));
}

Value FunctionReader::read_address(const Emitter& out) {
  const ir::Flags own_flags = flags_of(Op::ptr_add, record_->next());
  const Type source = type();
  AddressEmitter address(out, typed_value(), source, own_flags);
  while (!record_->empty()) address.add_index(typed_value(), here());
  return address.finish();
}

// The type's own nesting bounds the recursion.
Value FunctionReader::insert_member(Value aggregate, Value member, const Emitter& out) {
  const Type type = body_->type(aggregate);
  const uint64_t index = out.checked_member(type, record_->next(), here());
  if (!record_->empty()) member = insert_member(out.extract(aggregate, index), member, out);
  return out.emit(Op::insertvalue, type, {aggregate, member}, index);
}

Value FunctionReader::read_phi(const Emitter& out) {
  const Type result = type();
  operands_.clear();
  blocks_.clear();
  while (record_->rest.size() >= 2) {
    const auto distance = static_cast<uint32_t>(decode_signed(record_->next()));
    operands_.push_back(values_.typed(values_.count() - distance, result, here()));
    blocks_.push_back(block_id());
  }
  const Value phi = out.emit(Op::phi, result, operands_, 0, flags(Op::phi));
  body_->set_blocks(phi, blocks_);
  phis_.push_back(phi);
  return phi;
}

void FunctionReader::read_branch(const Emitter& out) {
  const ir::BlockId first = block_id();
  if (record_->empty()) return body_->set_blocks(out.emit(Op::br, ir::kVoid, {}), {first});
  const ir::BlockId second = block_id();
  body_->set_blocks(out.emit(Op::cond_br, ir::kVoid, {value(ir::kI1)}), {first, second});
}

void FunctionReader::read_switch(const Emitter& out) {
  operands_.assign(1, value(type()));
  blocks_.assign(1, block_id());
  while (!record_->empty()) {
    operands_.push_back(values_.constant(record_->next(), here()));
    blocks_.push_back(block_id());
  }
  body_->set_blocks(out.emit(Op::switch_br, ir::kVoid, operands_), blocks_);
}

}  // namespace wk::llvm::bitcode
