#include "llvm/opcodes.h"

#include "llvm/word_map.h"

namespace wk::llvm {
namespace {

using ir::Op;
using enum Opcode::Syntax;

constexpr std::string_view kSpellings[] = {
#define WK_OP(name, spelling, ...) spelling,
#include "ir/ops.def"
#undef WK_OP
};

constexpr auto kOpcodes = [] {
  WordMap<Opcode, 80> words;
  const auto add = [&words](Opcode::Syntax syntax, std::initializer_list<Op> ops) {
    for (const Op op : ops) words.set(kSpellings[static_cast<unsigned>(op)], {op, syntax});
  };
  add(unary, {Op::fneg, Op::freeze});
  add(binary, {Op::add, Op::sub, Op::mul, Op::udiv, Op::sdiv, Op::urem, Op::srem, Op::shl, Op::lshr,
               Op::ashr, Op::bit_and, Op::bit_or, Op::bit_xor, Op::fadd, Op::fsub, Op::fmul,
               Op::fdiv, Op::frem});
  add(compare, {Op::icmp, Op::fcmp});
  add(cast, {Op::trunc, Op::zext, Op::sext, Op::fptrunc, Op::fpext, Op::fptoui, Op::fptosi,
             Op::uitofp, Op::sitofp, Op::ptrtoint, Op::inttoptr, Op::bitcast, Op::addrspacecast});
  add(typed_operands, {Op::select, Op::extractelement, Op::insertelement, Op::shufflevector});
  add(address, {Op::ptr_add});
  add(member, {Op::extractvalue, Op::insertvalue});
  add(statement, {Op::alloca, Op::load, Op::store, Op::atomicrmw, Op::cmpxchg, Op::fence, Op::phi,
                  Op::call, Op::br, Op::switch_br, Op::ret, Op::unreachable});
  words.set("ptrtoaddr", {Op::ptrtoint, cast});
  for (const char* word :
       {"invoke", "callbr", "indirectbr", "resume", "landingpad", "catchswitch", "catchpad",
        "catchret", "cleanuppad", "cleanupret", "va_arg", "blockaddress"}) {
    words.set(word, {});
  }
  return words;
}();

}  // namespace

const Opcode* accept_opcode(Cursor& in) {
  const Location start = in.location();
  const Opcode* opcode = in.accept_from(kOpcodes);
  if (opcode != nullptr && opcode->syntax == unsupported) {
    in.seek(start);
    fail(start, "'{}' is not supported", in.peek_word());
  }
  return opcode;
}

}  // namespace wk::llvm
