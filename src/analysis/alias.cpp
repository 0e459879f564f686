#include "analysis/alias.h"

namespace wk::analysis {
namespace {

using ir::Op;
using ir::Value;

constexpr unsigned kMaxLoopNesting = 4;

// A pointer that a loop steps along stays in the object where it started.
Value start_of(const ir::Body& body, Addresses& addresses, Value base) {
  for (unsigned i = 0;
       i < kMaxLoopNesting && base && body.op(base) == Op::phi && body.operands(base).size() == 2;
       ++i) {
    const Value first = addresses.of(body.operand(base, 0)).base;
    const Value second = addresses.of(body.operand(base, 1)).base;
    if (first != base && second != base) break;
    base = first == base ? second : first;
  }
  return base;
}

Origin::Kind kind_of(const ir::Module& module, const ir::Function& function, Value object) {
  using enum Origin::Kind;
  const ir::Body& body = function.body;
  switch (body.op(object)) {
    case Op::alloca: return exclusive;
    case Op::argument:
      return function.signature.parameters[object.id].flags.has(ir::ParameterFlag::noalias)
                 ? exclusive
                 : argument;
    case Op::global_address: {
      // Local arrays of no size all start where the launch's own local memory does.
      const ir::Global& global = module.globals[body.global(object)];
      return global.function || module.layout.store_size(global.type) == 0 ? argument : variable;
    }
    default: return unknown;
  }
}

}  // namespace

Origin origin_of(const ir::Module& module, const ir::Function& function, Addresses& addresses,
                 const Address& address, AddressSpace space) {
  const Value object = start_of(function.body, addresses, address.base);
  if (!object) return {.space = space};
  // Memory is constant only if the access itself says so.
  const AddressSpace home = function.body.type(object).address_space();
  const bool is_telling = space == AddressSpace::flat && home != AddressSpace::constant &&
                          home != AddressSpace::constant_32bit;
  return {kind_of(module, function, object), is_telling ? home : space, object};
}

Origin Aliases::origin(Value access) {
  const Value pointer = function_.body.operand(access, 0);
  return origin_of(module_, function_, addresses_, addresses_.of(pointer),
                   function_.body.type(pointer).address_space());
}

bool Aliases::may_overlap(Value a, Value b) {
  if (!may_ever_overlap(a, b)) return false;
  const ir::Body& body = function_.body;
  const auto size = [&](Value access) {
    return static_cast<int64_t>(module_.layout.store_size(
        body.type(body.op(access) == Op::load ? access : body.operand(access, 1))));
  };
  if (body.type(body.operand(a, 0)) != body.type(body.operand(b, 0))) return true;
  const Address first = addresses_.of(body.operand(a, 0));
  const std::optional<int64_t> distance =
      addresses_.distance(first, addresses_.of(body.operand(b, 0)));
  return !distance || (*distance < size(a) && *distance > -size(b));
}

}  // namespace wk::analysis
