#include "offload/arguments.h"

#include "ir/cfg.h"
#include "offload/device_library.h"
#include "offload/runtime_calls.h"
#include "opt/copier.h"

namespace wk::offload {
namespace {

using launch::Argument;

constexpr ir::Type kGlobalPointer = ir::Type::pointer(AddressSpace::global);
// What HIP allows, less the hidden arguments.
constexpr uint64_t kMaxArgumentBytes = 4096 - 256;

constexpr unsigned kMaxSteps = 256;

class Rewriter {
 public:
  Rewriter(ir::Module& module, ir::GlobalId kernel, ir::GlobalId translate, const Regions& regions,
           launch::Plan& plan)
      : module_(module),
        function_(*module.globals[kernel].function),
        old_(std::exchange(function_.body, {})),
        translate_(translate),
        regions_(regions),
        plan_(plan) {}

  // A body's arguments come before all its other values, so the first round only finds them.
  void run() {
    number_regions();
    for (const bool is_last : {false, true}) {
      function_.body.clear();
      Emitter emit(module_, &function_);
      opt::Copier copier(old_, function_.body);
      supply(emit, copier);
      if (!is_last) continue;
      const ir::Cfg cfg(old_);
      copier.copy(cfg.order());
      emit.br(copier.copy_of(ir::Body::kEntry));
      emit.finish();
      move_allocas(copier.copy_of(ir::Body::kEntry));
      for (const Supplied& address : regions_.addresses) {
        if (address.is_looked_up) look_up(emit, copier.copy_of(address.value));
      }
      for (const Temporary& temporary : temporaries_) place(emit, temporary, copier);
    }
    function_.body.resolve_replacements();
  }

 private:
  struct Temporary {
    Value call;
    Value start;
    Value bytes;
  };

  void number_regions() {
    for (const RegionUse& use : regions_.regions) {
      numbers_.push_back(plan_.regions.size());
      if (!use.is_needed && use.region.parent != launch::Region::kNoParent) continue;
      launch::Region& region = plan_.regions.emplace_back(use.region);
      if (region.parent != launch::Region::kNoParent) region.parent = numbers_[region.parent];
    }
  }

  Value argument(Emitter& emit, const Argument& wanted, ir::Type type) {
    const auto key = std::tuple(wanted.kind, wanted.region, wanted.offset, type.raw());
    const auto [entry, is_new] = positions_.try_emplace(key, plan_.arguments.size());
    if (!is_new) return {entry->second};
    bytes_ = align_up<uint64_t>(bytes_, wanted.size()) + wanted.size();
    if (bytes_ > kMaxArgumentBytes) fail({}, "it uses more variables than a kernel can take");
    plan_.arguments.push_back(wanted);
    function_.signature.parameters.push_back({type});
    return emit.body().undef(type);
  }

  Value value_at(Emitter& emit, uint32_t region, uint64_t offset, ir::Type type) {
    const ir::Layout& layout = module_.layout;
    if (type.is_aggregate() || type.is_vector()) {
      std::vector<Value> members(layout.member_count(type));
      for (uint64_t i = 0; i < members.size(); ++i)
        members[i] =
            value_at(emit, region, offset + layout.member_offset(type, i), layout.member(type, i));
      return emit.aggregate(type, members);
    }
    // No argument is wider than a word, so that all agree on its alignment.
    if (!type.is_pointer() && type.width() > ir::kI64.width()) {
      if (type.width() != 2 * ir::kI64.width()) fail({}, "it uses a real of kind 10");
      const Value halves = value_at(emit, region, offset, ir::Type::vector(ir::kI64, 2));
      return emit.op(Op::bitcast, type, {halves});
    }
    const Argument wanted{Argument::Kind::value, region, offset,
                          static_cast<uint32_t>(layout.store_size(type))};
    const Value passed = argument(emit, wanted, ir::Type::integer(8 * wanted.size()));
    if (type.is_pointer()) return emit.op(Op::inttoptr, type, {passed});
    const Value exact = emit.resize(passed, ir::Type::integer(type.width()));
    return type.is_integer() ? exact : emit.op(Op::bitcast, type, {exact});
  }

  static Value as_loaded(Emitter& emit, Value address, ir::Type type) {
    return emit.op(type.is_pointer() ? Op::addrspacecast : Op::ptrtoint, type, {address});
  }

