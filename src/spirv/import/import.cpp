// The kernel, its calls and its control flow.
#include <algorithm>

#include "spirv/format/operands.h"
#include "spirv/format/operations.h"
#include "spirv/import/importer.h"

namespace wk::spirv {
namespace {

using ir::BlockId;
using ir::Op;
using ir::Type;
using ir::Value;

constexpr unsigned kMaxCallDepth = 256;
constexpr uint64_t kMaxInlinedSize = 1 << 22;

bool contains(const Binary& binary, spv::Op opcode) {
  return std::ranges::count(binary.instructions(), opcode, &Instruction::opcode) != 0;
}

}  // namespace

ir::Module import_module(const Binary& binary, Waves waves) {
  const Globals globals(binary);
  const Interface interface = read_interface(globals);
  ir::Module module;
  for (const EntryPoint& entry : interface.entry_points) {
    if (std::ranges::count(module.globals, entry.name, &ir::Global::name) != 0 ||
        entry.name.empty()) {
      fail(entry.location, "each entry point needs a name of its own");
    }
    const ir::GlobalId id = module.globals.add({.name = entry.name,
                                                .location = entry.location,
                                                .function = std::make_unique<ir::Function>()});
    Importer(globals, interface, entry, waves, module, *module.globals[id].function).run();
  }
  return module;
}

Importer::Importer(const Globals& globals, const Interface& interface, const EntryPoint& entry,
                   Waves waves, ir::Module& module, ir::Function& kernel)
    : globals_(globals),
      binary_(globals.binary()),
      interface_(interface),
      entry_(entry),
      waves_(waves),
      module_(module),
      kernel_(kernel),
      body_(kernel.body),
      site_{ir::Builder(kernel.body)},
      builder_(site_.builder),
      it_(&binary_[entry.function]),
      slots_(binary_.bound()) {}

void Importer::run() {
  kernel_.signature.convention = ir::CallingConvention::kernel;
  kernel_.flags = ir::FunctionFlag::uniform_group_size;
  kernel_.flags.set(ir::FunctionFlag::needs_wave64, waves_.size == 64);
  kernel_.required_group_size = entry_.group_size;
  kernel_.max_group_size = entry_.group_size[0] * entry_.group_size[1] * entry_.group_size[2];
  body_.reserve(2 * binary_.instructions().size());
  declare_parameters();
  builder_.set_location(entry_.location);
  builder_.move_to_end(body_.add_block());
  inline_function(entry_.function, {});
  builder_.emit(Op::ret, ir::kVoid, {});
}

void Importer::declare_parameters() {
  const auto add = [&](std::string name, const ir::Parameter& parameter) {
    kernel_.signature.parameters.push_back(parameter);
    kernel_.parameter_names.push_back(std::move(name));
    return body_.add_argument(parameter.type, entry_.location);
  };
  for (const BufferBinding& buffer : interface_.buffers) {
    ir::Parameter parameter{
        Type::pointer(buffer.is_uniform ? AddressSpace::constant : AddressSpace::global)};
    parameter.flags.set(ir::ParameterFlag::noalias,
                        std::ranges::all_of(buffer.variables, [&](Id id) {
                          return binary_.decoration(id, spv::DecorationRestrict).has_value();
                        }));
    add(fmt::format("set{}.binding{}", buffer.set, buffer.binding), parameter);
  }
  if (interface_.push_constant_bytes != 0) {
    add(std::string(kPushConstantsName),
        {Type::pointer(AddressSpace::constant), ir::ParameterFlag::byref, 16,
         module_.layout.array(ir::kI8, interface_.push_constant_bytes)});
  }
  if (!contains(binary_, spv::OpArrayLength)) return;
  first_size_ = {body_.argument_count()};
  for (size_t i = 0; i < interface_.buffers.size(); ++i) {
    add(fmt::format("{}{}", kBufferSizePrefix, i), {ir::kI32});
  }
}

void Importer::refuse(std::string_view complaint) const {
  fail(it_->location, "Op{} {}", it_->name(), complaint);
}

size_t Importer::count_of(Id type) const {
  if (globals_.scalar_count(type) <= Globals::kMaxScalars) return globals_.scalar_count(type);
  refuse(fmt::format("needs a value of more than {} scalars; copy it part by part",
                     Globals::kMaxScalars));
}

uint64_t Importer::literal(size_t index) const {
  if (!is_constant(binary_[(*it_)[index]].opcode)) refuse("needs a constant here");
  return globals_.bits((*it_)[index]);
}

Numbers Importer::scalars(Id id) {
  Slot& slot = slots_[id];
  if (slot.scalars.data() != nullptr) return slot.scalars;
  const Instruction& definition = binary_[id];
  const std::span<Number> made = arena_.allocate<Number>(count_of(definition.type));
  if (made.empty()) return {};
  if (!is_constant(definition.opcode) && definition.opcode != spv::OpUndef) {
    refuse("cannot take a pointer as a value; variable pointers are not supported");
  }
  size_t next = 0;
  globals_.for_each_scalar({definition.type}, 0, [&](Type type, uint64_t) {
    made[next] = constant(type, globals_.bits(id, next));
    ++next;
  });
  return slot.scalars = made;
}

Number Importer::lane(size_t index, size_t lane) {
  const Numbers all = index < it_->size() ? operand(index) : Numbers{};
  if (all.size() != 1 && lane >= all.size()) refuse("has an operand with too few components");
  return all[all.size() == 1 ? 0 : lane];
}

// Leaves the builder where the function returns to.
Importer::Returns Importer::inline_function(Id function, std::span<const Id> arguments) {
  if (std::exchange(slots_[function].is_running, true))
    refuse("is recursive, which no shader may be");
  if (++call_depth_ > kMaxCallDepth)
    refuse(fmt::format("nests calls more than {} deep", kMaxCallDepth));
  const Instruction* const caller = it_;
  const Instruction* end = &binary_[function];
  for (; end->opcode != spv::OpFunctionEnd; ++end) {
    if (end->opcode == spv::OpLabel) slots_[end->result].first_block = body_.add_block();
  }
  const std::span<const Instruction> code(&binary_[function] + 1, end);
  const auto first_label = std::ranges::find(code, spv::OpLabel, &Instruction::opcode);
  if (first_label == code.end()) refuse("names a function that has no body");
  builder_.br(slots_[first_label->result].first_block);

  Returns returns{body_.add_block()};
  Id label = 0;
  for (const Instruction& instruction : code) {
    it_ = &instruction;
    builder_.set_location(instruction.location);
    if (++inlined_instructions_ + body_.value_count() > kMaxInlinedSize) {
      refuse(fmt::format("takes the shader past {} instructions once calls are inlined",
                         kMaxInlinedSize));
    }
    if (instruction.opcode == spv::OpFunctionParameter) {
      const Id argument = arguments.front();
      arguments = arguments.subspan(1);
      if (binary_[argument].opcode == spv::OpVariable) pointer(argument);
      if (slots_[argument].pointer == nullptr) scalars(argument);
      slots_[instruction.result] = slots_[argument];
    } else if (instruction.opcode == spv::OpLabel) {
      builder_.move_to_end(slots_[label = instruction.result].first_block);
    } else if (is_terminator(instruction.opcode)) {
      slots_[label].last_block = builder_.block();
      import_terminator(returns);
    } else {
      import(instruction);
    }
  }
  for (const Instruction& instruction : code) {
    it_ = &instruction;
    if (instruction.opcode == spv::OpPhi) complete_phi();
  }
  it_ = caller;
  builder_.set_location(caller->location);
  builder_.move_to_end(returns.target);
  slots_[function].is_running = false;
  --call_depth_;
  return returns;
}

void Importer::complete_phi() {
  const Numbers phis = slots_[it_->result].scalars;
  std::vector<BlockId> sources;
  for (size_t i = 1; i < it_->size(); i += 2) sources.push_back(slots_[(*it_)[i]].last_block);
  std::vector<Value> values(sources.size());
  for (size_t part = 0; part < phis.size(); ++part) {
    for (size_t i = 0; i < values.size(); ++i) values[i] = lane(2 * i, part).value;
    body_.set_operands(phis[part].value, values);
    body_.set_blocks(phis[part].value, sources);
  }
}

// A shader's author expects a loop to be unrolled in full or not at all, as drivers do.
void Importer::note_loop(uint32_t control) {
  loop_hints_.resize(body_.block_count());
  ir::Flags& hints = loop_hints_[builder_.block()];
  hints = ir::Flag::no_partial_unroll;
  hints.set(ir::Flag::unroll, (control & spv::LoopControlUnrollMask) != 0);
  hints.set(ir::Flag::no_unroll, (control & spv::LoopControlDontUnrollMask) != 0);
}

// Only a loop's way back comes after its header.
void Importer::add_loop_hints(Value branch) {
  for (const BlockId target : body_.blocks(branch)) {
    if (target.id < loop_hints_.size())
      body_.set_flags(branch, body_.flags(branch) | loop_hints_[target]);
  }
}

void Importer::import_terminator(Returns& returns) {
  const Instruction& it = *it_;
  const auto block = [&](size_t index) { return slots_[it[index]].first_block; };
  switch (it.opcode) {
    case spv::OpBranch: return add_loop_hints(builder_.br(block(0)));
    case spv::OpBranchConditional:
      return add_loop_hints(builder_.cond_br(lane(0).value, block(1), block(2)));
    case spv::OpUnreachable: builder_.emit(Op::unreachable, ir::kVoid, {}); return;
    case spv::OpSwitch: {
      std::vector<Value> operands{lane(0).value};
      std::vector<BlockId> targets{block(1)};
      const size_t words = literal_words(binary_.type_of(it[0]));
      for (size_t i = 2; i < it.size(); i += words + 1) {
        operands.push_back(lane(0).like(it.wide(i)).value);
        targets.push_back(block(i + words));
      }
      builder_.emit_with_blocks(Op::switch_br, ir::kVoid, operands, targets);
      return;
    }
    case spv::OpReturnValue: returns.values.push_back(operand(0)); [[fallthrough]];
    case spv::OpReturn:
      returns.sources.push_back(builder_.block());
      builder_.br(returns.target);
      return;
    default: refuse("is not for compute shaders");
  }
}

void Importer::import_call() {
  const Returns returns = inline_function((*it_)[0], it_->from(1));
  results_.clear();
  if (returns.values.size() == 1) return give(returns.values[0]);
  count_of(it_->type);
  std::vector<Value> values(returns.values.size());
  globals_.for_each_scalar({it_->type}, 0, [&](Type type, uint64_t) {
    for (size_t i = 0; i < values.size(); ++i) values[i] = returns.values[i][results_.size()].value;
    give(values.empty()
             ? constant(type, 0)
             : Number{&site_, builder_.emit_with_blocks(Op::phi, type, values, returns.sources)});
  });
}

void Importer::import(const Instruction& it) {
  results_.clear();
  if (it.result != 0) slots_[it.result] = {};
  const bool is_precise = globals_.scalar_type(it.type).is_float() &&
                          binary_.decoration(it.result, spv::DecorationNoContraction);
  // Vulkan asks no more of division and of the elementary functions than the chip gives.
  site_.fast_math = ir::Flag::afn;
  site_.fast_math.set(ir::Flag::contract, !is_precise);
  switch (it.opcode) {
    case spv::OpNop:
    case spv::OpLine:
    case spv::OpNoLine:
    case spv::OpUndef:
    case spv::OpSelectionMerge: return;
    case spv::OpLoopMerge: return note_loop(it[2]);
    case spv::OpFunctionCall: import_call(); break;
    case spv::OpPhi:
      count_of(it.type);
      globals_.for_each_scalar({it.type}, 0,
                               [&](Type type, uint64_t) { give(emit(Op::phi, type)); });
      break;
    case spv::OpExtInst:
      if (binary_[it[0]].string(0).starts_with("NonSemantic.")) return;
      if (binary_[it[0]].string(0) != kGlslSet) refuse("is supported only for GLSL.std.450");
      import_glsl();
      break;
    default:
      if (!import_memory() && !import_arithmetic() && !import_composite() && !import_matrix() &&
          !import_subgroup()) {
        refuse("is not supported");
      }
  }
  if (it.result == 0 || (slots_[it.result].pointer != nullptr && results_.empty())) return;
  if (results_.size() != count_of(it.type) ||
      (!results_.empty() && !result_type().is_void() && results_[0].type() != result_type())) {
    refuse("does not give a value of its result type");
  }
  slots_[it.result].scalars = arena_.copy<Number>(results_);
}

}  // namespace wk::spirv
