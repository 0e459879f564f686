// The instructions that allocate, access or order memory.
#include "llvm/bitcode/function_reader.h"

namespace wk::llvm::bitcode {

using ir::Op;
using ir::Type;
using ir::Value;
using Code = InstructionCode;

void FunctionReader::read_alignment(ir::MemoryAccess& access) {
  const uint32_t bytes = decode_alignment(record_->next(), here());
  if (bytes == 0) fail_damaged(here(), "an access has no alignment");
  access.align_log2 = std::countr_zero(bytes);
}

void FunctionReader::read_volatile(ir::MemoryAccess& access) {
  access.flags.set(ir::AccessFlag::is_volatile, record_->next() != 0);
}

Ordering FunctionReader::read_ordering() {
  using enum Ordering;
  constexpr Ordering kByCode[] = {unordered, monotonic, acquire, release, acq_rel, seq_cst};
  const uint64_t index = record_->next() - 1;
  if (index >= std::size(kByCode)) fail_damaged(here(), "an ordering is unknown");
  return kByCode[index];
}

void FunctionReader::read_ordering_and_scope(ir::MemoryAccess& access) {
  access.ordering = read_ordering();
  const uint64_t scope = record_->next();
  if (scope >= tables_.scope_names.size()) fail_damaged(here(), "a scope is not defined");
  set_scope(access, tables_.scope_names[scope], here());
}

Value FunctionReader::read_alloca(const Emitter& out) {
  const Type element = type();
  const Type count_type = type();
  const Value count = values_.typed(record_->next(), count_type, here());
  // | alignment, high: 3 | flags: 3 | alignment, low: 5 |
  const uint64_t bits = record_->next();
  const uint32_t alignment = decode_alignment((bits & 31) | (bits >> 8 & 7) << 5, here());
  const AddressSpace usual =
      tables_.has_data_layout ? out.layout().stack_space() : AddressSpace::flat;
  return out.allocate(element, count, alignment != 0 ? alignment : out.layout().alignment(element),
                      record_->empty() ? usual : address_space(record_->next(), here()));
}

Value FunctionReader::read_access(const Emitter& out) {
  const auto code = static_cast<Code>(record_->code);
  ir::MemoryAccess access;
  if (code == Code::fence) {
    read_ordering_and_scope(access);
    out.access(Op::fence, ir::kVoid, {}, access);
    return {};
  }
  const Operand address = operand();
  if (code == Code::atomicrmw) {
    const Value operands[] = {make(address), typed_value()};
    using enum ir::AtomicOp;
    constexpr ir::AtomicOp kByCode[] = {
        xchg, add,       sub,       bit_and,   nand,     bit_or,   bit_xor,
        max,  min,       umax,      umin,      fadd,     fsub,     fmax,
        fmin, uinc_wrap, udec_wrap, usub_cond, usub_sat, fmaximum, fminimum};
    const uint64_t operation = record_->next();
    if (operation >= std::size(kByCode))
      tables_.stream.fail_unknown(here(), "atomic operation", operation);
    access.atomic_op = kByCode[operation];
    read_volatile(access);
    read_ordering_and_scope(access);
    read_alignment(access);
    return out.access(Op::atomicrmw, body_->type(operands[1]), operands, access);
  }
  if (code == Code::cmpxchg) {
    const Value pointer = make(address);
    const Value expected = typed_value();
    const Value desired = value(body_->type(expected));
    read_volatile(access);
    read_ordering_and_scope(access);
    access.failure_ordering = read_ordering();
    record_->next();  // Whether it is weak.
    read_alignment(access);
    return out.compare_exchange(pointer, expected, desired, access);
  }
  const bool is_load = code == Code::load || code == Code::atomic_load;
  const Type loaded = is_load ? type() : ir::kVoid;
  const Value stored = is_load ? Value{} : typed_value();
  const Value pointer = make(address);
  read_alignment(access);
  read_volatile(access);
  if (code == Code::atomic_load || code == Code::atomic_store) read_ordering_and_scope(access);
  if (is_load) return out.access(Op::load, loaded, {pointer}, access);
  out.access(Op::store, ir::kVoid, {pointer, stored}, access);
  return {};
}

}  // namespace wk::llvm::bitcode
