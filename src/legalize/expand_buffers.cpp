// An instruction reads its buffer resource and its soffset from SGPRs. Where lanes disagree on
// them, the access runs once for each distinct pair.
#include <algorithm>
#include <ranges>

#include "analysis/uniformity.h"
#include "ir/buffers.h"
#include "legalize/expander.h"
#include "legalize/legalize.h"

namespace wk::legalize {

using ir::kI32;
using ir::Op;
using ir::Predicate;
using ir::Type;
using ir::Value;

bool expand_divergent_buffers(const ir::Module& module, ir::Function& function,
                              const Target& target, const LegalFunction& legal,
                              const analysis::Uniformity& uniformity) {
  const auto differs = [&](Value x) {
    return x.id >= legal.scalar_arguments && uniformity.is_divergent(x);
  };
  Expander expander(module, function, target);
  bool changed = false;
  for (const auto& [access, pointer] : std::views::reverse(legal.buffer_accesses)) {
    const auto scalars = legal.body.operands(pointer).subspan(kResourceOperand, 5);
    if (!function.body.block_of(access) || std::ranges::none_of(scalars, differs)) continue;
    expander.expand_buffer_access(access);
    changed = true;
  }
  if (changed) function.body.resolve_replacements();
  return changed;
}

void Expander::expand_buffer_access(Value v) {
  builder_.move_before(current_ = v);
  std::vector<Value> operands(body_.operands(v).begin(), body_.operands(v).end());
  const Loop loop = open_loop();
  Value waits;
  const auto make_uniform = [&](Value& x) {
    const Value own = x;
    x = unary(Op::readfirstlane, own);
    const auto whole = [&](Value y) {
      return body_.type(y).is_vector() ? cast(Op::bitcast, y, Type::integer(128)) : y;
    };
    const Value first = whole(x);
    const Value differs = compare(Predicate::ne, first, whole(own));
    waits = waits ? binary(Op::bit_or, waits, differs) : differs;
  };
  if (is_buffer_access(body_.op(v))) {
    const ir::BufferOperands places(body_, v);
    make_uniform(operands[places.resource]);
    if (!body_.is_constant(operands[places.soffset()])) make_uniform(operands[places.soffset()]);
  } else if (body_.op(v) == Op::s_buffer_load) {
    make_uniform(operands[0]);
  } else {
    const Value fat = operands[0];
    Value resource = cast(Op::addrspacecast, fat, Type::pointer(AddressSpace::buffer_resource));
    make_uniform(resource);
    const Value start = cast(Op::addrspacecast, resource, body_.type(fat));
    operands[0] =
        builder_.emit(Op::ptr_add, body_.type(fat), {start, cast(Op::ptrtoint, fat, kI32)}, 1);
  }
  body_.replace(v, take_turns(loop, waits, v, operands));
}

}  // namespace wk::legalize
