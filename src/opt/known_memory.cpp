#include "opt/known_memory.h"

namespace wk::opt {
namespace {

using ir::Op;
using ir::Value;

constexpr unsigned kMaxStoresPassed = 16;
constexpr size_t kAnyMemory = 3;

size_t memory_of(AddressSpace space) {
  switch (space) {
    case AddressSpace::local: return 0;
    case AddressSpace::scratch: return 1;
    case AddressSpace::flat: return kAnyMemory;
    default: return 2;
  }
}

}  // namespace

uint32_t KnownMemory::add_write(Value store) {
  writes_.push_back({store, versions_});
  return writes_.size() - 1;
}

void KnownMemory::enter(ir::BlockId block) {
  const uint32_t unknown = add_write({});
  std::optional<Versions> merged;
  for (const ir::BlockId source : cfg_.predecessors(block)) {
    if (cfg_.position(source) >= cfg_.position(block)) {
      merged.reset();
      break;
    }
    if (!at_end_[source]) continue;
    if (!merged) merged = at_end_[source];
    for (size_t i = 0; i < versions_.size(); ++i) {
      if ((*merged)[i] != (*at_end_[source])[i]) (*merged)[i] = unknown;
    }
  }
  versions_ = merged.value_or(Versions{unknown, unknown, unknown, unknown});
}

bool KnownMemory::is_unchanged(Value load, size_t memory, uint32_t since) {
  uint32_t version = versions_[memory];
  for (unsigned passed = 0; version != since; ++passed) {
    const Write& write = writes_[version];
    if (!write.store || passed == kMaxStoresPassed || aliases_.may_overlap(load, write.store))
      return false;
    version = write.before[memory];
  }
  return true;
}

Value KnownMemory::visit(Value v) {
  const Op op = body_.op(v);
  if ((op != Op::load && op != Op::store) || !body_.access(v).is_simple()) {
    if (body_.has_effects(v)) versions_.fill(add_write({}));
    return {};
  }
  const Value pointer = body_.operand(v, 0);
  const AddressSpace space = body_.type(pointer).address_space();
  const size_t memory = memory_of(space);
  if (op == Op::store) {
    const uint32_t version = add_write(v);
    if (memory == kAnyMemory) versions_.fill(version);
    versions_[memory] = versions_[kAnyMemory] = version;
  }
  if (pointer.id >= contents_.size()) contents_.resize(body_.value_count());
  Content& content = contents_[pointer];
  const ir::BlockId block = body_.block_of(v);
  if (op == Op::load && content.value && body_.type(content.value) == body_.type(v) &&
      cfg_.dominates(content.block, block) &&
      (space == AddressSpace::constant || is_unchanged(v, memory, content.version))) {
    return content.value;
  }
  content = {op == Op::load ? v : body_.operand(v, 1), block, versions_[memory]};
  return {};
}

}  // namespace wk::opt
