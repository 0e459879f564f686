#include "program.h"

#include <cstring>

#include "code.h"

namespace wk::fuzz {
namespace {

using std::string;

const Value kId{kI32, "%id", false};

string text_of(const Code& code) {
  string text = "entry:\n";
  for (const string& line : code.lines) (text += line) += '\n';
  return text;
}

// A callee, and a twin of it for calls through a pointer.
string add_callee(Context& context) {
  Code code(context);
  Choices& choose = context.choose;
  Callee callee{fmt::format("@f{}", context.callees.size()), code.random_type(), {kI32}};
  for (int count = choose.of({1, 3, 20}); count > 0; --count)
    callee.parameters.push_back(code.random_type());
  string header;
  for (const Type& type : callee.parameters) {
    code.values.push_back({type, fmt::format("%p{}", code.values.size()), false});
    header += (header.empty() ? "" : ", ") + code.values.back().text();
  }
  if (choose.percent(30)) {
    code.line("%frame = alloca [{} x i8], align 16, addrspace(5)", kScratchBytes);
    code.line(
        "call void @llvm.memset.p5.i32(ptr addrspace(5) align 16 %frame, i8 7, i32 {}, i1 false)",
        kScratchBytes);
    code.pointers.push_back({5, "%frame"});
  }
  code.values.push_back(code.constant(kI32));
  code.loop_depth = 1;
  const Value result = code.convert(random_region(code, choose.between(1, 5), 6), callee.result);
  code.line("ret {}", result.text());
  Code twin(context);
  twin.line("ret {}", twin.constant(callee.result).text());
  context.callees.push_back(callee);
  return fmt::format(
      "define internal {0} {1}({2}) {3} {{\n{4}}}\ndefine internal {0} {1}.twin({2}) {{\n{5}}}\n",
      callee.result.text(), callee.name, header, choose.of({"", "noinline", "noinline"}),
      text_of(code), text_of(twin));
}

class Kernel {
 public:
  Kernel(Context& context, bool has_flat) : code_(context), choose_(context.choose) {
    code_.indexing = choose_.of({0, 5, 50, 50});
    code_.values = {{kI32, "%uniform"}, kId};
    code_.line("%id = call i32 @llvm.amdgcn.workitem.id.x()");
    const string slice = fmt::format("[{} x i8]", kSlice);
    in_ = code_.element({1, "%ins"}, slice, kId);
    out_ = code_.element({1, "%outs"}, slice, kId);
    add_pointers(has_flat);
    for (int count = 0; count < 4; ++count) load_input(code_.random_type(false));
  }

  string write() {
    // Values that stay alive to the end.
    const size_t first_held = code_.values.size();
    for (int count = choose_.percent(15) ? choose_.of({12, 40, 100}) : 0; count > 0; --count)
      load_input(choose_.of({kI32, kI64, Type{"i32", 4}}));
    const Values held(code_.values.begin() + first_held, code_.values.end());

    Value digest = region();
    for (int count = choose_.of({0, 0, 0, 1, 2}); count > 0; --count) {
      digest = code_.optional(digest, [&] { return exchange(digest); });
      code_.values.push_back(digest);
      digest = code_.mix(digest, region());
    }
    for (const Value& x : held) digest = code_.mix(digest, x);
    code_.optional([&] {
      update_shared_cell(code_.element({1, "%outs"}, "i8", Code::number(kI32, kGroup * kSlice)));
    });
    code_.line("store {}, {}", digest.text(),
               code_.element(out_, "i8", Code::number(kI32, kSlice - 4)).text());
    code_.line("ret void");
    return fmt::format(
        "define amdgpu_kernel void @fuzz(ptr addrspace(1) {0}%ins, ptr addrspace(1) {0}%outs, i32 "
        "%uniform) "
        "\"amdgpu-flat-work-group-size\"=\"1,{1}\" {{\n{2}}}\n",
        choose_.of({"", "noalias "}), kGroup, text_of(code_));
  }

 private:
  Value region() {
    const int blocks = choose_.of({1, 3, 6, 10, 16});
    return random_region(code_, blocks, choose_.of({2, 6, 12}));
  }

