#include "launch/plan.h"

#include "launch/archive.h"

MSGPACK_ADD_ENUM(wk::launch::Region::Kind)
MSGPACK_ADD_ENUM(wk::launch::Argument::Kind)
MSGPACK_ADD_ENUM(wk::launch::Stop::Kind)
WK_MEMBERS(launch::Region, x.kind, x.variable, x.name, x.parent, x.offsets, x.bytes,
           x.element_bytes, x.is_repeated, x.is_mapped, x.is_written, x.is_transient, x.floats)
WK_MEMBERS(launch::Argument, x.kind, x.region, x.offset, x.bytes)
WK_MEMBERS(launch::Stop, x.kind, x.text, x.is_quiet)
WK_MEMBERS(launch::Step, x.op, x.result_bits, x.operand_bits, x.imm, x.operands)
WK_MEMBERS(launch::Plan, x.regions, x.arguments, x.temporaries, x.stops, x.results, x.group_size,
           x.modules)
WK_MEMBERS(launch::Program, x.targets, x.kernels)

namespace wk::launch {

std::string write_program(const Program& program) { return to_bytes(program); }

Program read_program(std::string_view bytes) { return from_bytes<Program>(bytes); }

}  // namespace wk::launch
