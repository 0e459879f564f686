// Random loads, stores, copies and atomics, which alias each other within a work-item's memory.
#include "code.h"

namespace wk::fuzz {
namespace {

Pointer random_address(Code& code, int bytes, int alignment) {
  Choices& choose = code.choose;
  const Pointer base = choose.of(code.pointers);
  const Type index = choose.of({kI32, kI64});
  const Value steps = code.below(index, choose.of({2, 4}));
  const int offset = choose.below((kScratchBytes - bytes) / alignment - 3) * alignment;
  const std::string stride = fmt::format("[{} x i8]", alignment);
  if (choose.percent(70))
    return code.element(code.element(base, stride, steps), "i8", Code::number(kI32, offset));
  // From the far end, so that the offsets are negative.
  const Pointer end = code.element(base, "i8", Code::number(kI32, kScratchBytes));
  const Value back = code.binary("sub", steps, Code::number(index, 4));
  return code.element(code.element(end, stride, back), "i8",
                      Code::number(kI32, offset + 4 * alignment - kScratchBytes));
}

Value atomic(Code& code) {
  Choices& choose = code.choose;
  const Type type = Type::integer(choose.of({8, 16, 32, 32, 64}));
  const Values operands{code.operand(type), code.operand(type)};
  const std::string at = random_address(code, 8, 8).text();
  const char* order = choose.of({"monotonic", "seq_cst", "syncscope(\"agent\") acquire"});
  if (choose.percent(80)) {
    const char* op = choose.of({"xchg", "add", "sub", "and", "nand", "or", "xor", "max", "min",
                                "umax", "umin", "uinc_wrap", "udec_wrap", "usub_sat"});
    return code.emit_divergent(
        type, fmt::format("atomicrmw {} {}, {} {}", op, at, operands[0].text(), order));
  }
  const Type pair{fmt::format("{{{}, i1}}", type.text()), 0, {type, kI1}};
  return code.emit_divergent(pair, fmt::format("cmpxchg {}, {}, {} {} monotonic", at,
                                               operands[0].text(), operands[1].text(), order));
}

void transfer(Code& code) {
  constexpr int kMostBytes = 40;
  const Pointer to = random_address(code, kMostBytes, 1);
  const Pointer from = random_address(code, kMostBytes, 1);
  const Value bytes = code.below(kI32, kMostBytes);
  if (code.choose.percent(70)) {
    code.line("call void @llvm.memmove.p{}.p{}.i32({}, {}, {}, i1 false)", to.space, from.space,
              to.text(), from.text(), bytes.text());
  } else {
    const Value byte = code.operand(Type::integer(8));
    code.line("call void @llvm.memset.p{}.i32({}, {}, {}, i1 false)", to.space, to.text(),
              byte.text(), bytes.text());
  }
}

}  // namespace

Value random_access(Code& code, const Value& x) {
  const int choice = code.choose.below(100);
  if (choice < 15) return atomic(code);
  if (choice < 20) {
    transfer(code);
    return x;
  }
  const Type type = x.type.width() % 8 == 0 && x.type.bits() <= 256 ? x.type : kI32;
  const int alignment = code.choose.of({1, 2, 4, 4, 8, 16});
  const std::string at = random_address(code, type.bits() / 8, alignment).text();
  const char* manner = code.choose.percent(3) ? " volatile" : "";
  if (choice >= 60)
    return code.emit_divergent(
        type, fmt::format("load{} {}, {}, align {}", manner, type.text(), at, alignment));
  code.line("store{} {}, {}, align {}", manner, code.without_nan(code.convert(x, type)).text(), at,
            alignment);
  return x;
}

// Neighbouring loads and stores, through a pointer that may be one of two.
Value run_of_accesses(Code& code) {
  Choices& choose = code.choose;
  const Type type = Type::integer(choose.of({8, 16, 32, 32, 64}));
  Value result = code.operand(type);
  Pointer base = random_address(code, 48, 8);
  if (const Pointer other = random_address(code, 48, 8); other.space == base.space) {
    const Value condition = code.condition();
    const std::string first = base.text();
    code.line("{} = select {}, {}, {}", base.name = code.new_name(), condition.text(), first,
              other.text());
  }
  const int stores = choose.of({0, 30, 100});
  for (int count = choose.between(2, 6); count > 0; --count) {
    result = code.optional(result, [&] {
      const std::string at =
          code.element(base, type.text(), Code::number(kI32, choose.below(6))).text();
      if (!choose.percent(stores))
        return code.binary(
            "sub", code.emit_divergent(type, fmt::format("load {}, {}", type.text(), at)), result);
      code.line("store {}, {}", result.text(), at);
      return code.binary("add", result, Code::number(type, 1));
    });
  }
  return result;
}

}  // namespace wk::fuzz
