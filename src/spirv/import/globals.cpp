#include "spirv/import/globals.h"

#include <algorithm>

#include "ir/fold.h"
#include "spirv/format/operations.h"
#include "spirv/format/type_rules.h"

namespace wk::spirv {
namespace {

using ir::Op;
using ir::Type;

constexpr unsigned kMaxNesting = 255;  // One of the specification's universal limits.
constexpr uint64_t kMaxTypeBytes = uint64_t{1} << 32;
constexpr size_t kMaxPoolSize = 1 << 24;

uint64_t saturated(uint64_t scalars) { return std::min(scalars, Globals::kMaxScalars + 1); }

}  // namespace

Meaning meaning_of(spv::Op opcode, Type result, Type operand) {
  using enum ir::Predicate;
  Meaning meaning{Op::undef};
  switch (opcode) {
#define WK_LANEWISE(name, form, result, operands, op, ...) \
  case spv::Op##name: meaning = {Op::op, __VA_ARGS__}; break;
#include "spirv/format/operations.def"
#undef WK_LANEWISE
    default: break;
  }
  const bool resizes = meaning.op == Op::zext || meaning.op == Op::sext || meaning.op == Op::fpext;
  if (resizes && result.width() < operand.width())
    return {result.is_float() ? Op::fptrunc : Op::trunc};
  return resizes && result == operand ? Meaning{Op::bitcast} : meaning;
}

Globals::Globals(const Binary& binary) : binary_(binary), nodes_(binary.bound()) {
  for (const Instruction& instruction : binary.instructions()) {
    if (instruction.opcode == spv::OpFunction) break;
    if (instruction.opcode == spv::OpTypeForwardPointer) add_type(binary[instruction[0]]);
    if (is_type(instruction.opcode)) add_type(instruction);
    if (is_constant(instruction.opcode)) add_constant(instruction);
  }
}

void Globals::add_type(const Instruction& type) {
  Node& node = nodes_[type.result];
  const auto scalar = [&](Type held, uint32_t bytes) {
    node = {.scalar = held, .alignment = bytes, .scalars = 1, .size = bytes};
  };
  switch (type.opcode) {
    case spv::OpTypeBool: return scalar(ir::kI1, 4);
    case spv::OpTypeInt: return scalar(Type::integer(type[0]), type[0] / 8);
    case spv::OpTypeFloat:
      return scalar(type[0] == 16 ? ir::kF16 : type[0] == 32 ? ir::kF32 : ir::kF64, type[0] / 8);
    case spv::OpTypePointer: return scalar(ir::kI64, 8);
    case spv::OpTypeStruct: add_structure(type); break;
    case spv::OpTypeVector:
    case spv::OpTypeMatrix:
    case spv::OpTypeArray:
    case spv::OpTypeRuntimeArray:
      node = nodes_[type[0]];
      node.members = type.opcode == spv::OpTypeArray ? bits(type[1]) : type[1];
      if (type.opcode == spv::OpTypeArray && (node.members == 0 || node.members > INT32_MAX)) {
        fail(type.location, "an array cannot have {} elements", node.members);
      }
      node.scalars = saturated(node.scalars * node.members);
      node.size = node.members * stride({type.result});
      break;
    default: return;
  }
  if (++node.nesting > kMaxNesting) fail(type.location, "types nest at most {} deep", kMaxNesting);
  if (node.size >= kMaxTypeBytes) fail(type.location, "a type must be smaller than 4 GiB");
}

void Globals::add_structure(const Instruction& type) {
  Node& node =
      nodes_[type.result] = {.first = static_cast<uint32_t>(pool_.size()), .members = type.size()};
  for (uint32_t i = 0; i < type.size(); ++i) {
    const Node& part = nodes_[type[i]];
    const auto given = binary_.decoration(type.result, spv::DecorationOffset, i);
    pool_.push_back(given ? *given : align_up(node.size, part.alignment));
    pool_.push_back(node.scalars);
    const Member placed = member({type.result}, i);
    node.size = std::max(node.size, placed.offset + size(placed.stored));
    node.scalars = saturated(node.scalars + part.scalars);
    node.alignment = std::max(node.alignment, part.alignment);
    node.nesting = std::max(node.nesting, part.nesting);
  }
}

uint64_t Globals::size(Stored stored) const {
  const Instruction& type = binary_[stored.type];
  if (type.opcode != spv::OpTypeMatrix || stored.matrix_stride == 0)
    return nodes_[stored.type].size;
  const uint64_t rows = member_count(type[0]);
  const auto [lines, length] =
      stored.is_row_major ? std::pair(rows, uint64_t{type[1]}) : std::pair(uint64_t{type[1]}, rows);
  return (lines - 1) * stored.matrix_stride + length * alignment(stored.type);
}

uint64_t Globals::stride(Stored stored) const {
  const Instruction& type = binary_[stored.type];
  if (stored.matrix_stride != 0 &&
      (type.opcode == spv::OpTypeMatrix || type.opcode == spv::OpTypeVector)) {
    const bool crosses_lines = (type.opcode == spv::OpTypeMatrix) != stored.is_row_major;
    return crosses_lines ? stored.matrix_stride : alignment(stored.type);
  }
  if (const auto given = binary_.decoration(stored.type, spv::DecorationArrayStride)) return *given;
  return align_up(nodes_[type[0]].size, alignment(type[0]));
}

Member Globals::member(Stored stored, uint64_t index) const {
  const Instruction& type = binary_[stored.type];
  if (type.opcode != spv::OpTypeStruct) {
    return {{type[0], stored.matrix_stride, stored.is_row_major}, index * stride(stored)};
  }
  return {
      {type[index], binary_.decoration(stored.type, spv::DecorationMatrixStride, index).value_or(0),
       binary_.decoration(stored.type, spv::DecorationRowMajor, index).has_value()},
      pool_[nodes_[stored.type].first + 2 * index]};
}

uint64_t Globals::descend(const Instruction& user, Id& type,
                          std::span<const uint32_t> indices) const {
  uint64_t first = 0;
  for (const uint32_t index : indices) {
    if (index >= member_count(type)) fail(user.location, "the index {} is out of range", index);
    const Id part = member_type(binary_, type, index);
    first += binary_[type].opcode == spv::OpTypeStruct ? pool_[nodes_[type].first + 2 * index + 1]
                                                       : index * scalar_count(part);
    type = part;
  }
  return first;
}

void Globals::append(Id constant, uint64_t first, uint64_t count) {
  for (uint64_t i = 0; i < count; ++i) pool_.push_back(bits(constant, first + i));
}

void Globals::add_constant(const Instruction& constant) {
  if (constant.opcode == spv::OpConstantNull) return;
  if (scalar_count(constant.type) > kMaxScalars || pool_.size() > kMaxPoolSize) {
    fail(constant.location, "a constant has at most {} scalars, and all together {}", kMaxScalars,
         kMaxPoolSize);
  }
  const size_t first = pool_.size();
  if (const auto scalar = binary_.constant(constant.result)) {
    pool_.push_back(*scalar & low_bits(scalar_type(constant.type).width()));
  } else if (constant.opcode == spv::OpSpecConstantOp) {
    fold({static_cast<spv::Op>(constant[0]), constant.type, constant.result, constant.location,
          constant.from(1)});
  } else if (constant.opcode != spv::OpConstantSampler) {
    for (const Id part : constant.operands) append(part, 0, scalar_count(binary_[part].type));
  }
  nodes_[constant.result] = {.first = static_cast<uint32_t>(first),
                             .scalars = pool_.size() - first};
}

void Globals::fold(const Instruction& constant) {
  const uint64_t count = scalar_count(constant.type);
  const uint64_t first_count = scalar_count(binary_[constant[0]].type);
  Id whole = binary_[constant[0]].type;
  if (constant.opcode == spv::OpCompositeExtract) {
    check_types(binary_, constant, nullptr);
    return append(constant[0], descend(constant, whole, constant.from(1)), count);
  }
  if (constant.opcode == spv::OpVectorShuffle) {
    for (const uint32_t lane : constant.from(2)) {
      lane < first_count ? append(constant[0], lane, 1)
                         : append(constant[1], lane - first_count, 1);
    }
    return;
  }
  if (constant.opcode != spv::OpCompositeInsert && constant.opcode != spv::OpSelect &&
      !lanewise(constant.opcode)) {
    fail(constant.location, "Op{} cannot make a specialization constant", constant.name());
  }
  check_types(binary_, constant, nullptr);
  if (constant.opcode == spv::OpCompositeInsert) {
    const uint64_t at = descend(constant, whole = constant.type, constant.from(2));
    append(constant[1], 0, at);
    append(constant[0], 0, first_count);
    return append(constant[1], at + first_count, count - at - first_count);
  }
  for (uint64_t lane = 0; lane < count; ++lane) {
    pool_.push_back(
        constant.opcode == spv::OpSelect
            ? bits(constant[bits(constant[0], first_count > 1 ? lane : 0) != 0 ? 1 : 2], lane)
            : fold_lane(constant, lane) & low_bits(scalar_type(constant.type).width()));
  }
}

uint64_t Globals::fold_lane(const Instruction& operation, uint64_t lane) const {
  const Type result = scalar_type(operation.type);
  const Type operand = scalar_type(binary_[operation[0]].type);
  const std::array x{bits(operation[0], lane), bits(operation[1], lane)};
  const auto apply = [&](Op op, uint64_t imm = 0) {
    return ir::fold_scalar(op, result, operand, std::span(x).first(operation.size()), imm)
        .value_or(0);
  };
  const auto [op, predicate] = meaning_of(operation.opcode, result, operand);
  if (op == Op::bitcast) return x[0];
  if (op != Op::undef) return apply(op, static_cast<uint64_t>(predicate));
  switch (operation.opcode) {
    case spv::OpSNegate: return -x[0];
    case spv::OpNot:
    case spv::OpLogicalNot: return ~x[0];
    case spv::OpSMod: {
      const uint64_t rest = apply(Op::srem);
      return rest != 0 && sign_extend(rest ^ x[1], result.width()) < 0 ? rest + x[1] : rest;
    }
    default:
      fail(operation.location, "Op{} cannot make a specialization constant", operation.name());
  }
}

}  // namespace wk::spirv
