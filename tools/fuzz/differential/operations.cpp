// Random arithmetic and calls.
#include "code.h"

namespace wk::fuzz {
namespace {

using std::string;

Value division(Code& code, const Value& a) {
  const Type& type = a.type;
  const Value b = code.choose.percent(50) ? code.constant(type) : code.operand(type);
  const Value one = Code::number(type, 1);
  const Value is_safe = code.compare("ugt", code.binary("add", b, one), one);
  const Value divisor = code.select(is_safe, b, Code::number(type, 3));
  return code.binary(code.choose.of({"udiv", "sdiv", "urem", "srem"}), a, divisor);
}

// Operands that are narrow enough for the flags to be true.
Value flagged_operation(Code& code, const Value& a) {
  const Type& type = a.type;
  const int half = (type.width() - 1) / 2;
  const Type narrow = type.with_element(Type::integer(half).element);
  const bool is_signed = code.choose.percent(40);
  const auto widen = [&](const Value& x) {
    return code.cast(is_signed ? "sext" : "zext", x, type);
  };
  const Value x = widen(code.resize(a, narrow));
  const Value y = widen(code.operand(narrow));
  const string flags = is_signed ? " nsw" : code.choose.of({" nuw", " nsw", " nuw nsw"});
  const string op = code.choose.of({"add", "add", "mul", "sub", "shl"});
  if (op != "shl") return code.binary(op + (op == "sub" ? " nsw" : flags), x, y);
  const Value shifted = code.binary(op + flags, x, Code::number(type, half));
  if (!is_signed) return code.binary("or disjoint", shifted, y);
  return code.binary("ashr exact", shifted, Code::number(type, code.choose.between(0, half)));
}

Value with_overflow(Code& code, const Value& a) {
  const Type flag = a.type.with_element("i1");
  const Type pair{fmt::format("{{{}, {}}}", a.type.text(), flag.text()), 0, {a.type, flag}};
  const string name = code.choose.of({"sadd", "uadd", "ssub", "usub", "smul", "umul"});
  return code.intrinsic(name + ".with.overflow." + a.type.suffix(), pair,
                        {a, code.operand(a.type)});
}

Value integer_operation(Code& code, const Value& a) {
  const Type& type = a.type;
  const int choice = code.choose.below(100);
  if (choice < 45) {
    const Value b = code.operand(type);
    return code.binary(code.choose.of({"add", "add", "sub", "mul", "and", "or", "xor"}), a, b);
  }
  if (choice < 62) {
    const Value amount = code.below(type, type.width());
    return code.binary(code.choose.of({"shl", "lshr", "ashr"}), a, amount);
  }
  if (choice < 69 && type.width() > 2) return division(code, a);
  if (choice < 76 && type.width() > 2) return flagged_operation(code, a);
  if (choice < 79) return with_overflow(code, a);
  string name = code.choose.of({"smin", "smax", "umin", "umax", "sadd.sat", "uadd.sat", "ssub.sat",
                                "usub.sat", "fshl", "fshr", "abs", "ctlz", "cttz", "ctpop",
                                "bitreverse", "bswap"});
  if (name == "bswap" && type.width() % 16 != 0) name = "bitreverse";
  Values operands{a};
  if (name == "abs" || name == "ctlz" || name == "cttz") {
    operands.push_back({kI1, "false"});
  } else if (name != "ctpop" && name[0] != 'b') {
    operands.push_back(code.operand(type));
  }
  if (name[0] == 'f') operands.push_back(code.operand(type));
  return code.intrinsic(name + "." + type.suffix(), type, operands);
}

Value float_operation(Code& code, const Value& a) {
  const Type& type = a.type;
  if (code.choose.percent(30)) {
    const Value b = code.operand(type);
    return code.binary(code.choose.of({"fadd", "fadd", "fsub", "fmul", "fmul", "fdiv", "frem"}), a,
                       b);
  }
  const string name = code.choose.of({"fneg", "fneg", "fabs", "fma", "fma", "sqrt", "floor", "ceil",
                                      "trunc", "rint", "round", "minnum", "maxnum", "minimum",
                                      "maximum", "copysign", "ldexp", "is.fpclass"});
  const string full_name = name + "." + type.suffix();
  if (name == "fneg") return code.emit(type, "fneg " + a.text(), {a});
  if (name == "fma")
    return code.intrinsic(full_name, type, {a, code.operand(type), code.operand(type)});
  if (name == "is.fpclass") {
    const int numbers = code.choose.below(256) << 2;
    return code.intrinsic(full_name, type.with_element("i1"),
                          {a, Code::number(kI32, numbers | code.choose.of({0, 3}))});
  }
  if (name == "ldexp") {
    const Value exponent =
        code.resize(code.operand(type.with_element("i8")), type.with_element("i32"));
    return code.intrinsic(full_name + "." + exponent.type.suffix(), type, {a, exponent});
  }
  if (name[0] != 'm' && name != "copysign") return code.intrinsic(full_name, type, {a});
  const Value result =
      code.intrinsic(full_name, type, {code.without_nan(a), code.without_nan(code.operand(type))});
  // Either zero may be the lesser.
  return name.ends_with("num") ? code.binary("fadd", result, Code::zero(type)) : result;
}

Value vector_operation(Code& code, const Value& a) {
  const Type& type = a.type;
  const Type element{type.element};
  const Value lane = code.below(kI32, type.lanes);
  const int choice = code.choose.below(10);
  if (choice < 3)
    return code.emit(element, fmt::format("extractelement {}, {}", a.text(), lane.text()),
                     {a, lane});
  if (choice < 6) {
    const Value x = code.operand(element);
    return code.emit(type, fmt::format("insertelement {}, {}, {}", a.text(), x.text(), lane.text()),
                     {a, x, lane});
  }
  if (choice < 7 && !type.is_float()) {
    const char* op = code.choose.of({"add", "mul", "and", "or", "xor", "smin", "umax"});
    return code.intrinsic(fmt::format("vector.reduce.{}.{}", op, type.suffix()), element, {a});
  }
  const Value b = code.operand(type);
  const int lanes = code.choose.of({2, type.lanes});
  string mask;
  for (int i = 0; i < lanes; ++i)
    mask += fmt::format("{}i32 {}", i == 0 ? "" : ", ", code.choose.below(2 * type.lanes));
  return code.emit(
      {type.element, lanes},
      fmt::format("shufflevector {}, {}, <{} x i32> <{}>", a.text(), b.text(), lanes, mask),
      {a, b});
}

Value aggregate_operation(Code& code, const Value& a) {
  const int index = code.choose.below(a.type.members.size());
  if (code.choose.percent(50)) return code.member(a, index);
  const Value part = code.operand(a.type.members[index]);
  return code.emit(a.type, fmt::format("insertvalue {}, {}, {}", a.text(), part.text(), index),
                   {a, part});
}

Value call(Code& code) {
  const Callee callee = code.choose.of(code.context.callees);
  string arguments;
  for (const Type& type : callee.parameters)
    arguments += (arguments.empty() ? "" : ", ") + code.operand(type).text();
  string target = callee.name;
  if (code.choose.percent(30)) {
    const Value condition = code.condition();
    code.line("{0} = select {1}, ptr {2}, ptr {2}.twin", target = code.new_name(), condition.text(),
              callee.name);
  }
  return code.emit_divergent(
      callee.result, fmt::format("call {} {}({})", callee.result.text(), target, arguments));
}

// What unrolling leaves of (k + c) * y + z.
Value run_of_products(Code& code) {
  const Values inputs{code.operand(kI32), code.operand(kI32), code.operand(kI32)};
  Value z = inputs[2];
  for (int count = code.choose.between(2, 5); count > 0; --count) {
    const Value factor =
        code.binary("add", inputs[0], Code::number(kI32, code.choose.between(-2, 4)));
    const Value product = code.binary("mul", factor, inputs[1]);
    code.values.push_back(code.choose.percent(50) ? product : code.binary("add", product, z));
    if (code.choose.percent(20)) z = code.binary("xor", z, code.values.back());
  }
  return code.binary("xor", code.values.back(), code.values[code.values.size() - 2]);
}

Value random_operation(Code& code) {
  const int choice = code.choose.below(100);
  const Value a = code.any_value();
  const Type flags = a.type.with_element("i1");
  const bool has_memory = !code.pointers.empty();
  if (choice < 10) return code.convert(a, code.random_type());
  if (choice < 18) {
    const Value condition = code.condition(code.choose.percent(50) ? kI1 : flags);
    return code.select(condition, a, code.operand(a.type));
  }
  if (choice < 23) return code.condition(flags);
  if (choice < 25) return run_of_products(code);
  if (choice < 28 && code.loop_depth < 2) return counted_loop(code);
  if (choice < 31 && code.loop_depth < 2 && !code.context.callees.empty()) return call(code);
  if (choice >= 31 && choice < 44 && has_memory) return random_access(code, code.any_number());
  if (choice >= 44 && choice < 49 && has_memory) return run_of_accesses(code);
  if (a.type.is_aggregate()) return aggregate_operation(code, a);
  if (choice < 62 && a.type.lanes > 0) return vector_operation(code, a);
  return a.type.is_float() ? float_operation(code, a) : integer_operation(code, a);
}

}  // namespace

void Code::step() {
  optional([&] {
    only_uniform = choose.percent(25);
    values.push_back(random_operation(*this));
    only_uniform = false;
  });
}

}  // namespace wk::fuzz
