// What a kernel written for AMD asks of its machine: ids, arguments, barriers and other lanes.
#include "ir/builtins.h"
#include "ir/inline_asm.h"
#include "ir/lane_patterns.h"
#include "spirv/codegen/emitter.h"
#include "spirv/codegen/indirect_calls.h"

namespace wk::spirv {

using ir::kI32;
using ir::kI64;
using ir::Op;
using ir::Type;

namespace {

constexpr uint32_t kDisabledLane = 2 * ir::kNoLane;

}  // namespace

Id Emitter::read_input(spv::BuiltIn built_in, unsigned lanes, unsigned lane) {
  const Type type = lanes == 1 ? kI32 : Type::vector(kI32, lanes);
  const Id whole = emit(spv::OpLoad, type, {declarations_.input(built_in, lanes)});
  return lanes == 1 ? whole : extract(whole, type, lane);
}

Id Emitter::pushed_dword(size_t offset) {
  const Id pointer = writer_.pointer_type(spv::StorageClassPushConstant, declarations_.type(kI32));
  return emit(spv::OpLoad, kI32,
              {writer_.value(spv::OpAccessChain, pointer,
                             {declarations_.push_constants(), u32(offset / 4)})});
}

Id Emitter::pushed_address(size_t offset, uint64_t addend) {
  return add_offset(join({pushed_dword(offset), pushed_dword(offset + 4)}, kI64), kI64, addend);
}

// The lane that this one reads, from a table: kNoLane if there is none, or kDisabledLane.
Id Emitter::pattern_source(Value v) {
  const bool is_dpp = body_.op(v) == Op::update_dpp;
  const auto field = [&](unsigned index) {
    if (body_.op(body_.operand(v, index)) != Op::constant)
      fail(body_.location(v), "this pattern of lanes must be a constant");
    return body_.imm(body_.operand(v, index));
  };
  std::vector<uint32_t> sources;
  for (unsigned lane = 0; lane < output_.wave_size; ++lane) {
    const auto source =
        is_dpp ? ir::dpp_source(field(2), lane) : ir::swizzle_source(field(1), lane);
    if (!source) fail(body_.location(v), "this pattern of lanes is not supported on Vulkan");
    const bool is_enabled = !is_dpp || (field(3) >> lane / ir::kRowLanes &
                                        field(4) >> lane % ir::kRowLanes / 4 & 1) != 0;
    sources.push_back(!is_enabled                   ? kDisabledLane
                      : *source < output_.wave_size ? *source
                                                    : ir::kNoLane);
  }
  const Id entry = writer_.value(
      spv::OpAccessChain, writer_.pointer_type(spv::StorageClassPrivate, declarations_.type(kI32)),
      {declarations_.table(sources), read_input(spv::BuiltInSubgroupLocalInvocationId, 1, 0)});
  return emit(spv::OpLoad, kI32, {entry});
}

Id Emitter::write_cross_lane(Value v) {
  uses_waves_ = true;
  writer_.require(spv::CapabilityGroupNonUniformBallot);
  const Id subgroup = u32(spv::ScopeSubgroup);
  const auto lane_number = [&](Id number) {
    return emit(spv::OpBitwiseAnd, kI32, {number, u32(output_.wave_size - 1)});
  };
  const auto shuffle = [&](Id data, Id lane) {
    writer_.require(spv::CapabilityGroupNonUniformShuffle);
    return emit(spv::OpGroupNonUniformShuffle, kI32, {subgroup, data, lane_number(lane)});
  };
  const auto own_lane = [&] { return read_input(spv::BuiltInSubgroupLocalInvocationId, 1, 0); };
  switch (body_.op(v)) {
    case Op::ballot: {
      const Type quad = Type::vector(kI32, 4);
      const Id mask = emit(spv::OpGroupNonUniformBallot, quad, {subgroup, operand(v, 0)});
      const Id low = extract(mask, quad, 0);
      return body_.type(v) == kI32 ? low : join({low, extract(mask, quad, 1)}, kI64);
    }
    case Op::inverse_ballot: {
      const Type type = operand_type(v, 0);
      const Id shifted = emit(spv::OpShiftRightLogical, type, {operand(v, 0), own_lane()});
      const Id bit = emit(spv::OpBitwiseAnd, type, {shifted, declarations_.constant(type, 1)});
      return emit(spv::OpINotEqual, ir::kI1, {bit, declarations_.constant(type, 0)});
    }
    case Op::readfirstlane:
      return emit(spv::OpGroupNonUniformBroadcastFirst, kI32, {subgroup, operand(v, 0)});
    case Op::readlane: return shuffle(operand(v, 0), operand(v, 1));
    case Op::ds_bpermute:
      return shuffle(operand(v, 1), emit(spv::OpShiftRightLogical, kI32, {operand(v, 0), u32(2)}));
    case Op::update_dpp:
    case Op::ds_swizzle: {
      const bool is_dpp = body_.op(v) == Op::update_dpp;
      const Id source = pattern_source(v);
      const Id active = emit(spv::OpGroupNonUniformBallot, Type::vector(kI32, 4),
                             {subgroup, declarations_.constant(ir::kI1, 1)});
      const Id is_read = emit(spv::OpLogicalAnd, ir::kI1,
                              {emit(spv::OpULessThan, ir::kI1, {source, u32(ir::kNoLane)}),
                               emit(spv::OpGroupNonUniformBallotBitExtract, ir::kI1,
                                    {subgroup, active, lane_number(source)})});
      Id otherwise = is_dpp ? operand(v, 0) : u32(0);
      if (is_dpp && !body_.is_constant(body_.operand(v, 5), 0)) {
        const Id is_disabled = emit(spv::OpIEqual, ir::kI1, {source, u32(kDisabledLane)});
        otherwise = emit(spv::OpSelect, kI32, {is_disabled, otherwise, u32(0)});
      }
      return emit(spv::OpSelect, kI32,
                  {is_read, shuffle(operand(v, is_dpp ? 1 : 0), source), otherwise});
    }
    case Op::writelane: {
      const Id is_mine = emit(spv::OpIEqual, ir::kI1, {own_lane(), lane_number(operand(v, 1))});
      return emit(spv::OpSelect, kI32, {is_mine, operand(v, 0), operand(v, 2)});
    }
    default: {
      const Id below =
          read_input(spv::BuiltInSubgroupLtMask, 4, body_.op(v) == Op::mbcnt_hi ? 1 : 0);
      const Id counted = emit(spv::OpBitwiseAnd, kI32, {operand(v, 0), below});
      return emit(spv::OpIAdd, kI32, {emit(spv::OpBitCount, kI32, {counted}), operand(v, 1)});
    }
  }
}

// Libraries use empty assembly to stop the optimizer, with the result tied to the operand.
Id Emitter::write_inline_asm(Value v) {
  const ir::InlineAsm& assembly = output_.plan.module().inline_asm[body_.imm(v)];
  const bool is_tied = assembly.constraints.find(",0") != std::string::npos &&
                       body_.operands(v).size() == 2 && operand_type(v, 0) == body_.type(v);
  if (!ir::holds_no_instruction(assembly.text) || (!is_tied && !body_.type(v).is_void())) {
    fail(body_.location(v), "Vulkan cannot run AMD's inline assembly");
  }
  return is_tied ? operand(v, 0) : 0;
}

Id Emitter::write_intrinsic(Value v) {
  const Op op = body_.op(v);
  const auto axis_from = [&](Op x) { return static_cast<unsigned>(op) - static_cast<unsigned>(x); };
  constexpr size_t kArguments = offsetof(PushConstants, arguments);
  constexpr size_t kHidden = offsetof(PushConstants, hidden_arguments);
  switch (op) {
    case Op::workitem_id_x:
    case Op::workitem_id_y:
    case Op::workitem_id_z:
      return read_input(spv::BuiltInLocalInvocationId, 3, axis_from(Op::workitem_id_x));
    case Op::workgroup_id_x:
    case Op::workgroup_id_y:
    case Op::workgroup_id_z: {
      const unsigned axis = axis_from(Op::workgroup_id_x);
      return emit(spv::OpIAdd, kI32,
                  {read_input(spv::BuiltInWorkgroupId, 3, axis),
                   pushed_dword(offsetof(PushConstants, first_group) + 4 * axis)});
    }
    case Op::kernarg_dword:
      if (body_.imm(v) < sizeof(PushConstants::first_arguments)) {
        return pushed_dword(offsetof(PushConstants, first_arguments) + body_.imm(v));
      }
      return load({AddressSpace::constant, pushed_address(kArguments, body_.imm(v)), {2}}, kI32);
    case Op::kernarg_segment_ptr: return pushed_address(kArguments);
    case Op::implicitarg_ptr: return pushed_address(kHidden);
    case Op::dispatch_ptr: return pushed_address(kHidden, kDispatchPacketOffset);
    case Op::global_address:
      if (output_.plan.module().globals[body_.global(v)].function) {
        return declarations_.constant(kI64, function_address(body_.global(v)));
      }
      return pushed_address(offsetof(PushConstants, variables),
                            output_.plan.offset_of(body_.global(v)));
    case Op::frame_address: return u32(frame_);
    case Op::aperture:
      return u32(static_cast<AddressSpace>(body_.imm(v)) == AddressSpace::local ? kSharedAperture
                                                                                : kPrivateAperture);
    // Nothing can stop a compute shader, so the launch fails once it has ended.
    case Op::trap:
      store({AddressSpace::global, pushed_address(kHidden, kTrapFlagOffset), {2}}, kI32, u32(1));
      return 0;
    case Op::fence: write_fence(v); return 0;
    case Op::barrier:
    case Op::barrier_wait:
    case Op::wave_barrier: {
      uses_waves_ |= op == Op::wave_barrier;
      const Id scope = u32(op == Op::wave_barrier ? spv::ScopeSubgroup : spv::ScopeWorkgroup);
      writer_.statement(spv::OpControlBarrier,
                        {scope, u32(spv::ScopeWorkgroup), semantics_of(true, true)});
      return 0;
    }
    case Op::barrier_signal:
    case Op::debugtrap:
    case Op::s_sleep:
    case Op::s_setprio:
    case Op::s_waitcnt: return 0;
    case Op::ballot:
    case Op::inverse_ballot:
    case Op::readfirstlane:
    case Op::readlane:
    case Op::writelane:
    case Op::ds_bpermute:
    case Op::update_dpp:
    case Op::ds_swizzle:
    case Op::mbcnt_lo:
    case Op::mbcnt_hi: return write_cross_lane(v);
    case Op::alloca:
      fail(body_.location(v), "on Vulkan an alloca needs a constant size, in the entry block");
    case Op::inline_asm: return write_inline_asm(v);
    default: fail(body_.location(v), "Vulkan has nothing like '{}'", operation_name(body_, v));
  }
}

}  // namespace wk::spirv
