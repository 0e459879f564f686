// Random types and values, and conversions between any two.
#include <algorithm>
#include <bit>

#include "code.h"

namespace wk::fuzz {

Type Code::random_type(bool may_be_aggregate) {
  if (may_be_aggregate && choose.percent(8)) {
    Type type;
    const bool is_array = choose.percent(30);
    for (int count = choose.between(1, 4); count > 0; --count) {
      type.members.push_back(is_array && type.is_aggregate() ? type.members[0] : random_type());
      type.element += (type.element.empty() ? "" : ", ") + type.members.back().text();
    }
    type.element = is_array ? fmt::format("[{} x {}]", type.members.size(), type.members[0].text())
                            : "{" + type.element + "}";
    return type;
  }
  Type type = Type::integer(choose.percent(5) ? choose.between(1, 128)
                                              : choose.of({1, 1, 8, 8, 16, 16, 24, 32, 32, 32, 32,
                                                           32, 48, 64, 64, 64, 96, 128}));
  if (choose.percent(30))
    type = {
        choose.of({"half", context.has_bfloat ? "bfloat" : "half", "float", "float", "double"})};
  if (choose.percent(20)) type.lanes = choose.of({1, 2, 2, 3, 4, 4, 8});
  if (type.bits() > 512) type.lanes = 2;
  return type;
}

Value Code::constant(const Type& type) {
  if (type.is_aggregate()) return zero(type);
  if (type.lanes > 0 && type.width() <= 64 && choose.percent(30)) {
    std::string lanes;
    for (int lane = 0; lane < type.lanes; ++lane)
      lanes += (lane == 0 ? "" : ", ") + constant({type.element}).text();
    return {type, "<" + lanes + ">"};
  }
  if (type.is_float()) {
    const double number =
        choose.of({0.0, -0.0, 0.5, 1.0, -1.0, 2.0, -4.0, 3.0, 0.375, -96.0, 1024.0, HUGE_VAL});
    const std::string digits = fmt::format("0x{:016X}", std::bit_cast<uint64_t>(number));
    return {type, type.lanes == 0 ? digits : fmt::format("splat ({} {})", type.element, digits)};
  }
  const uint64_t power = uint64_t{1} << choose.below(std::min(type.width(), 64));
  const uint64_t small = choose.between(-20, 70);
  const auto bits =
      choose.of<uint64_t>({0, 1, UINT64_MAX, power, power - 1, -power, small, choose.bits()});
  if (type.width() <= 64 || choose.percent(50)) return number(type, bits);
  return binary("shl", number(type, bits), number(type, choose.below(type.width())));
}

// Recent values are likelier, so that chains of single uses form.
Value Code::any_value() {
  std::vector<const Value*> candidates;
  for (const Value& x : values) {
    if (x.is_uniform || !only_uniform) candidates.push_back(&x);
  }
  const size_t count =
      choose.percent(60) ? std::min<size_t>(candidates.size(), 3) : candidates.size();
  return *candidates[candidates.size() - 1 - choose.below(count)];
}

Value Code::any_number() {
  Value x = any_value();
  while (x.type.is_aggregate()) x = member(x, choose.below(x.type.members.size()));
  return x;
}

Value Code::operand(const Type& type) {
  if (choose.percent(25)) return constant(type);
  Value x = any_value();
  for (int tries = 0; tries < 3 && x.type != type; ++tries) x = any_value();
  return convert(x, type);
}

Value Code::below(const Type& type, int limit) {
  if (!choose.percent(indexing)) return number(type, choose.below(limit));
  const bool is_mask = std::has_single_bit<unsigned>(limit);
  return binary(is_mask ? "and" : "urem", operand(type), number(type, limit - (is_mask ? 1 : 0)));
}

Value Code::condition(const Type& type) {
  if (choose.percent(25)) return operand(type);
  Value a = any_number();
  a = convert(a, type.with_element(a.type.element));
  const char* predicate =
      a.type.is_float()
          ? choose.of({"oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge", "ult",
                       "ule", "une", "uno"})
          : choose.of({"eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"});
  return compare(predicate, a, operand(a.type));
}

Value Code::convert(const Value& x, const Type& to) {
  if (x.type == to) return x;
  if (x.type.is_aggregate()) return convert(member(x, choose.below(x.type.members.size())), to);
  if (to.is_aggregate()) {
    Value whole{to, "poison"};
    for (size_t i = 0; i < to.members.size(); ++i) {
      const Value part = i == 0 ? convert(x, to.members[i]) : operand(to.members[i]);
      whole = emit(to, fmt::format("insertvalue {}, {}, {}", whole.text(), part.text(), i),
                   {whole, part});
    }
    return whole;
  }
  if (x.type.lanes == to.lanes && choose.percent(80)) {
    if (!x.type.is_float() && !to.is_float()) return resize(x, to);
    if (!x.type.is_float()) return cast(choose.of({"sitofp", "uitofp"}), x, to);
    if (to.is_float() && to.width() != x.type.width())
      return cast(to.width() > x.type.width() ? "fpext" : "fptrunc", x, to);
    if (!to.is_float() && to.width() <= 64) {
      const char sign = choose.of({'s', 'u'});
      return intrinsic(fmt::format("fpto{}i.sat.{}.{}", sign, to.suffix(), x.type.suffix()), to,
                       {x});
    }
  }
  return cast("bitcast", resize(as_integer(x), Type::integer(to.bits())), to);
}

Value Code::resize(const Value& x, const Type& to) {
  return cast(to.width() < x.type.width() ? "trunc" : choose.of({"zext", "sext"}), x, to);
}

// A NaN's sign and payload are not defined.
Value Code::without_nan(const Value& x) {
  return x.type.is_float() ? select(compare("uno", x, x), zero(x.type), x) : x;
}

Value Code::as_integer(const Value& x) {
  return cast("bitcast", without_nan(x), Type::integer(x.type.bits()));
}

Value Code::mix(const Value& digest, const Value& x) {
  return optional(digest, [&] {
    Value result = digest;
    for (size_t i = 0; i < x.type.members.size(); ++i) result = mix(result, member(x, i));
    if (x.type.is_aggregate()) return result;
    const Value bits = as_integer(x);
    for (int shift = 0; shift < bits.type.width(); shift += 32) {
      const Value word =
          resize(shift == 0 ? bits : binary("lshr", bits, number(bits.type, shift)), kI32);
      result = binary("add", binary("mul", result, number(kI32, 31)), word);
    }
    return result;
  });
}

}  // namespace wk::fuzz