  void supply(Emitter& emit, opt::Copier& copier) {
    for (const Supplied& address : regions_.addresses) {
      if (address.is_looked_up) {
        table_ = argument(emit, {Argument::Kind::table}, kGlobalPointer);
        table_mask_ = argument(emit, {Argument::Kind::table_mask}, ir::kI64);
        continue;
      }
      const ir::Type type = old_.type(address.value);
      const RegionUse& use = regions_.regions[address.region];
      if (use.region.kind == launch::Region::Kind::block && !use.region.is_mapped) {
        copier.substitute(address.value, emit.body().undef(type));
        continue;
      }
      const Value passed =
          argument(emit, {Argument::Kind::address, numbers_[address.region]}, kGlobalPointer);
      copier.substitute(address.value, as_loaded(emit, passed, type));
    }
    for (const Supplied& value : regions_.values) {
      copier.substitute(value.value, value_at(emit, numbers_[value.region], value.offset,
                                              old_.type(value.value)));
    }
    temporaries_.clear();
    for (Value v{0}; v.id < old_.value_count(); ++v.id) {
      if (old_.op(v) != Op::call || !old_.block_of(v)) continue;
      const std::string& name = module_.globals[old_.global(old_.operand(v, 0))].name;
      if (name.starts_with(kArgumentPrefix)) {
        const auto kind = static_cast<Argument::Kind>(old_.imm(old_.operand(v, 1)));
        copier.substitute(v, argument(emit, {kind}, old_.type(v)));
      } else if (name == kTemporaryName) {
        const auto number = static_cast<uint32_t>(temporaries_.size());
        temporaries_.push_back(
            {v, argument(emit, {Argument::Kind::temporary, number}, kGlobalPointer),
             argument(emit, {Argument::Kind::temporary_bytes, number}, ir::kI64)});
      }
    }
  }

  // Gives the position of the step that computes the value.
  uint32_t add_steps(Value v, std::vector<launch::Step>& steps) {
    const ir::Body& body = function_.body;
    const Op op = body.op(v);
    const bool is_given = op == Op::argument && plan_.arguments[v.id].kind == Argument::Kind::value;
    const bool is_computed =
        op == Op::constant || (traits(op).has(ir::Trait::pure) && !body.operands(v).empty());
    if (!body.type(v).is_integer() || body.type(v).is_vector() || body.type(v).width() > 64 ||
        (!is_given && !is_computed) || ++step_count_ > kMaxSteps) {
      fail({},
           "it needs an array whose size may vary between iterations, and kernels have no heap");
    }
    launch::Step step{static_cast<uint16_t>(op), static_cast<uint16_t>(body.type(v).width()), 0,
                      body.imm(v)};
    for (const Value operand : body.operands(v)) step.operands.push_back(add_steps(operand, steps));
    if (!step.operands.empty()) step.operand_bits = steps[step.operands[0]].result_bits;
    steps.push_back(std::move(step));
    return steps.size() - 1;
  }

  void place(Emitter& emit, const Temporary& temporary, opt::Copier& copier) {
    const Value call = copier.copy_of(temporary.call);
    step_count_ = 0;
    add_steps(function_.body.operand(call, 1), plan_.temporaries.emplace_back());
    emit.move_before(call);
    const auto id = [&](Op op) {
      return emit.resize(emit.emit(op, ir::kI32, {}), ir::kI64, false);
    };
    const Value thread = emit.add(emit.multiply(id(Op::workgroup_id_x), emit.i64(plan_.group_size)),
                                  id(Op::workitem_id_x));
    const Value own = emit.emit(Op::ptr_add, kGlobalPointer,
                                {temporary.start, emit.multiply(thread, temporary.bytes)}, 1);
    function_.body.replace(call, as_loaded(emit, own, kPointer));
  }

  void move_allocas(BlockId from) {
    ir::Body& body = function_.body;
    for (const Value v : body.instructions(from)) {
      if (body.op(v) != Op::alloca) continue;
      body.remove(v);
      body.insert(v, ir::Body::kEntry, body.terminator(ir::Body::kEntry));
    }
  }

  void look_up(Emitter& emit, Value load) {
    ir::Body& body = function_.body;
    emit.move_before(load);
    const Value host = emit.load(ir::kI64, body.operand(load, 0));
    const Value device = call_function(emit, module_, translate_, {table_, table_mask_, host});
    body.replace(load, as_loaded(emit, device, body.type(load)));
  }

  ir::Module& module_;
  ir::Function& function_;
  const ir::Body old_;
  const ir::GlobalId translate_;
  const Regions& regions_;
  launch::Plan& plan_;
  std::vector<uint32_t> numbers_;  // In the plan, which has only the regions that are used.
  std::map<std::tuple<Argument::Kind, uint32_t, uint64_t, uint32_t>, uint32_t> positions_;
  uint64_t bytes_ = 0;
  std::vector<Temporary> temporaries_;
  unsigned step_count_ = 0;
  Value table_;
  Value table_mask_;
};

}  // namespace

void pass_arguments(ir::Module& module, ir::GlobalId kernel, ir::GlobalId translate,
                    const Regions& regions, launch::Plan& plan) {
  module.globals[kernel].function->signature.parameters.clear();
  module.globals[kernel].function->parameter_names.clear();
  Rewriter(module, kernel, translate, regions, plan).run();
}

}  // namespace wk::offload
