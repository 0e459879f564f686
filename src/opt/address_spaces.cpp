// A flat pointer that is built by offsets, phis and selects from casts out of one space gets a twin
// in that space. Accesses use the twin, and the flat pointer usually dies.
#include "ir/builder.h"
#include "ir/cfg.h"
#include "opt/passes.h"

namespace wk::opt {
namespace {

using ir::Op;
using ir::Type;
using ir::Value;

// A guess spreads round one loop in a sweep. Longer chains of phis are left flat.
constexpr unsigned kMaxSweeps = 6;
constexpr auto kUnknown = static_cast<AddressSpace>(Type::kMaxAddressSpace + 1);
constexpr Type kFlatPointer = Type::pointer(AddressSpace::flat);

// The operands that hold addresses which the instruction accesses.
size_t address_count(Op op) {
  if (op == Op::memcpy || op == Op::memmove) return 2;
  return op == Op::load || op == Op::store || op == Op::atomicrmw || op == Op::cmpxchg ||
                 op == Op::memset
             ? 1
             : 0;
}

class Inference {
 public:
  Inference(const ir::Module& module, ir::Function& function)
      : layout_(module.layout),
        body_(function.body),
        is_kernel_(function.is_kernel()),
        cfg_(body_),
        spaces_(body_.value_count(), kUnknown),
        twins_(body_.value_count()) {}

  bool run() {
    for (const ir::BlockId block : cfg_.order()) {
      for (const Value v : body_.instructions(block)) {
        if (body_.type(v) == kFlatPointer) pointers_.push_back(v);
      }
    }
    for (unsigned sweeps = 1; sweep(); ++sweeps) {
      if (sweeps == kMaxSweeps) return false;
    }
    make_twins();
    bool changed = false;
    for (const ir::BlockId block : cfg_.order()) {
      for (const Value v : body_.instructions(block)) {
        for (Value& pointer : body_.operands(v).first(address_count(body_.op(v)))) {
          if (body_.type(pointer) != kFlatPointer || !is_specific(space_of(pointer))) continue;
          pointer = twin_of(pointer, space_of(pointer));
          changed = true;
        }
      }
    }
    return changed;
  }

 private:
  static bool is_specific(AddressSpace space) {
    return space == AddressSpace::global ||
           (space >= AddressSpace::local && space <= AddressSpace::scratch);
  }

  // The operands that a pointer is made from.
  std::span<Value> sources(Value v) {
    const std::span<Value> operands = body_.operands(v);
    return body_.op(v) == Op::ptr_add  ? operands.first(1)
           : body_.op(v) == Op::select ? operands.subspan(1)
                                       : operands;
  }

  AddressSpace space_of(Value v) { return body_.block_of(v) ? spaces_[v] : infer(v); }

  AddressSpace infer(Value v) {
    switch (body_.op(v)) {
      case Op::undef: return kUnknown;
      // The host can only pass global memory.
      case Op::argument: return is_kernel_ ? AddressSpace::global : AddressSpace::flat;
      case Op::addrspacecast: return body_.type(body_.operand(v, 0)).address_space();
      case Op::ptr_add:
      case Op::select:
      case Op::phi: {
        AddressSpace space = kUnknown;
        for (const Value source : sources(v)) {
          const AddressSpace other = space_of(source);
          if (other != kUnknown)
            space = space == kUnknown || space == other ? other : AddressSpace::flat;
        }
        return space;
      }
      default: return AddressSpace::flat;
    }
  }

  bool sweep() {
    bool changed = false;
    for (const Value v : pointers_) {
      const AddressSpace space = infer(v);
      changed |= std::exchange(spaces_[v], space) != space;
    }
    return changed;
  }

  Value new_twin(Value v, AddressSpace space) {
    const Value twin = body_.create(body_.op(v), Type::pointer(space), body_.operands(v),
                                    body_.imm(v), body_.flags(v), body_.location(v));
    if (body_.op(v) == Op::phi) body_.set_blocks(twin, body_.blocks(v));
    if (body_.op(v) == Op::ptr_add && body_.op(body_.operand(v, 1)) == Op::constant) {
      body_.operands(twin)[1] =
          body_.constant(Type::integer(layout_.index_bits(space)), body_.imm(body_.operand(v, 1)));
    }
    return twin;
  }

  void link_twin(Value twin) {
    for (Value& source : sources(twin)) source = twin_of(source, body_.type(twin).address_space());
  }

  Value twin_of(Value v, AddressSpace space) {
    if (twins_[v]) return twins_[v];
    if (body_.op(v) == Op::addrspacecast && space_of(v) == space) return body_.operand(v, 0);
    if (body_.op(v) == Op::argument) {
      ir::Builder builder(body_);
      builder.move_before(body_.first(ir::Body::kEntry));
      return twins_[v] = builder.emit(Op::addrspacecast, Type::pointer(space), {v});
    }
    if (space_of(v) == kUnknown) return body_.undef(Type::pointer(space));
    const Value twin = twins_[v] = new_twin(v, space);  // Of a constant expression.
    link_twin(twin);
    return twin;
  }

  void make_twins() {
    std::erase_if(pointers_, [&](Value v) {
      return !is_specific(spaces_[v]) || body_.op(v) == Op::addrspacecast;
    });
    for (const Value v : pointers_)
      body_.insert(twins_[v] = new_twin(v, spaces_[v]), body_.block_of(v), v);
    for (const Value v : pointers_) link_twin(twins_[v]);
  }

  const ir::Layout& layout_;
  ir::Body& body_;
  bool is_kernel_;
  ir::Cfg cfg_;
  Table<Value, AddressSpace> spaces_;
  Table<Value, Value> twins_;
  std::vector<Value> pointers_;
};

}  // namespace

bool infer_address_spaces(const ir::Module& module, ir::Function& function) {
  const ir::Body& body = function.body;
  for (Value v{0}; v.id < body.value_count(); ++v.id) {
    if (body.type(v) == kFlatPointer && body.op(v) != Op::global_address)
      return Inference(module, function).run();
  }
  return false;
}

}  // namespace wk::opt
