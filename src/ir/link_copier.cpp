#include "ir/link_copier.h"

namespace wk::ir {

GlobalId GlobalCopier::global(GlobalId original) {
  if (original.id >= globals_.size()) globals_.resize(from_.globals.size());
  if (!globals_[original]) globals_[original] = stand_in_(original);
  return globals_[original];
}

Type GlobalCopier::type(Type original) {
  if (original.is_aggregate()) return aggregate(original);
  if (original.is_pointer() &&
      from_.layout.scalar_bits(original) != to_.layout.scalar_bits(original)) {
    fail(location_.value_or(Location{}), "the library gives {} another size than this module does",
         from_.layout.name_of(original));
  }
  return original;
}

Type GlobalCopier::aggregate(Type original) {
  const uint32_t index = original.aggregate_index();
  if (index >= aggregates_.size()) aggregates_.resize(index + 1);
  if (!aggregates_[index].is_void()) return aggregates_[index];

  const Layout& layout = from_.layout;
  Type copy;
  bool is_alike = true;
  if (original.kind() == TypeKind::array) {
    copy = to_.layout.array(type(layout.member(original, 0)), layout.member_count(original));
  } else {
    std::vector<Type> members(layout.member_count(original));
    for (size_t i = 0; i < members.size(); ++i) members[i] = type(layout.member(original, i));
    copy = to_.layout.structure(members, layout.is_packed(original));
    for (size_t i = 0; i < members.size(); ++i)
      is_alike &= layout.member_offset(original, i) == to_.layout.member_offset(copy, i);
  }
  // Addresses are byte offsets by now, so they hold for one layout only.
  if (!is_alike || layout.alloc_size(original) != to_.layout.alloc_size(copy)) {
    fail(location_.value_or(Location{}), "the library lays out {} otherwise than this module does",
         layout.name_of(original));
  }
  return aggregates_[index] = copy;
}

Signature GlobalCopier::signature(Signature original) {
  original.result.type = type(original.result.type);
  for (Parameter& parameter : original.parameters) {
    parameter.type = type(parameter.type);
    parameter.pointee = type(parameter.pointee);
  }
  return original;
}

Global GlobalCopier::header(const Global& original) {
  Global copy{.name = original.name,
              .location = location_.value_or(original.location),
              .linkage = original.linkage,
              .visibility = original.visibility,
              .space = original.space,
              .alignment = original.alignment,
              .is_used = original.is_used,
              .comdat = original.comdat,
              .type = type(original.type),
              .is_constant = original.is_constant,
              .externally_initialized = original.externally_initialized};
  if (!original.function) return copy;
  // Naming every member makes a new one a compile error here, not a lost attribute.
  const auto& [shape, names, flags, cpu, max_group, group, min_waves, max_waves, sgprs, vgprs,
               aliasing, body] = *original.function;
  copy.function = std::make_unique<Function>(Function{
      signature(shape), names, flags, cpu, max_group, group, min_waves, max_waves, sgprs, vgprs});
  return copy;
}

// Its operands and blocks are still the original's.
Value GlobalCopier::record(const Bodies& bodies, Value original) {
  const Body& from = bodies.from;
  uint64_t imm = from.imm(original);
  if (from.op(original) == Op::call) {
    if (imm >= signatures_.size()) signatures_.resize(from_.signatures.size());
    std::optional<uint32_t>& index = signatures_[imm];
    if (!index) {
      index = to_.signatures.size();
      to_.signatures.push_back(signature(from_.signatures[imm]));
    }
    imm = *index;
  } else if (from.op(original) == Op::inline_asm) {
    to_.inline_asm.push_back(from_.inline_asm[imm]);
    imm = to_.inline_asm.size() - 1;
  }
  return bodies.to.create(from.op(original), type(from.type(original)), from.operands(original),
                          imm, from.flags(original), location_.value_or(from.location(original)));
}

Value GlobalCopier::constant(const Bodies& bodies, Value original) {
  const auto& [from, to, copies] = bodies;
  original = from.resolved(original);
  Value& copy = copies[original];
  if (copy) return copy;
  const Type own_type = type(from.type(original));
  switch (from.op(original)) {
    case Op::constant: return copy = to.constant(own_type, from.imm(original));
    case Op::zero: return copy = to.zero(own_type);
    case Op::undef: return copy = to.undef(own_type);
    case Op::data: return copy = to.data(own_type, from.bytes(original));
    case Op::global_address:
      return copy = to.global_address(own_type, global(from.global(original)));
    default:
      copy = record(bodies, original);
      for (Value& operand : to.operands(copy)) operand = constant(bodies, operand);
      return copy;
  }
}

void GlobalCopier::copy_body(const Function& original, Function& copy) {
  const Body& from = original.body;
  Body& to = copy.body;
  Table<Value, Value> copies(from.value_count());
  const Bodies bodies{from, to, copies};
  to.reserve(from.value_count());
  for (Value v{0}; v.id < from.argument_count(); ++v.id)
    copies[v] = to.add_argument(type(from.type(v)), location_.value_or(from.location(v)));
  while (to.block_count() < from.block_count()) {
    const BlockId block = to.add_block();
    for (const Value v : from.instructions(block)) {
      to.insert(copies[v] = record(bodies, v), block);
      if (from.op(v) == Op::phi || traits(from.op(v)).has(Trait::terminator))
        to.set_blocks(copies[v], from.blocks(v));
    }
  }
  for (BlockId block{0}; block.id < to.block_count(); ++block.id) {
    for (const Value v : to.instructions(block)) {
      for (Value& operand : to.operands(v)) operand = constant(bodies, operand);
    }
  }

  const Table<Value, uint8_t>& classes = original.aliasing.classes;
  copy.aliasing.disjoint = original.aliasing.disjoint;
  if (classes.size() > 0) copy.aliasing.classes.assign(to.value_count());
  for (Value v{0}; v.id < std::min(classes.size(), copies.size()); ++v.id) {
    if (copies[v]) copy.aliasing.classes[copies[v]] = classes[v];
  }
}

void GlobalCopier::copy_definition(GlobalId original, GlobalId copy) {
  const Global& global = from_.globals[original];
  if (global.function) {
    copy_body(*global.function, *to_.globals[copy].function);
  } else if (global.initializer) {
    constants_.resize(from_.constants.value_count());
    const Value value = constant({from_.constants, to_.constants, constants_}, global.initializer);
    to_.globals[copy].initializer = value;
  }
}

}  // namespace wk::ir
