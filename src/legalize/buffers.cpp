// Buffer resources, and the fat pointers that pair one with an offset. Every access through either
// becomes a plain load, store or atomic, whose pointer carries the resource.
#include "ir/buffers.h"

#include "legalize/legalizer.h"
#include "legalize/wide_integers.h"

namespace wk::legalize {

using ir::kI32;
using ir::Op;
using ir::Type;
using ir::Value;

namespace {

constexpr unsigned kResourceBits = 128;
constexpr Type kFatInteger = Type::integer(PieceLayout::kFatPointerBits);

Term as_offset_piece(Term offset) { return join(offset, offset.folder->undef(kI32)); }

}  // namespace

// A module's data layout may leave these spaces out, which makes their pointers 64 bits wide.
void Legalizer::check_buffer_pointer(Type type) const {
  if (!type.is_pointer()) return;
  const AddressSpace space = type.address_space();
  const unsigned bits =
      space == AddressSpace::buffer_fat ? PieceLayout::kFatPointerBits : kResourceBits;
  if ((space == AddressSpace::buffer_fat || space == AddressSpace::buffer_resource) &&
      layout_.bits(type) == bits) {
    return;
  }
  fail(location(),
       "a buffer needs a 160-bit pointer in address space 7 or a 128-bit one in address space 8");
}

Legalizer::Address Legalizer::buffer_address(Value access, ir::List<Term> descriptor, Term offset) {
  Sum sum = split_index(offset, 1);
  if (offset.is_constant()) sum = {offset.like(0), offset.imm()};
  return {.base = sum.variable,
          .offset = static_cast<int64_t>(sum.constant),
          .space = AddressSpace::buffer_fat,
          .buffer = keep(descriptor),
          .access = access};
}

Legalizer::Address Legalizer::fat_address(Value access) {
  check_buffer_pointer(operand_type(access, 0));
  const Pieces fat = operand(access, 0);
  return buffer_address(access,
                        {fat[0].low(), fat[0].high(), fat[1].low(), fat[1].high(), folder_.i32(0)},
                        fat[2].low());
}

Term Legalizer::buffer_pointer(const Address& address, Value distance) {
  std::vector<Value> operands{address.base.value, distance};
  for (const Term x : address.buffer) operands.push_back(x.value);
  const Value pointer = folder_.builder().emit(Op::ptr_add, Type::pointer(address.space), operands,
                                               address.cache_policy);
  result_.buffer_accesses.push_back({address.access, pointer});
  return folder_.term(pointer);
}

// (base, stride, records, flags)
void Legalizer::lower_make_resource(Value v, Terms& out) {
  check_buffer_pointer(source_.type(v));
  const Term base = operand(v, 0)[0];
  if (layout_.bits(operand_type(v, 0)) != 64) unsupported(v);
  out.push_back(join(base.low(), (base.high() & 0xffff) | operand(v, 1)[0] << 16));
  out.push_back(join(operand(v, 2)[0].low(), operand(v, 3)[0]));
  if (layout_.is_fat_pointer(source_.type(v))) out.push_back(as_offset_piece(folder_.i32(0)));
}

Terms Legalizer::resource_dwords(Value v, unsigned index) {
  check_buffer_pointer(operand_type(v, index));
  Terms dwords;
  layout_.pack(operand_type(v, index), operand(v, index), dwords);
  return dwords;
}

// (resource, offset, policy). Nothing writes such a buffer while the kernel runs.
void Legalizer::lower_scalar_buffer_load(Value v, Terms& out) {
  Terms descriptor = resource_dwords(v, 0);
  descriptor.push_back(folder_.i32(0));
  Address address = buffer_address(v, descriptor, operand(v, 1)[0]);
  address.cache_policy = operand(v, 2)[0].imm();
  if (address.cache_policy == 0) address.space = AddressSpace::buffer_resource;
  load(source_.type(v), address, {.align_log2 = 2, .flags = ir::AccessFlag::invariant}, out);
}

void Legalizer::lower_buffer_access(Value v, Terms& out) {
  const Op op = source_.op(v);
  const ir::BufferOperands places(source_, v);
  Terms descriptor = resource_dwords(v, places.resource);
  descriptor.push_back(operand(v, places.soffset())[0]);
  if (places.has_index()) descriptor.push_back(operand(v, places.index())[0]);
  Address address = buffer_address(v, descriptor, operand(v, places.offset())[0]);
  address.cache_policy = operand(v, places.policy)[0].imm();

  const Type type = op == Op::buffer_store ? operand_type(v, 0) : source_.type(v);
  const uint64_t bytes = module_.layout.store_size(type);
  ir::MemoryAccess access = source_.access(v);
  access.align_log2 = bytes == 8 ? 3 : 2;
  access.scope = Scope::single_thread;  // The policy alone says how far the access reaches.
  access.flags.set(ir::AccessFlag::is_volatile,
                   (address.cache_policy & ir::BufferOperands::kVolatile) != 0);
  if (op == Op::buffer_store) return store(type, operand(v, 0), address, access);
  if (op == Op::buffer_ordered_load && std::has_single_bit(bytes) && bytes <= 8 &&
      access.is_simple()) {
    access.ordering = Ordering::unordered;
  }
  if (op < Op::buffer_store) return load(type, address, access, out);

  if (bytes != 4 && bytes != 8) unsupported(v);
  access.ordering = Ordering::monotonic;
  const std::span<const Value> data = source_.operands(v);
  if (op == Op::buffer_atomic) return update(Op::atomicrmw, {data[0]}, address, access, out);
  update(Op::cmpxchg, {data[1], data[0]}, address, access, out);
}

// One lane of an operation that takes or gives a fat pointer.
void Legalizer::lower_fat_pointer(Value v, std::span<const Pieces> operands, Terms& out) {
  const Type from = operand_type(v, 0).element();
  const Type to = source_.type(v).element();
  const Pieces x = operands[0];
  const auto retyped = [&](Type before, Pieces pieces, Type after) {
    Terms dwords;
    Terms result;
    layout_.pack(before, pieces, dwords);
    layout_.unpack(after, dwords, result);
    return result;
  };
  const auto give = [&](Term offset) {
    out.insert(out.end(), {x[0], x[1], as_offset_piece(offset)});
  };
  switch (source_.op(v)) {
    case Op::ptr_add: return give(lower_ptr_add(v, x[2].low(), operands[1]));
    case Op::ptrmask: return give(x[2].low() & to_number(operands[1][0]).low());
    case Op::addrspacecast: {
      check_buffer_pointer(to);
      // Null and undefined pointers may come from any space.
      const Op origin = source_.op(source_.operand(v, 0));
      if (origin == Op::undef || (origin == Op::constant && x[0].is(0))) {
        out.insert(out.end(), layout_.per_lane(to), folder_.constant(ir::kI64, 0));
        return;
      }
      check_buffer_pointer(from);
      if (layout_.is_fat_pointer(to)) return give(folder_.i32(0));
      out.insert(out.end(), {x[0], x[1]});
      return;
    }
    case Op::icmp:
      return out.push_back(compare_wide_integers(source_.predicate(v), kFatInteger.width(),
                                                 retyped(from, x, kFatInteger),
                                                 retyped(from, operands[1], kFatInteger)));
    case Op::ptrtoint:
      return resize_integer(retyped(from, x, kFatInteger), kFatInteger.width(), to.width(), false,
                            out);
    case Op::inttoptr: {
      Terms number;
      resize_integer(x, from.width(), kFatInteger.width(), false, number);
      std::ranges::copy(retyped(kFatInteger, number, to), std::back_inserter(out));
      return;
    }
    default: unsupported(v);
  }
}

}  // namespace wk::legalize
