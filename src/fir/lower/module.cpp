#include "fir/lower/module.h"

#include "fir/lower/body.h"

namespace wk::fir {
namespace {

constexpr std::string_view kTriple = "x86_64-pc-linux-gnu";
constexpr std::string_view kDataLayout =
    "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128";

ir::Module empty_module(const View& view) {
  ir::Module module{.triple = std::string(kTriple)};
  module.layout.set_data_layout(kDataLayout, {});
  view.for_each_op(view.text[view.text.top].region, [&](const OpInfo& op) {
    const AttributeInfo* triple = view.text.find(op, "llvm.target_triple");
    if (triple == nullptr) return;
    require(op,
            triple->text.starts_with("x86_64") && triple->text.find("linux") != std::string::npos,
            "is for another machine; only x86-64 Linux is supported");
    module.triple = triple->text;
  });
  return module;
}

ir::Linkage linkage_of(const View& view, const OpInfo& op) {
  const AttributeInfo* given = view.text.find(op, "linkName");
  if (given == nullptr) given = view.text.find(op, "llvm.linkage");
  if (given == nullptr) return ir::Linkage::external;
  const std::string_view word = given->kind == AttributeKind::string ? given->text : given->body();
  if (word == "internal" || word == "private") return ir::Linkage::internal;
  if (word == "common") return ir::Linkage::common;
  if (word == "linkonce_odr") return ir::Linkage::linkonce_odr;
  if (word == "linkonce") return ir::Linkage::linkonce;
  return word.starts_with("weak") ? ir::Linkage::weak : ir::Linkage::external;
}

bool has_body(const View& view, const OpInfo& op) {
  const std::optional<mlir::Block> entry = view.entry_of(op.region(0));
  return entry && view.text[*entry].first;
}

void define_function(Context& context, const OpInfo& op, ir::GlobalId id) {
  ir::Function* function = context.module.globals[id].function.get();
  require(op, function != nullptr && !function->is_defined(),
          "has the link name of another symbol");
  const Convention& convention = context.abi.convention(context.symbols.interface_of(op));
  function->signature = convention.own;
  if (context.notes != nullptr) context.notes->functions.push_back({id});
  BodyLowering(context, function, &convention).lower_function(op);
}

void define_variable(Context& context, const OpInfo& op, ir::GlobalId id) {
  const View& view = context.view;
  ir::Module& module = context.module;
  require(op, !module.globals[id].function && !module.globals[id].initializer,
          "has the link name of another symbol");
  const ir::Type type = module.globals[id].type;
  const AttributeInfo* literal = view.text.find(op, "initVal");
  ir::Value value = module.constants.zero(type);
  if (literal != nullptr) {
    value = Literals(view, module.layout, module.constants).constant(*literal, type);
  } else if (has_body(view, op)) {
    value = BodyLowering(context, nullptr, nullptr).lower_initializer(op);
  }
  ir::Global& global = module.globals[id];
  const ir::Op form = module.constants.op(value);
  const bool is_blank =
      form == ir::Op::undef || form == ir::Op::zero || module.constants.is_constant(value, 0);
  global.initializer = is_blank ? module.constants.zero(type) : value;
  // LLVM's common symbols are variables of zeros.
  if (global.linkage == ir::Linkage::common && (!is_blank || global.is_constant)) {
    global.linkage = ir::Linkage::weak;
  }
  if (const AttributeInfo* alignment = view.text.find(op, "alignment")) {
    require(op,
            std::has_single_bit(static_cast<uint64_t>(alignment->number)) &&
                alignment->number <= INT32_MAX,
            "needs a power of two as its alignment");
    global.alignment = alignment->number;
  }
}

// Declarations are made when something uses them.
void define(Context& context, const OpInfo& op) {
  const View& view = context.view;
  const Code code = code_of(op);
  if (code != Code::func && code != Code::global) return;
  const ir::Linkage linkage = linkage_of(view, op);
  // A bare global is a declaration, which the 2020 dialect does not have.
  const bool is_blank_variable = code == Code::global && (view.version == Version::of_2020 ||
                                                          linkage != ir::Linkage::external);
  const bool has_value = code == Code::global && view.has(op, "initVal");
  if (!has_body(view, op) && !has_value && !is_blank_variable) return;
  const ir::GlobalId id = context.symbols.global(view.name_attribute(op, "sym_name"));
  context.module.globals[id].linkage = linkage;
  context.module.globals[id].location = op.location;
  (code == Code::func ? define_function : define_variable)(context, op, id);
}

}  // namespace

Context::Context(const View& view, ir::Module& module, Notes* notes)
    : view(view),
      module(module),
      types(view, module.layout),
      abi(view, types, module),
      symbols(view, types, abi, module),
      dynamic_types(view, symbols, module),
      aliasing(view),
      values(view.text.values.size()),
      uses(view.text.values.size()),
      updates(view, uses),
      notes(notes) {
  if (notes != nullptr) shapes.emplace(view, types, module.layout, notes->shapes);
  for (const OpInfo& op : view.text.ops) {
    for (const Value operand : op.operands) ++uses[operand];
    if (code_of(op) == Code::save_result) result_buffers[op.operand(0).id] = op.operand(1);
    if (notes == nullptr) continue;
    if (const Value counter = counter_of_saved_values(view, op)) idle_counters.insert(counter.id);
    if (const Value array = small_temporary_freed_by(view, types, op))
      stack_temporaries.insert(array.id);
  }
}

ir::Module lower_module(const View& view, Notes* notes) {
  ir::Module module = empty_module(view);
  Context context(view, module, notes);
  try {
    for (const OpInfo* op : context.symbols.top_level()) {
      context.current = op;
      define(context, *op);
    }
  } catch (Error& error) {
    // Types and symbols do not know which operation asks for them.
    if (!error.location.known()) error.location = context.current->location;
    throw;
  }
  return module;
}

}  // namespace wk::fir
