// Operations that name a part of the machine, and reach the selector almost unchanged.
#include "legalize/legalizer.h"

namespace wk::legalize {

using ir::kI32;
using ir::kI64;
using ir::Op;
using ir::Type;
using ir::Value;

Term Legalizer::lower_workitem_id(Op op) {
  const auto dimension = static_cast<unsigned>(op) - static_cast<unsigned>(Op::workitem_id_x);
  const uint32_t required = function_.required_group_size[dimension];
  const uint32_t size = std::clamp(required != 0 ? required : function_.max_group_size, 1U, 1024U);
  if (size == 1) return folder_.i32(0);
  const Term id = folder_.emit(op, kI32, {});
  result_.known.set(id.value, analysis::KnownBits::at_most(size - 1));
  return id;
}

// `data_operands` is a bit set of the operands that have the result's type.
void Legalizer::lower_cross_lane(Value v, unsigned data_operands, Terms& out) {
  const Type type = source_.type(v);
  const size_t count = source_.operands(v).size();
  std::vector<Terms> registers(count);
  for (size_t i = 0; i < count; ++i)
    layout_.to_registers(operand_type(v, i), operand(v, i), registers[i]);
  Terms results;
  Terms operands(count);
  for (unsigned dword = 0; dword < layout_.register_count(type); ++dword) {
    for (size_t i = 0; i < count; ++i) operands[i] = registers[i][(data_operands >> i & 1) * dword];
    results.push_back(folder_.emit(source_.op(v), kI32, operands));
  }
  layout_.from_registers(type, results, out);
}

void Legalizer::lower_builtin(Value v, Terms& out) {
  Terms operands;
  for (size_t i = 0; i < source_.operands(v).size(); ++i) {
    const Pieces argument = operand(v, i);
    dwords_.clear();
    if (operand_type(v, i) == ir::kI1) {
      operands.push_back(argument[0]);
    } else {
      layout_.pack(operand_type(v, i), argument, dwords_);
      operands.push_back(bundle(dwords_));
    }
  }
  const Type type = source_.type(v);
  const Type result = bundle_type(layout_.register_count(type));
  unbundle(folder_.emit(source_.op(v), result, operands, source_.imm(v)), type, out);
}

bool Legalizer::lower_machine_intrinsic(Value v, Terms& out) {
  const Op op = source_.op(v);
  const Type type = source_.type(v);
  const auto give = [&](Term result) {
    out.push_back(result);
    return true;
  };
  switch (op) {
    case Op::workitem_id_x:
    case Op::workitem_id_y:
    case Op::workitem_id_z: return give(lower_workitem_id(op));
    case Op::implicitarg_ptr: return give(hidden_arguments());
    case Op::wavefrontsize: return give(folder_.i32(target_.wave_size()));
    case Op::groupstaticsize: return give(folder_.i32(placement_.local_bytes));
    case Op::is_shared:
    case Op::is_private: {
      const Term base = aperture(op == Op::is_shared ? AddressSpace::local : AddressSpace::scratch);
      return give(compare(ir::Predicate::eq, operand(v, 0)[0].high(), base));
    }
    case Op::ballot: {
      const Term mask = convert(op, operand(v, 0)[0], Type::integer(target_.wave_size()));
      resize_integer({&mask, 1}, target_.wave_size(), type.width(), false, out);
      return true;
    }
    case Op::inverse_ballot:
      if (operand_type(v, 0).width() != target_.wave_size()) unsupported(v);
      return give(convert(op, operand(v, 0)[0], ir::kI1));
    case Op::readfirstlane:
    case Op::readlane:
    case Op::ds_swizzle:
    case Op::mov_dpp8:
    case Op::permlane64: lower_cross_lane(v, 0b1, out); return true;
    case Op::ds_bpermute:
    case Op::ds_permute: lower_cross_lane(v, 0b10, out); return true;
    case Op::update_dpp:
    case Op::permlane16:
    case Op::permlanex16: lower_cross_lane(v, 0b11, out); return true;
    case Op::writelane: lower_cross_lane(v, 0b101, out); return true;
    case Op::builtin:
    case Op::wave_builtin:
    case Op::effect_builtin: lower_builtin(v, out); return true;
    case Op::make_buffer_rsrc: lower_make_resource(v, out); return true;
    case Op::s_buffer_load: lower_scalar_buffer_load(v, out); return true;
    case Op::buffer_load:
    case Op::buffer_ordered_load:
    case Op::buffer_store:
    case Op::buffer_atomic:
    case Op::buffer_cmpswap: lower_buffer_access(v, out); return true;
    case Op::cvt_pkrtz:
      unbundle(folder_.emit(op, kI32, {operand(v, 0)[0], operand(v, 1)[0]}), type, out);
      return true;
    case Op::kernarg_segment_ptr:
      if (!function_.is_kernel()) return give(folder_.constant(kI64, 0));
      break;
    case Op::trap:
      if (!target_.passes_queue_to_traps()) break;
      folder_.emit(op, type, {folder_.emit(Op::queue_ptr, kI64, {})});
      return true;
    case Op::mul_u24:
    case Op::mul_i24:
    case Op::ubfe:
    case Op::sbfe:
    case Op::sffbh:
      if (type != kI32) unsupported(v);
      break;
    case Op::workgroup_id_x:
    case Op::workgroup_id_y:
    case Op::workgroup_id_z:
    case Op::dispatch_ptr:
    case Op::dispatch_id:
    case Op::queue_ptr:
    case Op::mbcnt_lo:
    case Op::mbcnt_hi:
    case Op::perm:
    case Op::alignbyte: break;
    default:
      if (traits(op).has(ir::Trait::pure)) return false;
  }
  Terms operands;
  for (size_t i = 0; i < source_.operands(v).size(); ++i) operands.push_back(operand(v, i)[0]);
  const Term result =
      folder_.emit(op, type.is_void() ? type : layout_.piece_type(type), operands, source_.imm(v));
  return type.is_void() || give(result);
}

}  // namespace wk::legalize
