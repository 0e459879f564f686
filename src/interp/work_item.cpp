#include "interp/work_item.h"

#include <algorithm>
#include <bit>

#include "ir/inline_asm.h"

namespace wk::interp {
namespace {

using ir::BlockId;
using ir::Op;
using ir::Value;

constexpr unsigned kStepsPerTurn = 4096;
constexpr size_t kMaxCallDepth = 4096;

}  // namespace

WorkItem::WorkItem(Program& program, const Dispatch& dispatch, const ArgumentLayout& arguments,
                   const Identity& identity)
    : program_(&program), dispatch_(&dispatch), identity_(identity) {
  const Routine& kernel = program.routine(dispatch.kernel, {});
  frames_.push_back(new_frame(kernel));
  for (Value v{0}; v.id < arguments.fields.size(); ++v.id) {
    const auto [offset, size] = arguments.fields[v.id];
    const uint64_t address = dispatch.kernarg_address + offset;
    if (kernel.function.signature.parameters[v.id].flags.has(ir::ParameterFlag::byref)) {
      slot(v)[0] = address;
    } else {
      ir::load_words(layout(), body().type(v),
                     program.global_memory().access(address, size, Permission::read), slot(v));
    }
  }
}

ir::Words WorkItem::slot(Frame& frame, Value v) {
  const Routine::Slot& place = frame.routine->slots[v];
  return {frame.words.data() + place.offset, place.size};
}

ir::ConstWords WorkItem::value(Value v) const {
  const Frame& frame = frames_.back();
  const Routine::Slot& place = frame.routine->slots[v];
  return {(body().is_constant(v) ? frame.routine->constants : frame.words).data() + place.offset,
          place.size};
}

void WorkItem::take_turn() {
  try {
    for (unsigned i = 0; i < kStepsPerTurn && state_ == State::ready; ++i) step();
  } catch (Error& error) {
    if (error.kind != Error::Kind::fault) throw;
    const auto& [group, item, lane] = identity_;
    error.location = body().location(instruction());
    error.text =
        fmt::format("kernel '{}' faulted in work-item ({}, {}, {}) of group ({}, {}, {}): {}",
                    program_->module().globals[dispatch_->kernel].name, item[0], item[1], item[2],
                    group[0], group[1], group[2], error.text);
    throw;
  }
}

void WorkItem::resume() {
  frames_.back().at = body().next(instruction());
  state_ = State::ready;
}

std::vector<uint64_t> WorkItem::progress() const {
  std::vector<uint64_t> key;
  for (const Frame& frame : frames_) {
    key.push_back(frame.routine->id.id);  // An indirect call may split the lanes.
    for (const Loop& loop : frame.loops) key.insert(key.end(), {loop.position, loop.iteration});
    key.push_back(frame.routine->slots[frame.at].position);
  }
  return key;
}

void WorkItem::step() {
  const Value v = instruction();
  const Op op = body().op(v);
  ++steps_;
  switch (op) {
    case Op::br: return jump(body().blocks(v)[0]);
    case Op::cond_br: return jump(body().blocks(v)[operand(0)[0] != 0 ? 0 : 1]);
    case Op::switch_br: return branch_on_value();
    case Op::call: return call();
    case Op::ret: return return_to_caller();
    case Op::unreachable: fault("it reached 'unreachable'");
    case Op::trap: fault("it trapped");
    case Op::endpgm: state_ = State::finished; return;
    case Op::barrier:
    case Op::barrier_wait: state_ = State::waits_for_group; return;
    case Op::barrier_signal: break;
    case Op::inline_asm: inline_asm(); break;
    default:
      if (ir::traits(op).has(ir::Trait::convergent)) {
        state_ = State::waits_for_wave;
        return;
      }
      execute(op);
  }
  resume();
}

void WorkItem::execute(Op op) {
  switch (op) {
    case Op::alloca:
    case Op::stacksave:
    case Op::stackrestore:
    case Op::load:
    case Op::store:
    case Op::atomicrmw:
    case Op::cmpxchg: return access_memory(op);
    case Op::memcpy:
    case Op::memmove:
    case Op::memset: return copy_or_fill(op);
    case Op::fence:
    case Op::debugtrap:
    case Op::s_sleep:
    case Op::s_sendmsg:
    case Op::s_sendmsghalt:
    case Op::s_setprio:
    case Op::s_waitcnt: return;
    default: break;
  }
  if (const std::optional<uint64_t> known = system_value(op)) {
    result()[0] = *known;
    return;
  }
  operands_.clear();
  for (const Value v : body().operands(instruction())) operands_.push_back(value(v));
  program_->evaluate(body(), instruction(), operands_, frames_.back().routine->mode, result());
}

// What depends on the launch, or on which work-item this is.
std::optional<uint64_t> WorkItem::system_value(Op op) const {
  const auto count_below = [this](unsigned first_lane) {
    return static_cast<uint32_t>(std::popcount(operand(0)[0] << first_lane & low_bits(lane())) +
                                 operand(1)[0]);
  };
  switch (op) {
    case Op::workitem_id_x: return identity_.item[0];
    case Op::workitem_id_y: return identity_.item[1];
    case Op::workitem_id_z: return identity_.item[2];
    case Op::workgroup_id_x: return identity_.group[0];
    case Op::workgroup_id_y: return identity_.group[1];
    case Op::workgroup_id_z: return identity_.group[2];
    case Op::dispatch_ptr: return dispatch_->packet_address;
    case Op::dispatch_id: return 0;
    case Op::queue_ptr: return dispatch_->queue_address;
    case Op::kernarg_segment_ptr: return dispatch_->kernarg_address;
    case Op::implicitarg_ptr: return dispatch_->hidden_address;
    case Op::groupstaticsize: return program_->static_local_bytes(dispatch_->kernel);
    case Op::wavefrontsize: return wave_size();
    case Op::readcyclecounter: return steps_;
    case Op::is_shared: return operand(0)[0] >> 32 == kSharedAperture ? 1 : 0;
    case Op::is_private: return operand(0)[0] >> 32 == kPrivateAperture ? 1 : 0;
    case Op::mbcnt_lo: return count_below(0);
    case Op::mbcnt_hi: return count_below(32);
    default: return std::nullopt;
  }
}

void WorkItem::jump(BlockId target) {
  Frame& frame = frames_.back();
  const ir::Body& code = body();
  const BlockId from = code.block_of(frame.at);

  // The phis all read before any of them writes.
  temporary_.clear();
  for (Value phi = code.first(target); code.op(phi) == Op::phi; phi = code.next(phi)) {
    const auto blocks = code.blocks(phi);
    const ir::ConstWords incoming =
        value(code.operand(phi, std::ranges::find(blocks, from) - blocks.begin()));
    temporary_.insert(temporary_.end(), incoming.begin(), incoming.end());
  }
  const uint64_t* next = temporary_.data();
  for (frame.at = code.first(target); code.op(frame.at) == Op::phi;
       frame.at = code.next(frame.at)) {
    for (uint64_t& word : result()) word = *next++;
  }

  const Routine::Block& block = frame.routine->blocks[target];
  frame.loops.resize(block.loop_depth);
  if (!block.is_header) return;
  const bool repeats = frame.routine->cfg.dominates(target, from);
  frame.loops.back() = {frame.routine->slots[code.first(target)].position,
                        repeats ? frame.loops.back().iteration + 1 : 0};
}

void WorkItem::branch_on_value() {
  const auto targets = body().blocks(instruction());
  size_t taken = targets.size() - 1;
  while (taken > 0 && !std::ranges::equal(operand(taken), operand(0))) --taken;
  jump(targets[taken]);
}

WorkItem::Frame WorkItem::new_frame(const Routine& routine) const {
  return {&routine, std::vector<uint64_t>(routine.frame_words), stack_.end(),
          routine.function.body.first(ir::Body::kEntry)};
}

void WorkItem::call() {
  if (frames_.size() == kMaxCallDepth) fault("calls are nested more than {} deep", kMaxCallDepth);
  const Routine& callee =
      program_->routine(program_->function_at(operand(0)[0]), body().location(instruction()));
  const ir::Signature& signature = callee.function.signature;
  bool matches = signature.result.type == body().type(instruction()) &&
                 signature.parameters.size() < body().operands(instruction()).size();
  for (size_t i = 0; matches && i < signature.parameters.size(); ++i) {
    matches = signature.parameters[i].type == operand_type(i + 1);
  }
  if (!matches) fault("a call goes to a function of another type");

  Frame frame = new_frame(callee);
  for (Value v{0}; v.id < signature.parameters.size(); ++v.id) {
    const ir::Parameter& parameter = signature.parameters[v.id];
    const ir::Words argument = slot(frame, v);
    std::ranges::copy(operand(v.id + 1), argument.begin());
    if (!parameter.flags.has(ir::ParameterFlag::byval)) continue;
    const uint64_t size = layout().alloc_size(parameter.pointee);
    const uint8_t* original = access_through(v.id + 1, size, 0, Permission::read);
    argument[0] = allocate(
        size, std::max<uint64_t>(parameter.alignment, layout().alignment(parameter.pointee)),
        parameter.type);
    std::copy_n(original, size,
                access(argument[0], parameter.type.address_space(), size, Permission::write));
  }
  frames_.push_back(std::move(frame));
}

void WorkItem::return_to_caller() {
  if (frames_.size() == 1) {
    state_ = State::finished;
    return;
  }
  Frame& caller = frames_[frames_.size() - 2];
  if (!body().operands(instruction()).empty())
    std::ranges::copy(operand(0), slot(caller, caller.at).begin());
  stack_.release_from(frames_.back().stack_end);
  frames_.pop_back();
  resume();
}

// Libraries use empty assembly to pin a value in place, with the result tied to the operand.
void WorkItem::inline_asm() {
  const Value v = instruction();
  const ir::InlineAsm& assembly = program_->module().inline_asm[body().imm(v)];
  if (!ir::holds_no_instruction(assembly.text)) {
    fail(body().location(v), "the interpreter cannot run inline assembly; use --device sim");
  }
  const bool is_tied =
      assembly.constraints.find(",0") != std::string::npos && !body().operands(v).empty();
  if (is_tied && operand_type(0) == body().type(v)) {
    std::ranges::copy(operand(0), result().begin());
  } else if (!result().empty()) {
    fail(body().location(v),
         "the interpreter cannot tell what this inline assembly gives; use --device sim");
  }
}

}  // namespace wk::interp
