// Where the sides of WHERE or FORALL overlap, Flang saves the right side in one nest of loops and
// assigns it in a second, counting the saved values in a variable. The array that holds them has
// room for every iteration, so each can use its own place instead, and the loops become parallel.
#include "fir/lower/body.h"

namespace wk::fir {

Value counter_of_saved_values(const View& view, const OpInfo& op) {
  if (code_of(op) != Code::array_coor || op.group(3).size() != 1) return {};
  const OpInfo* array = view.maker(op.operand(0), Code::declare);
  const OpInfo* count = view.maker(op.operand(3), Code::load);
  if (array == nullptr || count == nullptr ||
      view.maker(count->operand(0), Code::alloca) == nullptr ||
      !view.has_static_size(view.element_of(view.type_of(op.operand(0)))))
    return {};
  const std::string_view name = view.name_attribute(*array, "uniq_name");
  return name == ".tmp.where" || name == ".tmp.forall" ? count->operand(0) : Value{};
}

ir::Value BodyLowering::place_of_saved_value(const OpInfo& op) {
  const mlir::Region home = text[text[op.operand(0)].block].region;
  ir::Value position = emit_.i64(0);
  ir::Value stride = emit_.i64(1);
  std::vector<ir::Value> indices;
  for (const OpInfo* inner = &op; text[inner->block].region != home;) {
    inner = &text[text.parent_of(*inner)];

    if (code_of(*inner) != Code::do_loop) continue;
    const ir::Value lower = at(inner->operand(0));
    const ir::Value step = at(inner->operand(2));
    const auto steps_to = [&](ir::Value index) {
      const ir::Value distance = emit_.subtract(index, lower);
      return emit_.known(step) == 1 ? distance : emit_.binary(ir::Op::sdiv, distance, step);
    };
    indices.push_back(at(text[*entry_of(inner->region(0))].arguments[0]));
    position = emit_.add(position, emit_.multiply(steps_to(indices.back()), stride));
    stride = emit_.multiply(stride, emit_.add(steps_to(at(inner->operand(1))), emit_.i64(1)));
  }
  const ir::Value address = emit_.op(ir::Op::ptr_add, kPointer, {at(op.operand(0)), position},
                                     types_.size_of(element_of(type_of(op.operand(0)))));
  notes_->subscripts[address.id] = indices;
  return address;
}

}  // namespace wk::fir
