#include "interp/program.h"

#include <algorithm>

namespace wk::interp {
namespace {

using ir::BlockId;
using ir::GlobalId;
using ir::Op;
using ir::Value;

constexpr uint64_t kFunctionAddresses = uint64_t{0x6000} << 32;
constexpr uint64_t kFunctionSpacing = 256;
constexpr uint64_t kMaxFrameWords = uint64_t{1} << 24;
// The launch does not say how much a kernel's unsized local arrays get, so they get a whole LDS.
constexpr uint64_t kDynamicLocalBytes = 65536;

[[noreturn]] void fail_too_large(Location location) {
  fail(location, "a function's values take more than the interpreter's {} MiB",
       kMaxFrameWords * sizeof(uint64_t) >> 20);
}

// Walks back from each header's latches.
void find_loops(Routine& routine) {
  const ir::Cfg& cfg = routine.cfg;
  Table<BlockId, BlockId> last_header(routine.blocks.size());
  for (const BlockId header : cfg.order()) {
    std::vector<BlockId> pending;
    for (const BlockId from : cfg.predecessors(header)) {
      if (cfg.dominates(header, from)) pending.push_back(from);
    }
    routine.blocks[header].is_header = !pending.empty();
    while (!pending.empty()) {
      const BlockId block = pending.back();
      pending.pop_back();
      if (std::exchange(last_header[block], header) == header) continue;
      ++routine.blocks[block].loop_depth;
      if (block != header) std::ranges::copy(cfg.predecessors(block), std::back_inserter(pending));
    }
  }
}

}  // namespace

Program::Program(const ir::Module& module) : module_(module) {
  for (GlobalId id{0}; id.id < module.globals.size(); ++id.id) {
    addresses_.add(place(id));
    routines_.add(nullptr);
  }
  for (GlobalId id{0}; id.id < module.globals.size(); ++id.id) {
    const ir::Global& global = module.globals[id];
    if (!global.initializer || global.space == AddressSpace::local) continue;
    const std::span<uint8_t> bytes = global_.object_at(addresses_[id]);
    std::ranges::fill(bytes, 0);
    initialize(global.initializer, bytes.data());
  }
}

uint64_t Program::place(GlobalId id) {
  const ir::Global& global = module_.globals[id];
  if (global.function) return kFunctionAddresses + id.id * kFunctionSpacing;
  const uint64_t size = module_.layout.alloc_size(global.type);
  const uint64_t alignment =
      global.alignment != 0 ? global.alignment : module_.layout.alignment(global.type);
  std::string name = fmt::format("'@{}'", global.name);
  if (global.space != AddressSpace::local) {
    if (!global.initializer) return global_.allocate(0, alignment, name + ", defined elsewhere");
    return global_.allocate(size, alignment, name,
                            global.is_constant ? Permission::read : Permission::write);
  }
  if (size != 0) return local_.allocate(size, alignment, name);
  if (dynamic_local_ == 0)
    dynamic_local_ = local_.allocate(kDynamicLocalBytes, kDynamicLocalBytes, name);
  return dynamic_local_;
}

uint64_t Program::static_local_bytes(GlobalId kernel) const {
  uint64_t bytes = 0;
  std::vector<bool> is_reached(module_.globals.size());
  std::vector<GlobalId> reached{kernel};
  for (size_t i = 0; i < reached.size(); ++i) {
    const ir::Global& global = module_.globals[reached[i]];
    if (!global.function) {
      if (global.space == AddressSpace::local) bytes += module_.layout.alloc_size(global.type);
      continue;
    }
    const ir::Body& body = global.function->body;
    for (Value v{0}; v.id < body.value_count(); ++v.id) {
      if (body.op(v) != Op::global_address || is_reached[body.global(v).id]) continue;
      is_reached[body.global(v).id] = true;
      reached.push_back(body.global(v));
    }
  }
  return bytes;
}

// Part by part, because a variable may be far larger than its text.
void Program::initialize(Value initializer, uint8_t* bytes) const {
  const ir::Body& body = module_.constants;
  const ir::Type type = body.type(initializer);
  const Op op = body.op(initializer);
  if (op == Op::data) {
    std::ranges::copy(body.bytes(initializer), bytes);
  } else if (op == Op::build && type.is_aggregate()) {
    for (size_t i = 0; i < body.operands(initializer).size(); ++i) {
      initialize(body.operand(initializer, i), bytes + module_.layout.member_offset(type, i));
    }
  } else if (op != Op::zero && op != Op::undef) {
    ir::store_words(module_.layout, type, constant(body, initializer), bytes);
  }
}

uint32_t Program::words_for(const ir::Body& body, Value value) const {
  const uint64_t words = ir::word_count(module_.layout, body.type(value));
  if (words > kMaxFrameWords) fail_too_large(body.location(value));
  return words;
}

std::vector<uint64_t> Program::constant(const ir::Body& body, Value value) const {
  std::vector<std::vector<uint64_t>> operands;
  for (const Value operand : body.operands(value)) operands.push_back(constant(body, operand));
  std::vector<uint64_t> result(words_for(body, value));
  evaluate(body, value, std::vector<ir::ConstWords>(operands.begin(), operands.end()), {}, result);
  return result;
}

void Program::evaluate(const ir::Body& body, Value value, std::span<const ir::ConstWords> operands,
                       ir::FloatMode mode, ir::Words result) const {
  const Op op = body.op(value);
  if (op == Op::global_address) {
    result[0] = addresses_[body.global(value)];
  } else if (op == Op::addrspacecast && operands[0].size() == result.size()) {
    const AddressSpace from = body.type(body.operand(value, 0)).address_space();
    std::ranges::transform(operands[0], result.begin(), [&](uint64_t address) {
      return cast_address(address, from, body.type(value).address_space());
    });
  } else if (!ir::evaluate(module_.layout, body, value, operands, mode, result)) {
    fail(body.location(value), "the interpreter cannot compute this '{}'; use --device sim",
         ir::name_of(op));
  }
}

void Program::assign_slots(Routine& routine) const {
  const ir::Body& body = routine.function.body;
  for (Value v{0}; v.id < body.value_count(); ++v.id) {
    const uint32_t size = words_for(body, v);
    if (routine.constants.size() + routine.frame_words + size > kMaxFrameWords)
      fail_too_large(body.location(v));
    if (body.is_constant(v)) {
      routine.slots.add({static_cast<uint32_t>(routine.constants.size()), size});
      std::ranges::copy(constant(body, v), std::back_inserter(routine.constants));
    } else {
      routine.slots.add({routine.frame_words, size});
      routine.frame_words += size;
    }
  }
  uint32_t position = 0;
  for (const BlockId block : routine.cfg.order()) {
    for (const Value v : body.instructions(block)) routine.slots[v].position = position++;
  }
}

const Routine& Program::routine(GlobalId function, Location use) {
  std::unique_ptr<Routine>& routine = routines_[function];
  if (routine) return *routine;
  const ir::Global& global = module_.globals[function];
  const ir::Function& source = *global.function;
  if (!source.is_defined())
    fail(use, "'@{}' has no body in this module, so it cannot run", global.name);
  const ir::FloatMode mode{source.flags.has(ir::FunctionFlag::flushes_f32_denormals),
                           source.flags.has(ir::FunctionFlag::flushes_f16_f64_denormals)};
  routine = std::make_unique<Routine>(Routine{function, source, ir::Cfg(source.body), mode});
  routine->blocks.assign(source.body.block_count());
  assign_slots(*routine);
  find_loops(*routine);
  return *routine;
}

GlobalId Program::function_at(uint64_t address) const {
  const uint64_t index = (address - kFunctionAddresses) / kFunctionSpacing;
  const GlobalId id{static_cast<uint32_t>(index)};
  if (index >= module_.globals.size() || addresses_[id] != address) {
    fault("a call goes to {:#x}, where there is no function", address);
  }
  return id;
}

}  // namespace wk::interp
