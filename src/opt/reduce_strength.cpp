// Unrolling leaves runs of (k + c) * y + z that differ only in the constant c. Each becomes the one
// before it plus a multiple of y.
#include <tsl/robin_map.h>

#include "ir/builder.h"
#include "opt/passes.h"

namespace wk::opt {
namespace {

using ir::kI32;
using ir::Op;
using ir::Value;

constexpr uint32_t kNoFamily = ~uint32_t{0};

class StrengthReducer {
 public:
  explicit StrengthReducer(ir::Body& body)
      : body_(body), builder_(body), members_(body.value_count()) {}

  bool run() {
    for (ir::BlockId block{0}; block.id < body_.block_count(); ++block.id) {
      for (const Value v : body_.instructions(block)) {
        if (body_.type(v) != kI32) continue;
        // A product that has just become a sum keeps its place among the products.
        if (body_.op(v) == Op::mul) {
          join_product(v);
        } else if (body_.op(v) == Op::add) {
          join_sum(v);
        }
      }
    }
    return changed_;
  }

 private:
  struct Member {
    uint32_t family = kNoFamily;
    uint32_t constant = 0;
  };
  struct Family {
    Value factor;
    Value latest;
  };

  bool adds_constant(Value v) const {
    const bool adds = body_.op(v) == Op::add ||
                      (body_.op(v) == Op::bit_or && body_.flags(v).has(ir::Flag::disjoint));
    return adds && body_.op(body_.operand(v, 1)) == Op::constant;
  }

  void join_product(Value v) {
    const unsigned side = adds_constant(body_.operand(v, 1)) ? 1 : 0;
    const Value sum = body_.operand(v, side);
    const Value factor = body_.operand(v, 1 - side);
    if (!adds_constant(sum) || body_.is_constant(factor)) return;
    join(v, products_, body_.operand(sum, 0).id, factor, factor, body_.imm(body_.operand(sum, 1)));
  }

  // A constant term is left alone, because an access may absorb it.
  void join_sum(Value v) {
    for (const unsigned side : {0, 1}) {
      const Value other = body_.operand(v, 1 - side);
      const Value x = body_.operand(v, side);
      if (x.id >= members_.size() || members_[x].family == kNoFamily || body_.is_constant(other))
        continue;
      return join(v, sums_, members_[x].family, other, families_[members_[x].family].factor,
                  members_[x].constant);
    }
  }

  void join(Value v, tsl::robin_map<uint64_t, uint32_t>& known, uint32_t base, Value term,
            Value factor, uint32_t constant) {
    constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    const uint64_t key =
        std::rotl((uint64_t{base} << 32 | term.id) * kGoldenRatio, 32);  // One to one.
    const uint32_t family = known.try_emplace(key, families_.size()).first->second;
    if (family == families_.size()) families_.push_back({factor, {}});
    members_[v] = {family, constant};
    const Value before = std::exchange(families_[family].latest, v);
    if (!before || body_.block_of(before) != body_.block_of(v)) return;
    builder_.move_before(v);
    const Value step = builder_.emit(
        Op::mul, kI32, {factor, body_.constant(kI32, constant - members_[before].constant)});
    body_.set_op(v, Op::add);
    body_.set_flags(v, {});
    // Its own overflow made `before` poison, but need not make this one so.
    body_.set_flags(before, {});
    body_.set_operands(v, {before, step});
    changed_ = true;
  }

  ir::Body& body_;
  ir::Builder builder_;
  Table<Value, Member> members_;
  std::vector<Family> families_;
  tsl::robin_map<uint64_t, uint32_t> products_;
  tsl::robin_map<uint64_t, uint32_t> sums_;
  bool changed_ = false;
};

}  // namespace

bool reduce_strength(const ir::Module& /*module*/, ir::Function& function) {
  return StrengthReducer(function.body).run();
}

}  // namespace wk::opt