  void add_pointers(bool has_flat) {
    code_.pointers = {out_};
    if (choose_.percent(50))
      code_.pointers.push_back(
          code_.element({3, "@slices"}, fmt::format("[{} x i8]", kScratchBytes), kId));
    if (choose_.percent(50)) {
      code_.line("%private = alloca [{} x i8], align 16, addrspace(5)", kScratchBytes);
      code_.pointers.push_back({5, "%private"});
    }
    for (const Pointer& pointer : std::vector(code_.pointers)) {
      if (pointer.space != 1) {
        code_.line(
            "call void @llvm.memcpy.p{}.p1.i32({} align 16 {}, ptr addrspace(1) align 16 {}, i32 "
            "{}, i1 false)",
            pointer.space, pointer.type(), pointer.name, in_.name, kScratchBytes);
      }
      if (!choose_.percent(30) || !has_flat) continue;
      code_.line("{}.flat = addrspacecast {} to ptr", pointer.name, pointer.text());
      code_.pointers.push_back({0, pointer.name + ".flat"});
    }
  }

  void load_input(const Type& wanted) {
    code_.optional([&] {
      const Type type = wanted.width() % 8 == 0 ? wanted : kI32;
      const bool is_uniform = choose_.percent(40);
      const Value offset = Code::number(kI32, 4 * choose_.below((kSlice - type.bits() / 8) / 4));
      const Pointer at = code_.element(is_uniform ? Pointer{1, "%ins"} : in_, "i8", offset);
      code_.values.push_back(code_.emit(type,
                                        fmt::format("load {}, {}, align 4", type.text(), at.text()),
                                        {{.is_uniform = is_uniform}}));
    });
  }

  void barrier() {
    code_.line("fence syncscope(\"workgroup\") release");
    code_.line("call void @llvm.amdgcn.s.barrier()");
    code_.line("fence syncscope(\"workgroup\") acquire");
  }

  // With an operation whose order does not matter.
  void update_shared_cell(const Pointer& cell) {
    const Value x = code_.operand(cell.space == 1 ? choose_.of({kI32, kI64}) : kI32);
    code_.line("atomicrmw {} {}, {} monotonic",
               choose_.of({"add", "sub", "xor", "or", "and", "max", "umin"}), cell.text(),
               x.text());
  }

  // Gives another work-item's value, after all have updated the first one's.
  Value exchange(const Value& x) {
    const Pointer board = choose_.percent(70)
                              ? Pointer{3, "@board"}
                              : code_.element({1, "%outs"}, "i8", Code::number(kI32, kSlice - 8));
    const string stride = board.space == 3 ? "i32" : fmt::format("[{} x i8]", kSlice);
    code_.line("store {}, {}", x.text(), code_.element(board, stride, kId).text());
    barrier();
    if (board.space == 3 && choose_.percent(50)) {
      update_shared_cell(board);
      barrier();
    }
    const Value other = code_.binary("urem", code_.operand(kI32), Code::number(kI32, kGroup));
    const Value result =
        code_.emit_divergent(kI32, "load i32, " + code_.element(board, stride, other).text());
    barrier();
    return result;
  }

  Code code_;
  Choices& choose_;
  Pointer in_;
  Pointer out_;
};

std::vector<uint8_t> random_input(Choices& choose) {
  std::vector<uint8_t> bytes(kBufferBytes);
  for (size_t at = 0; at < bytes.size(); at += 4) {
    const auto special = choose.of<uint64_t>(
        {0, 1, 0xffffffff, 0x80000000, 0x7fffffff, 0x3f800000, 0x3c003c00, 0x7f800000});
    const uint32_t word = choose.of({special, choose.bits(), choose.bits() & 0xff});
    std::memcpy(&bytes[at], &word, sizeof word);
  }
  return bytes;
}

}  // namespace

Program make_program(const Recipe& recipe) {
  Context context{{recipe.seed, recipe.omitted}, recipe.has_bfloat};
  Program program{.input = random_input(context.choose),
                  .uniform = static_cast<uint32_t>(context.choose.bits())};
  std::vector<string> callees;
  for (int count = context.choose.of({0, 0, 0, 1, 2}); count > 0; --count)
    callees.push_back(add_callee(context));
  string& text = program.text = Kernel(context, recipe.has_flat).write();

  const auto names = [&](const string& name) { return text.find(name) != string::npos; };
  for (size_t i = callees.size(); i-- > 0;) {
    if (names(context.callees[i].name)) text += callees[i];
  }
  if (names("@slices"))
    text += fmt::format("@slices = internal addrspace(3) global [{} x i8] poison, align 16\n",
                        kGroup * kScratchBytes);
  if (names("@board"))
    text += fmt::format("@board = internal addrspace(3) global [{} x i32] poison\n", kGroup);
  program.parts = context.choose.parts();
  return program;
}

}  // namespace wk::fuzz
