#include "analysis/address.h"

#include <algorithm>
#include <array>
#include <bit>

namespace wk::analysis {
namespace {

using ir::Flag;
using ir::Op;
using ir::Value;

constexpr unsigned kMaxPointerDepth = 64;
constexpr unsigned kMaxSelectDepth = 3;
constexpr unsigned kMaxBitsDepth = 4;
constexpr unsigned kMaxSumDepth = 3;     // Of sums of two variables.
constexpr unsigned kMaxIndexSteps = 24;  // Of all others, in a row.
constexpr size_t kMaxTerms = 12;

constexpr Extensions kEither{Extension::sign, Extension::zero};

uint64_t mixed(uint64_t number) { return std::rotl((number + 1) * 0x9e3779b97f4a7c15, 29); }

unsigned trailing_zeros(const ir::Body& body, Value v, unsigned depth = 0) {
  if (body.op(v) == Op::constant) return std::countr_zero(body.imm(v));
  if (depth == kMaxBitsDepth) return 0;
  const auto of = [&](unsigned operand) {
    return trailing_zeros(body, body.operand(v, operand), depth + 1);
  };
  switch (body.op(v)) {
    case Op::shl: {
      const Value amount = body.operand(v, 1);
      return of(0) +
             (body.op(amount) == Op::constant ? std::min<uint64_t>(body.imm(amount), 64) : 0);
    }
    case Op::mul: return of(0) + of(1);
    case Op::bit_and: return std::max(of(0), of(1));
    case Op::add:
    case Op::sub:
    case Op::bit_or: return std::min(of(0), of(1));
    case Op::trunc:
    case Op::zext:
    case Op::sext: return of(0);
    default: return 0;
  }
}

// Adds indices to a sum of terms and a constant.
class Sum {
 public:
  Sum(const ir::Body& body, const Address& start, unsigned index_bits)
      : body_(body), index_bits_(index_bits), count_(start.terms.size()), offset_(start.offset) {
    std::ranges::copy(start.terms, terms_.begin());
  }

  bool is_too_long() const { return is_too_long_; }
  uint64_t offset() const { return offset_; }
  std::span<IndexTerm> terms() { return std::span(terms_).first(count_); }

  void add(IndexTerm term, unsigned depth = 0) {
    for (unsigned i = 0; i < kMaxIndexSteps && term.addend == 0 && peel(term); ++i) continue;
    const Op op = body_.op(term.value);
    if (op == Op::constant && term.addend == 0) {
      offset_ += extended(term.value, term.extensions) * term.scale;
    } else if (is_sum(term.value) && term.addend == 0 && depth < kMaxSumDepth &&
               narrow_to_exact(term)) {
      const auto operands = body_.operands(term.value);
      add({operands[0], term.extensions, term.scale}, depth + 1);
      add({operands[1], term.extensions, op == Op::sub ? -term.scale : term.scale}, depth + 1);
    } else {
      append(term);
    }
  }

 private:
  unsigned width(Value v) const { return body_.type(v).width(); }

  uint64_t extended(Value constant, Extensions extensions) const {
    const uint64_t bits = body_.imm(constant);
    return extensions == Extension::zero ? bits : sign_extend(bits, width(constant));
  }

  bool is_sum(Value v) const {
    return body_.op(v) == Op::add || body_.op(v) == Op::sub || body_.flags(v).has(Flag::disjoint);
  }

  // Whether the term's operation gives the same on extended operands; if so, notes for which kinds.
  bool narrow_to_exact(IndexTerm& term) const {
    const ir::Flags flags = body_.flags(term.value);
    if (term.extensions.empty() || flags.has(Flag::disjoint)) return true;
    // What only grows to a result that is not negative was not negative either.
    if (term.extensions == kEither && flags.has(Flag::nuw) && body_.op(term.value) != Op::sub)
      return true;
    if (term.extensions.has(Extension::sign) && flags.has(Flag::nsw)) {
      term.extensions = Extension::sign;
      return true;
    }
    if (!term.extensions.has(Extension::zero) || !flags.has(Flag::nuw)) return false;
    term.extensions = Extension::zero;
    return true;
  }

