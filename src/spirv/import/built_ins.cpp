// The built-in inputs, from AMD's ids and hidden arguments.
#include <bit>

#include "spirv/import/importer.h"

namespace wk::spirv {

using ir::kI32;
using ir::Op;

Number Importer::local_index() {
  const std::vector<Number> id = built_in(spv::BuiltInLocalInvocationId);
  return (id[2] * entry_.group_size[1] + id[1]) * entry_.group_size[0] + id[0];
}

Number Importer::lane_index() {
  const Number all = constant(kI32, -1);
  const Number low = all.apply(Op::mbcnt_lo, 0);
  return waves_.size == 32 ? low : all.apply(Op::mbcnt_hi, low);
}

std::vector<Number> Importer::built_in(uint32_t which) {
  std::vector<Number> parts;
  const auto each_axis = [&](auto formula) {
    for (unsigned axis = 0; axis < 3; ++axis) parts.push_back(formula(axis));
    return parts;
  };
  const auto along = [&](Op x, unsigned axis) {
    return emit(static_cast<Op>(static_cast<unsigned>(x) + axis), kI32);
  };
  const auto local_id = [&](unsigned axis) {
    return entry_.group_size[axis] == 1 ? constant(kI32, 0) : along(Op::workitem_id_x, axis);
  };
  const auto mask = [&](Number lanes) {
    give_mask(lanes, parts);
    return parts;
  };
  switch (which) {
    case spv::BuiltInLocalInvocationId: return each_axis(local_id);
    case spv::BuiltInWorkgroupId:
      return each_axis([&](unsigned axis) { return along(Op::workgroup_id_x, axis); });
    case spv::BuiltInWorkgroupSize:
      return each_axis([&](unsigned axis) { return constant(kI32, entry_.group_size[axis]); });
    case spv::BuiltInGlobalInvocationId:
      return each_axis([&](unsigned axis) {
        const Number first = along(Op::workgroup_id_x, axis) * entry_.group_size[axis];
        return first + local_id(axis);
      });
    case spv::BuiltInNumWorkgroups: {
      // The hidden arguments start with the numbers of whole groups.
      const Pointer hidden{
          emit(Op::implicitarg_ptr, ir::Type::pointer(AddressSpace::constant)).value};
      return each_axis([&](unsigned axis) {
        return emit(Op::load, kI32, {address(hidden, 4 * axis)},
                    std::bit_cast<uint64_t>(ir::MemoryAccess{.align_log2 = 2}));
      });
    }
    case spv::BuiltInLocalInvocationIndex: return {local_index()};
    case spv::BuiltInSubgroupSize: return {constant(kI32, waves_.size)};
    case spv::BuiltInNumSubgroups:
      return {constant(kI32, divide_up(kernel_.max_group_size, waves_.size))};
    case spv::BuiltInSubgroupId: return {(local_index() / waves_.size).apply(Op::readfirstlane)};
    case spv::BuiltInSubgroupLocalInvocationId: return {lane_index()};
    case spv::BuiltInSubgroupEqMask: return mask(lanes_below(lane_index()) + 1);
    case spv::BuiltInSubgroupLtMask: return mask(lanes_below(lane_index()));
    case spv::BuiltInSubgroupGeMask: return mask(~lanes_below(lane_index()));
    case spv::BuiltInSubgroupLeMask: return mask(lanes_below(lane_index()) << 1 | 1);
    case spv::BuiltInSubgroupGtMask: return mask(~lanes_below(lane_index()) << 1);
    default: refuse("reads an input that compute shaders do not have");
  }
}

}  // namespace wk::spirv
