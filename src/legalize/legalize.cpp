// The walk over a function, its constants, and its phis and branches.
#include <cstring>

#include "legalize/edges.h"
#include "legalize/legalizer.h"

namespace wk::legalize {

using ir::BlockId;
using ir::Op;
using ir::Type;
using ir::Value;

namespace {

using Widen = Term (*)(Term);

// If all are i32 values that are extended in one way, leaves those values and returns that way.
Widen narrow(Terms& numbers) {
  for (const auto& [source, widen] :
       {std::pair<Widen, Widen>{zext_source, zext64}, {sext_source, sext64}}) {
    if (!std::ranges::all_of(numbers, [&](Term x) { return static_cast<bool>(source(x)); }))
      continue;
    std::ranges::transform(numbers, numbers.begin(), source);
    return widen;
  }
  return nullptr;
}

}  // namespace

void legalize(const ir::Module& module, const ir::Function& function, const ir::Cfg& cfg,
              const Target& target, const Placement& placement, LegalFunction& result,
              Rewrite rewrite) {
  Legalizer(module, function, cfg, target, placement, result, rewrite).run();
}

Legalizer::Legalizer(const ir::Module& module, const ir::Function& function, const ir::Cfg& cfg,
                     const Target& target, const Placement& placement, LegalFunction& result,
                     Rewrite rewrite)
    : module_(module),
      function_(function),
      source_(function.body),
      cfg_(cfg),
      target_(target),
      placement_(placement),
      result_(result),
      folder_(result.body, result.known, cfg, source_.value_count(), rewrite),
      layout_(module.layout),
      floats_(target, function),
      mapped_(source_.value_count()) {}

void Legalizer::run() {
  result_.body.reserve(size_t{3} * source_.value_count());
  for (uint32_t i = 0; i < source_.block_count(); ++i) result_.body.add_block();
  folder_.builder().move_to_end(ir::Body::kEntry);
  if (result_.hoists_out_of != nullptr) folder_.hoist_out_of(*result_.hoists_out_of);
  lower_arguments();

  constexpr ir::Flags kFastMath{ir::Flag::nnan,   ir::Flag::ninf, ir::Flag::nsz,
                                ir::Flag::arcp,   ir::Flag::afn,  ir::Flag::contract,
                                ir::Flag::reassoc};
  Terms out;
  for (const BlockId block : cfg_.order()) {
    lower_phis(block);
    for (const Value v : source_.instructions(block)) {
      if (source_.op(v) == Op::phi) continue;
      folder_.builder().set_location(source_.location(v));
      folder_.set_fast_math(source_.flags(v) & kFastMath);
      check_type(source_.type(v));
      out.clear();
      lower(v, out);
      mapped_[v] = keep(out);
    }
  }
  complete_loop_phis();
}

void Legalizer::check_type(Type type) const {
  if (!type.is_vector() && !type.is_aggregate() && type.width() <= 64) return;
  if (layout_.count(type) > PieceLayout::kMaxPieces) {
    fail(location(), "a value of type {} has more than {} parts; keep it in memory instead",
         module_.layout.name_of(type), PieceLayout::kMaxPieces);
  }
}

void Legalizer::unsupported(Value v) const {
  const Type type = source_.operands(v).empty() ? source_.type(v) : operand_type(v, 0);
  fail(source_.location(v), "{} has no '{}' on {}", target_.name(), name_of(source_.op(v)),
       module_.layout.name_of(type));
}

Pieces Legalizer::lower_constant(Value v) {
  if (!source_.is_constant(v)) return {};  // A value with no pieces.
  const Type type = source_.type(v);
  check_type(type);
  if (source_.op(v) == Op::constant) {
    const Term piece = folder_.constant(layout_.piece_type(type), source_.imm(v));
    return mapped_[v] = keep({&piece, 1});
  }
  Terms out;
  if (source_.op(v) == Op::zero || source_.op(v) == Op::undef) {
    layout_.for_each_leaf(type, 0, [&](Type leaf, uint64_t) {
      const Type piece = layout_.piece_type(leaf);
      out.insert(out.end(), layout_.count(leaf),
                 source_.op(v) == Op::zero ? folder_.constant(piece, 0) : folder_.undef(piece));
    });
  } else if (source_.op(v) == Op::data) {
    layout_.for_each_leaf(type, 0, [&](Type leaf, uint64_t offset) {
      Terms dwords;
      const auto bytes = source_.bytes(v).subspan(offset, module_.layout.store_size(leaf));
      for (size_t i = 0; i < bytes.size(); i += 4) {
        uint32_t word = 0;
        std::memcpy(&word, &bytes[i], std::min<size_t>(4, bytes.size() - i));
        dwords.push_back(folder_.i32(word));
      }
      layout_.unpack(leaf, dwords, out);
    });
  } else {
    lower(v, out);
  }
  // Instructions that an expression needed may not dominate its next use.
  const Pieces kept = keep(out);
  if (std::ranges::all_of(out, [&](Term x) { return result_.body.is_constant(x.value); })) {
    mapped_[v] = kept;
  }
  return kept;
}

void Legalizer::lower(Value v, Terms& out) {
  switch (source_.op(v)) {
    case Op::global_address: return out.push_back(lower_global_address(v));
    case Op::alloca: return out.push_back(lower_alloca(v));
    case Op::load: return load(source_.type(v), address_of(v), source_.access(v), out);
    case Op::store: {
      const Address address = address_of(v);
      return store(operand_type(v, 1), operand(v, 1), address, source_.access(v));
    }
    case Op::atomicrmw:
    case Op::cmpxchg:
      return update(source_.op(v), source_.operands(v).subspan(1), address_of(v), source_.access(v),
                    out);
    case Op::call: return lower_call(v, out);
    case Op::inline_asm: return lower_inline_asm(v, out);
    case Op::ret: return lower_return(v);
    case Op::br:
    case Op::cond_br: return lower_branch(v);
    case Op::bitcast: return lower_bitcast(v, out);
    case Op::shufflevector: return lower_shuffle(v, out);
    case Op::extractelement:
    case Op::insertelement:
    case Op::extractvalue:
    case Op::insertvalue: return lower_member_access(v, out);
    case Op::build:
      for (const Value member : source_.operands(v)) {
        const Pieces parts = pieces(member);
        out.insert(out.end(), parts.begin(), parts.end());
      }
      return;
    case Op::freeze:
      for (const Term x : operand(v, 0)) out.push_back(x.op() == Op::undef ? x.like(0) : x);
      return;
    case Op::select: {
      const Pieces conditions = operand(v, 0);
      const Pieces a = operand(v, 1);
      const Pieces b = operand(v, 2);
      for (size_t i = 0; i < a.size(); ++i) {
        out.push_back(select(conditions[i * conditions.size() / a.size()], a[i], b[i]));
      }
      return;
    }
    default:
      if (!lower_machine_intrinsic(v, out)) lower_elementwise(v, out);
  }
}

void Legalizer::lower_branch(Value v) {
  const std::span<const BlockId> targets = source_.blocks(v);
  if (source_.op(v) == Op::br) {
    folder_.builder().br(targets[0]);
    return;
  }
  const Term condition = operand(v, 0)[0];
  const bool negated = condition.is_with_constant(Op::bit_xor);
  folder_.builder().cond_br((negated ? condition.operand(0) : condition).value,
                            targets[negated ? 1 : 0], targets[negated ? 0 : 1]);
}

// Appends the pieces that come from each reachable predecessor, with 16-bit lanes in pairs.
void Legalizer::collect_incoming(Value phi, Terms& incoming) {
  const Type type = source_.type(phi);
  for (size_t i = 0; i < source_.operands(phi).size(); ++i) {
    const BlockId from = source_.blocks(phi)[i];
    if (!cfg_.is_reachable(from)) continue;
    folder_.builder().move_before(result_.body.terminator(from));
    const Pieces parts = operand(phi, i);
    if (PieceLayout::has_paired_lanes(type)) {
      layout_.pack(type, parts, incoming);
    } else {
      incoming.insert(incoming.end(), parts.begin(), parts.end());
    }
  }
}

void Legalizer::lower_phis(BlockId block) {
  ir::Builder& builder = folder_.builder();
  builder.move_to_end(block);
  if (source_.op(source_.first(block)) != Op::phi) return;
  const bool is_header = cfg_.dominates(block, cfg_.predecessors(block).back());
  std::vector<BlockId> sources;
  std::vector<Value> values;
  Terms incoming;
  Terms phis;
  std::vector<std::pair<Value, Widen>> narrowed;
  for_each_phi(source_, block, [&](Value phi) {
    const Type type = source_.type(phi);
    check_type(type);
    sources.clear();
    for (const BlockId from : source_.blocks(phi)) {
      if (cfg_.is_reachable(from)) sources.push_back(from);
    }
    phis.clear();
    if (is_header) {
      const auto add = [&](Type piece, size_t count) {
        for (size_t i = 0; i < count; ++i) {
          phis.push_back(folder_.term(builder.emit_with_blocks(Op::phi, piece, {}, sources)));
        }
      };
      if (PieceLayout::has_paired_lanes(type)) {
        add(ir::kI32, layout_.register_count(type));
      } else {
        layout_.for_each_leaf(type, 0, [&](Type leaf, uint64_t) {
          add(layout_.piece_type(leaf), layout_.count(leaf));
        });
      }
      loop_phis_.push_back({phi, mapped_[phi] = keep(phis)});
      return;
    }
    incoming.clear();
    collect_incoming(phi, incoming);
    builder.move_to_end(block);
    if (type == ir::kI64) {
      if (const auto widen = narrow(incoming)) narrowed.emplace_back(phi, widen);
    }
    const size_t count = incoming.size() / sources.size();
    for (size_t piece = 0; piece < count; ++piece) {
      values.clear();
      for (size_t i = piece; i < incoming.size(); i += count) values.push_back(incoming[i].value);
      Term merged = incoming[piece];
      if (std::ranges::count(values, merged.value) != std::ssize(values)) {
        merged.value = builder.emit_with_blocks(Op::phi, merged.type(), values, sources);
        result_.known.set(merged.value, result_.known.infer(Op::phi, values));
      }
      phis.push_back(merged);
    }
    mapped_[phi] = keep(phis);
  });
  for (const auto& [phi, widen] : narrowed) mapped_[phi] = keep(std::array{widen(mapped_[phi][0])});
  for_each_phi(source_, block, [&](Value phi) {
    if (!PieceLayout::has_paired_lanes(source_.type(phi))) return;
    phis.clear();
    layout_.unpack(source_.type(phi), mapped_[phi], phis);
    mapped_[phi] = keep(phis);
  });
}

void Legalizer::complete_loop_phis() {
  Terms incoming;
  for (const auto& [source, phis] : loop_phis_) {
    incoming.clear();
    collect_incoming(source, incoming);
    for (size_t i = 0; i < phis.size(); ++i) {
      result_.body.set_operands(phis[i].value,
                                {incoming[i].value, incoming[phis.size() + i].value});
    }
  }
}

}  // namespace wk::legalize