  // Moves the term past one cast, or one operation with a constant.
  bool peel(IndexTerm& term) {
    const Op op = body_.op(term.value);
    if (op == Op::trunc || op == Op::zext || op == Op::sext) return peel_cast(term);
    const bool scales = op == Op::mul || op == Op::shl;
    if (!scales && op != Op::add && op != Op::sub && op != Op::bit_or) return false;
    const Value variable = body_.operand(term.value, 0);
    const Value constant = body_.operand(term.value, 1);
    if (body_.op(constant) != Op::constant) return false;
    const uint64_t bits = body_.imm(constant);

    if (scales) {
      if ((op == Op::shl && bits >= width(variable)) || !narrow_to_exact(term)) return false;
      term.scale *= op == Op::shl ? uint64_t{1} << bits : extended(constant, term.extensions);
      term.headroom = 0;
    } else if (is_sum(term.value) && narrow_to_exact(term)) {
      const uint64_t amount = extended(constant, term.extensions);
      offset_ += (op == Op::sub ? -amount : amount) * term.scale;
      term.headroom = op == Op::add && static_cast<int64_t>(amount) > 0 ? amount : 0;
    } else {
      // The part that falls into the variable's zero bits carries nothing.
      const uint64_t low =
          bits & low_bits(std::min(trailing_zeros(body_, variable), width(variable) - 1));
      if (op == Op::sub || (op == Op::bit_or && low != bits)) return false;
      offset_ += low * term.scale;
      term.addend = bits - low;
      term.headroom = 0;
    }
    term.value = variable;
    return true;
  }

  bool peel_cast(IndexTerm& term) const {
    const Op op = body_.op(term.value);
    const Value source = body_.operand(term.value, 0);
    if (op == Op::trunc ? !term.extensions.empty()
                        : op == Op::sext && term.extensions == Extension::zero)
      return false;
    if (width(source) >= index_bits_) {
      term.extensions = {};
    } else if (op == Op::sext) {
      term.extensions = Extension::sign;
    } else {
      term.extensions = body_.flags(term.value).has(Flag::nneg) ? kEither : Extension::zero;
    }
    term.value = source;
    term.headroom = 0;
    return true;
  }

  void append(const IndexTerm& term) {
    for (IndexTerm& other : terms()) {
      if (other.value != term.value || other.addend != term.addend ||
          other.extensions != term.extensions)
        continue;
      other.scale += term.scale;
      return;
    }
    is_too_long_ |= count_ == kMaxTerms;
    if (!is_too_long_) terms_[count_++] = term;
  }

