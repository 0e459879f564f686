#include "offload/recover_loops.h"

#include <algorithm>

#include "ir/cfg.h"

namespace wk::offload {
namespace {

// `stores` are all those to the index, in the order that they first run.
std::optional<Loop> match(const ir::Body& body, Value index, std::span<const Value> stores) {
  if (stores.size() > 2) return std::nullopt;
  const Value entry = body.terminator(body.block_of(stores[0]));
  if (body.op(entry) != Op::br) return std::nullopt;
  const BlockId header = body.blocks(entry)[0];
  const Value branch = body.terminator(header);
  if (body.op(branch) != Op::cond_br || body.op(body.first(header)) != Op::load)
    return std::nullopt;
  const Value test = body.operand(branch, 0);
  if (body.op(test) != Op::icmp || body.predicate(test) != ir::Predicate::sgt ||
      body.operand(test, 0) != body.first(header) || !body.is_constant(body.operand(test, 1), 0)) {
    return std::nullopt;
  }
  const Value counter = body.operand(body.first(header), 0);
  Value start = stores[0];
  while (start && (body.op(start) != Op::store || body.operand(start, 0) != counter))
    start = body.previous(start);
  if (!start) return std::nullopt;

  Loop loop{.kind = Loop::Kind::recovered,
            .location = body.location(branch),
            .header = header,
            .entry = entry,
            .trips = body.operand(start, 1),
            .lower = body.operand(stores[0], 1),
            .index = index};
  // A body that never ends has no latch, and then no step matters.
  loop.step = loop.lower;
  if (stores.size() == 2) {
    const Value next = body.operand(stores[1], 1);
    if (body.op(next) != Op::add) return std::nullopt;
    loop.step = body.operand(next, 1);
  }
  return loop;
}

}  // namespace

void recover_loops(Procedure& procedure) {
  fir::FunctionNotes& notes = procedure.notes;
  if (notes.unmarked_indices.empty()) return;
  const ir::Body& body = procedure.body;
  const ir::Cfg cfg(body);
  tsl::robin_map<uint32_t, std::vector<Value>> stores;
  for (const Value index : notes.unmarked_indices) stores[index.id] = {};
  for (const BlockId block : cfg.order()) {
    for (const Value v : body.instructions(block)) {
      if (body.op(v) == Op::store && stores.contains(body.operand(v, 0).id))
        stores[body.operand(v, 0).id].push_back(v);
    }
  }
  for (const Value index : notes.unmarked_indices) {
    if (stores[index.id].empty()) continue;
    if (std::optional<Loop> loop = match(body, index, stores[index.id]))
      notes.loops.push_back(std::move(*loop));
  }
  std::ranges::stable_sort(notes.loops, {},
                           [&](const Loop& loop) { return cfg.position(loop.header); });
}

}  // namespace wk::offload
