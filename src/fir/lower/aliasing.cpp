#include "fir/lower/aliasing.h"

namespace wk::fir {

void Aliasing::start_function() {
  root_classes_ = {};
  next_class_ = kFirstDescribed;
  has_pointers_ = has_cray_pointers_ = false;
}

void Aliasing::note(const OpInfo& op, ir::Function& function) {
  switch (code_of(op)) {
    case Code::alloca: origins_[op.result()] = {Source::stack, kUnknownData, op.result().id}; break;
    case Code::declare: origins_[op.result()] = declared(op, function); break;
    case Code::load: {
      const Type type = view_.type_of(op.result());
      if (!view_.is(type, kBoxes)) break;
      const bool is_pointer = view_.is(view_.inner(type), kind::ptr);
      has_pointers_ |= is_pointer;
      if (is_pointer) origins_[op.result()].data = kTargets;
      if (view_.is(view_.inner(type), kind::heap)) {
        origins_[op.result()].data = origins_[op.operands[0]].data;
      }
      break;
    }
    case Code::convert:
      if (view_.is(op.result(), kIntegers)) break;
      [[fallthrough]];
    case Code::array_coor:
    case Code::coordinate_of:
    case Code::embox:
    case Code::rebox:
    case Code::box_addr:
    case Code::emboxchar:
    case Code::unpair: origins_[op.result()] = origins_[op.operands[0]]; break;
    default: break;
  }
}

Aliasing::Origin Aliasing::declared(const OpInfo& op, ir::Function& function) {
  Origin origin = origins_[op.operands[0]];
  const AttributeInfo* flags = view_.text.find(op, "fortran_attrs");
  const auto has = [flags](std::string_view flag) {
    return flags != nullptr && flags->has_flag(flag);
  };
  has_cray_pointers_ |= has("cray_pointer") || has("cray_pointee");
  if (has("volatile") || has("asynchronous")) return {};
  const std::string_view name = view_.name_attribute(op, "uniq_name");
  if ((name == ".tmp.array" || name == ".tmp.expr_result") &&
      view_.is(view_.element_of(view_.type_of(op.result())), kIntrinsics) &&
      (view_.maker(op.operands[0], Code::alloca) != nullptr ||
       view_.maker(op.operands[0], Code::allocmem) != nullptr)) {
    return {.data = kTemporaries};
  }
  // A new name for a variable, as in ASSOCIATE, keeps its class. The compiler's temporaries have
  // names of another form, and may share their components' storage.
  if (origin.data != kUnknownData || origin.source == Source::unknown || has("pointer") ||
      !name.starts_with("_Q")) {
    return origin;
  }
  if (has("target")) return {.data = kTargets};

  const Type type = view_.type_of(op.result());
  if (origin.source == Source::argument && op.operand(3)) {
    function.signature.parameters[origin.key].flags |= ir::ParameterFlag::noalias;
  }
  uint8_t& root = root_classes_[uint64_t{origin.key} << 8 | static_cast<uint8_t>(origin.source)];
  if (root == 0) {
    const bool is_described = view_.is(type, kBoxes) || view_.is(view_.inner(type), kBoxes) ||
                              view_.is(view_.element_of(type), kind::record);
    const bool has_room = next_class_ < ir::AliasClasses::kMaxClasses;
    root = is_described && has_room ? next_class_++ : uint8_t{kOwnAddress};
  }
  origin.data = root;
  return origin;
}

void Aliasing::finish_function(ir::Function& function) const {
  ir::AliasClasses& aliasing = function.aliasing;
  // A Cray pointer may point to anything.
  if (has_cray_pointers_) {
    for (ir::Parameter& parameter : function.signature.parameters) {
      parameter.flags.set(ir::ParameterFlag::noalias, false);
    }
  }
  if (has_cray_pointers_ || (next_class_ == kFirstDescribed && !has_pointers_)) {
    aliasing = {};
    return;
  }
  const auto bit = [](uint8_t index) { return uint64_t{1} << index; };
  uint64_t used = 0;
  for (const uint8_t index : aliasing.classes) used |= bit(index);
  used &= ~bit(0);
  aliasing.disjoint.resize(next_class_);
  for (uint8_t index = kDescriptors; index < next_class_; ++index) {
    const uint64_t others = index == kDescriptors   ? ~bit(index)
                            : index == kUnknownData ? bit(kDescriptors)
                                                    : ~(bit(index) | bit(kUnknownData));
    if ((used & bit(index)) != 0) aliasing.disjoint[index] = others & used;
  }
}

}  // namespace wk::fir