  const ir::Body& body_;
  unsigned index_bits_;
  std::array<IndexTerm, kMaxTerms> terms_;
  size_t count_;
  uint64_t offset_;
  bool is_too_long_ = false;
};

// `to` minus `from`, if that is a constant.
std::optional<uint64_t> difference(const IndexTerm& from, const IndexTerm& to) {
  const bool extend_alike =
      from.extensions == to.extensions || from.extensions.has_any(to.extensions);
  if (from.value != to.value || from.scale != to.scale || !extend_alike) return std::nullopt;
  const bool is_exact = from.addend == to.addend ||
                        std::max(from.addend, to.addend) <= std::max(from.headroom, to.headroom);
  if (!is_exact) return std::nullopt;
  return (to.addend - from.addend) * to.scale;
}

}  // namespace

Address Addresses::split(Value pointer, unsigned depth) {
  if (pointer.id >= known_.size()) known_.resize(body_.value_count());
  if (known_[pointer] == 0) {
    addresses_.push_back(depth == kMaxPointerDepth ? whole(pointer)
                                                   : split_anew(pointer, depth + 1));
    known_[pointer] = addresses_.size();
  }
  return addresses_[known_[pointer] - 1];
}

Address Addresses::whole(Value pointer) const {
  const unsigned bits = layout_.index_bits(body_.type(pointer).address_space());
  if (body_.op(pointer) == Op::constant) return {.bits = bits, .offset = body_.imm(pointer)};
  const Value telling = body_.op(pointer) == Op::select ? body_.operand(pointer, 0) : pointer;
  return {.base = pointer, .bits = bits, .shape = mixed(telling.id)};
}

Address Addresses::split_anew(Value pointer, unsigned depth) {
  const Op op = body_.op(pointer);
  const auto operand = [&](unsigned index) { return body_.operand(pointer, index); };
  if (op == Op::ptr_add)
    return add_index(split(operand(0), depth), pointer).value_or(whole(pointer));
  if (op == Op::select && body_.op(operand(0)) == Op::constant) {
    return split(operand(body_.imm(operand(0)) != 0 ? 1 : 2), depth);
  }
  if (op != Op::addrspacecast) return whole(pointer);
  // A cast moves all valid addresses by the same amount. A number alone does not tell its space.
  Address source = split(operand(0), depth);
  source.bits = std::min(source.bits, whole(pointer).bits);
  return source.base ? source : whole(pointer);
}

std::optional<Address> Addresses::add_index(Address address, Value ptr_add) {
  const Value index = body_.operand(ptr_add, 1);
  const unsigned width = body_.type(index).width();
  if (body_.op(index) == Op::constant) {
    address.offset += sign_extend(body_.imm(index), width) * body_.imm(ptr_add);
    return address;
  }

  const unsigned index_bits = layout_.index_bits(body_.type(ptr_add).address_space());
  Sum sum(body_, address, index_bits);
  sum.add({index, width < index_bits ? Extension::sign : Extensions{}, body_.imm(ptr_add)});
  if (sum.is_too_long()) return std::nullopt;
  std::ranges::sort(sum.terms(), {}, [](const IndexTerm& term) { return term.value.id; });
  for (const IndexTerm& term : address.terms) address.shape -= mixed(term.value.id) * term.scale;
  address.terms = terms_.copy<IndexTerm>(sum.terms());
  for (const IndexTerm& term : address.terms) address.shape += mixed(term.value.id) * term.scale;
  address.offset = sum.offset();
  return address;
}

std::optional<int64_t> Addresses::distance(const Address& from, const Address& to, unsigned depth) {
  if (from.shape != to.shape || from.terms.size() != to.terms.size()) return std::nullopt;
  uint64_t bytes = to.offset - from.offset;
  for (size_t i = 0; i < from.terms.size(); ++i) {
    const std::optional<uint64_t> part = difference(from.terms[i], to.terms[i]);
    if (!part) return std::nullopt;
    bytes += *part;
  }
  if (from.base != to.base) {
    const std::optional<int64_t> part = distance_between_choices(from.base, to.base, depth);
    if (!part) return std::nullopt;
    bytes += *part;
  }
  return sign_extend(bytes, std::min(from.bits, to.bits));
}

// Two selects on one condition, whose operands are equally far apart.
std::optional<int64_t> Addresses::distance_between_choices(Value from, Value to, unsigned depth) {
  if (!from || !to || body_.op(from) != Op::select || body_.op(to) != Op::select ||
      body_.operand(from, 0) != body_.operand(to, 0) || body_.type(from) != body_.type(to) ||
      depth == kMaxSelectDepth) {
    return std::nullopt;
  }
  const auto between = [&](unsigned operand) {
    const Address start = of(body_.operand(from, operand));
    return distance(start, of(body_.operand(to, operand)), depth + 1);
  };
  const std::optional<int64_t> if_true = between(1);
  return if_true && if_true == between(2) ? if_true : std::nullopt;
}

}  // namespace wk::analysis
