#include "llvm/body_writer.h"

#include <fmt/format.h>

#include <algorithm>

#include "llvm/buffer_names.h"
#include "llvm/keywords.h"

namespace wk::llvm {
namespace {

using ir::BlockId;
using ir::Op;
using ir::Type;
using ir::Value;

void write_mangled(Text& out, Type type, Speller& spell) {
  if (type.is_aggregate()) {
    out << 'a' << spell.number_of(type);
    return;
  }
  if (type.is_vector()) out << 'v' << type.lanes();
  if (type.is_pointer()) {
    out << 'p' << static_cast<unsigned>(type.address_space());
  } else {
    out << (type.is_integer() ? "i" : type.element() == ir::kBF16 ? "bf" : "f") << type.width();
  }
}

// The types that go into an intrinsic's name: 'r' is the result's, and a digit an operand's.
std::string_view overloads(const ir::Body& body, Value value) {
  using enum Op;
  switch (body.op(value)) {
    case builtin:
    case wave_builtin:
    case effect_builtin: return info(builtin_of(body, value)).overloads;
    case make_buffer_rsrc:
    case scmp:
    case ucmp:
    case fptosi_sat:
    case fptoui_sat:
    case frexp_exp: return "r0";
    case ldexp:
    case powi:
    case ptrmask: return "r1";
    case is_fpclass:
    case inverse_ballot:
    case buffer_store:
    case stackrestore: return "0";
    case memcpy:
    case memmove: return "012";
    case memset: return "02";
    case stacksave: return "r";
    case is_shared:
    case is_private:
    case s_getreg:
    case mbcnt_lo:
    case mbcnt_hi:
    case ds_bpermute:
    case ds_permute:
    case ds_swizzle:
    case cvt_pkrtz:
    case perm:
    case alignbyte: return "";
    default: return body.type(value).is_void() || body.operands(value).empty() ? "" : "r";
  }
}

std::string spell_atomicity(const ir::MemoryAccess& access) {
  if (access.ordering == Ordering::none) return "";
  std::string scope(kScopes.spelling_of(access.scope));
  if (access.flags.has(ir::AccessFlag::one_address_space)) {
    scope += fmt::format("{}{}", scope.empty() ? "" : "-", kOneAddressSpace);
  }
  std::string words = scope.empty() ? "" : fmt::format(" syncscope(\"{}\")", scope);
  for (const Ordering ordering : {access.ordering, access.failure_ordering}) {
    if (ordering != Ordering::none) words += fmt::format(" {}", kOrderings.spelling_of(ordering));
  }
  return words;
}

std::string spell_marks(const ir::MemoryAccess& access) {
  std::string marks;
  for (unsigned bits = access.flags.bits(); bits != 0; bits &= bits - 1) {
    const auto flag = static_cast<ir::AccessFlag>(std::countr_zero(bits));
    const std::string_view kind = kAccessMarks.spelling_of(flag);
    if (flag == ir::AccessFlag::not_scratch) marks += ", !noalias.addrspace !{i32 5, i32 6}";
    if (kind.empty()) continue;
    marks += fmt::format(", !{} !{{{}}}", kind, flag == ir::AccessFlag::nontemporal ? "i32 1" : "");
  }
  return marks;
}

}  // namespace

BodyWriter::BodyWriter(Text& out, Speller& spell, const ir::Function& function,
                       Declarations& intrinsics, AliasScopes& scopes)
    : out_(out),
      spell_(spell),
      function_(function),
      body_(function.body),
      intrinsics_(intrinsics),
      scopes_(scopes),
      names_(body_.value_count()),
      labels_(body_.block_count()) {
  using enum Name::Kind;
  uint32_t count = 0;
  for (Value v{0}; v.id < body_.argument_count(); ++v.id) {
    const bool is_named =
        v.id < function.parameter_names.size() && !function.parameter_names[v.id].empty();
    names_[v] = is_named ? Name{parameter, v.id} : Name{number, count++};
  }
  // Constant expressions that LLVM has dropped become instructions at the function's start.
  for (Value v{0}; v.id < body_.value_count(); ++v.id) {
    if (!body_.is_constant(v) || body_.operands(v).empty()) continue;
    const auto is_computed = [this](Value operand) { return names_[operand].kind != none; };
    if (is_constant_operation(body_.op(v)) && std::ranges::none_of(body_.operands(v), is_computed))
      continue;
    names_[v] = {computed_constant, static_cast<uint32_t>(computed_constants_.size())};
    computed_constants_.push_back(v);
  }
  Table<BlockId, BlockId> last_predecessors(body_.block_count());
  for (BlockId block{0}; block.id < body_.block_count(); ++block.id) {
    if (!body_.first(block)) continue;
    labels_[block] = count++;
    for (const Value v : body_.instructions(block)) {
      if (!body_.type(v).is_void()) names_[v] = {number, count++};
    }
    for (const BlockId successor : body_.successors(block)) {
      if (std::exchange(last_predecessors[successor], block) == block)
        repeated_edges_.emplace_back(block.id, successor.id);
    }
  }
  std::ranges::sort(repeated_edges_);
}

void BodyWriter::write() {
  const std::string openings = scopes_.start_function(function_.aliasing);
  if (!openings.empty()) intrinsics_.emplace("", AliasScopes::kDeclaration);
  out_ << openings;
  for (const Value v : computed_constants_) write_instruction(v);
  for (BlockId block{0}; block.id < body_.block_count(); ++block.id) {
    if (block != ir::Body::kEntry && body_.first(block)) out_ << '\n' << labels_[block] << ":\n";
    for (const Value v : body_.instructions(block)) write_instruction(v);
  }
}

Text& BodyWriter::operand(Value value) {
  const auto [kind, number] = names_[value];
  switch (kind) {
    case Name::Kind::number: return out_ << '%' << number;
    case Name::Kind::parameter: return out_ << spell_name('%', function_.parameter_names[number]);
    case Name::Kind::computed_constant: return out_ << "%.constant" << number;
    default: spell_.constant(out_, body_, value); return out_;
  }
}

Text& BodyWriter::typed(Value value) {
  out_ << type_of(value) << ' ';
  return operand(value);
}

Text& BodyWriter::typed_operands(Value value) {
  for (size_t i = 0; i < body_.operands(value).size(); ++i) {
    out_.comma(i);
    typed(body_.operand(value, i));
  }
  return out_;
}

// Starts the instruction's line.
Text& BodyWriter::start(Value value) {
  out_ << "  ";
  return names_[value].kind == Name::Kind::none ? out_ : operand(value) << " = ";
}

BodyWriter::Step BodyWriter::start_step() {
  const Step step{step_count_++};
  out_ << "  " << step << " = ";
  return step;
}

void BodyWriter::write_instruction(Value value) {
  instruction(value);
  if ((body_.op(value) == Op::fdiv || body_.op(value) == Op::sqrt) && body_.imm(value) != 0)
    out_ << ", !fpmath !{float " << spell_float(ir::kF32, body_.imm(value)) << '}';
  out_ << scopes_.marks(value) << '\n';
}

void BodyWriter::instruction(Value value) {
  const Op op = body_.op(value);
  if (ir::traits(op).has(ir::Trait::terminator)) return terminator(value);
  switch (op) {
    case Op::build: return build(value);
    case Op::umul_hi:
    case Op::smul_hi: return high_product(value);
    case Op::alloca: return allocation(value);
    case Op::load:
    case Op::store:
    case Op::atomicrmw:
    case Op::cmpxchg: return access(value);
    case Op::fence: start(value) << "fence" << spell_atomicity(body_.access(value)); return;
    case Op::phi: return phi(value);
    case Op::call: return call(value);
    case Op::inline_asm: return inline_asm(value);
    default: return op <= Op::ptr_add ? operation(value) : intrinsic(value);
  }
}

void BodyWriter::operation(Value value) {
  const Op op = body_.op(value);
  write_flags(start(value) << ir::name_of(op), op, body_.flags(value));
  if (op == Op::icmp) out_ << ' ' << kIntegerPredicates.spelling_of(body_.predicate(value));
  if (op == Op::fcmp) out_ << ' ' << kFloatPredicates.spelling_of(body_.predicate(value));
  spell_.operation_operands(out_ << ' ', body_, value, [&](size_t i) {
    // Arithmetic and comparisons name their type once.
    op <= Op::fcmp&& i == 1 ? operand(body_.operand(value, i)) : typed(body_.operand(value, i));
  });
}

void BodyWriter::build(Value value) {
  const bool is_vector = body_.type(value).is_vector();
  const size_t count = body_.operands(value).size();
  if (count == 0) start(value) << "freeze " << type_of(value) << " poison";
  for (size_t i = 0; i < count; ++i) {
    const Step partial{step_count_ - 1};
    if (i + 1 == count) {
      start(value);
    } else {
      start_step();
    }
    out_ << (is_vector ? "insertelement " : "insertvalue ") << type_of(value) << ' ';
    (i == 0 ? out_ << "poison" : out_ << partial) << ", ";
    typed(body_.operand(value, i))
        << (is_vector ? ", i32 " : ", ") << i << (i + 1 < count ? "\n" : "");
  }
}

void BodyWriter::high_product(Value value) {
  const Type type = body_.type(value);
  const std::string scalar = fmt::format("i{}", 2 * type.width());
  const std::string wide =
      type.is_vector() ? fmt::format("<{} x {}>", type.lanes(), scalar) : scalar;
  const auto extend = [&](unsigned index) {
    const Step step = start_step();
    out_ << (body_.op(value) == Op::smul_hi ? "sext " : "zext ");
    typed(body_.operand(value, index)) << " to " << wide << '\n';
    return step;
  };
  const Step a = extend(0);
  const Step b = extend(1);
  const Step product = start_step();
  out_ << "mul " << wide << ' ' << a << ", " << b << '\n';
  const Step high = start_step();
  out_ << "lshr " << wide << ' ' << product << ", ";
  (type.is_vector() ? out_ << "splat (" << scalar << ' ' << type.width() << ')'
                    : out_ << type.width())
      << '\n';
  start(value) << "trunc " << wide << ' ' << high << " to " << type_of(value);
}

void BodyWriter::allocation(Value value) {
  const ir::Allocation allocation = body_.allocation(value);
  const Value count = body_.operand(value, 0);
  const AddressSpace space = body_.type(value).address_space();
  start(value) << "alloca [" << uint64_t{allocation.element_bytes} << " x i8], ";
  if (!body_.is_constant(count, 1)) typed(count) << ", ";
  out_ << "align " << (uint64_t{1} << allocation.align_log2);
  if (space != AddressSpace::flat) out_ << ',' << spell_address_space(space);
}

void BodyWriter::access(Value value) {
  const Op op = body_.op(value);
  const ir::MemoryAccess access = body_.access(value);
  const bool is_atomic = access.ordering != Ordering::none;
  const Step pair = op == Op::cmpxchg ? start_step() : Step{};
  (op == Op::cmpxchg ? out_ : start(value)) << ir::name_of(op) << ' ';
  if (is_atomic && (op == Op::load || op == Op::store)) out_ << "atomic ";
  if (access.flags.has(ir::AccessFlag::is_volatile)) out_ << "volatile ";
  if (op == Op::atomicrmw) out_ << kAtomicOps.spelling_of(access.atomic_op) << ' ';
  if (op == Op::load) out_ << type_of(value) << ", ";
  if (op == Op::store) typed(body_.operand(value, 1)) << ", ";
  op == Op::store ? typed(body_.operand(value, 0)) : typed_operands(value);
  if (is_atomic) out_ << spell_atomicity(access);
  out_ << ", align " << access.alignment();
  if (!access.flags.empty()) out_ << spell_marks(access);
  if (op != Op::cmpxchg) return;
  out_ << '\n';
  start(value) << "extractvalue { " << type_of(value) << ", i1 } " << pair << ", 0";
}

// LLVM wants an entry for each edge.
void BodyWriter::phi(Value value) {
  write_flags(start(value) << "phi", Op::phi, body_.flags(value));
  out_ << ' ' << type_of(value) << ' ';
  for (size_t i = 0; i < body_.operands(value).size(); ++i) {
    const BlockId from = body_.blocks(value)[i];
    const size_t repeats =
        std::ranges::equal_range(repeated_edges_, Edge(from.id, body_.block_of(value).id)).size();
    for (size_t edge = 0; edge <= repeats; ++edge) {
      out_.comma(i + edge) << "[ ";
      operand(body_.operand(value, i)) << ", %" << labels_[from] << " ]";
    }
  }
}

void BodyWriter::terminator(Value value) {
  const Op op = body_.op(value);
  const std::span<const Value> operands = body_.operands(value);
  const std::span<const BlockId> targets = body_.blocks(value);
  start(value) << ir::name_of(op) << (op == Op::unreachable ? "" : " ");
  if (op == Op::ret && operands.empty()) out_ << "void";
  if (!operands.empty()) typed(operands[0]);
  if (op != Op::switch_br) {
    for (size_t i = 0; i < targets.size(); ++i)
      out_.comma(operands.size() + i) << "label %" << labels_[targets[i]];
    return;
  }
  out_ << ", label %" << labels_[targets[0]] << " [\n  ";
  for (size_t i = 1; i < operands.size(); ++i) {
    out_ << "  ";
    typed(operands[i]) << ", label %" << labels_[targets[i]] << "\n  ";
  }
  out_ << ']';
}

void BodyWriter::call(Value value) {
  const ir::Signature& signature = spell_.module().signatures[body_.imm(value)];
  const Value callee = body_.operand(value, 0);
  const std::span<const Value> arguments = body_.operands(value).subspan(1);
  write_flags(start(value) << "call", Op::call, body_.flags(value));
  spell_.attributes(out_ << spell_convention(signature.convention), signature.result);
  out_ << spell_address_space(body_.type(callee).address_space()) << ' ' << type_of(value) << ' ';
  if (signature.variadic) {
    out_ << '(';
    for (const ir::Parameter& parameter : signature.parameters)
      out_ << spell_.type(parameter.type) << ", ";
    out_ << "...) ";
  }
  operand(callee) << '(';
  for (size_t i = 0; i < arguments.size(); ++i) {
    out_.comma(i) << type_of(arguments[i]);
    if (i < signature.parameters.size()) spell_.attributes(out_, signature.parameters[i]);
    out_ << ' ';
    operand(arguments[i]);
  }
  out_ << ')';
  if (body_.op(callee) != Op::global_address && !spell_.module().is_for_host())
    out_ << " convergent";
}

void BodyWriter::inline_asm(Value value) {
  const ir::InlineAsm& assembly = spell_.module().inline_asm[body_.imm(value)];
  start(value) << "call " << type_of(value) << " asm "
               << (assembly.has_side_effects ? "sideeffect " : "") << quoted(assembly.text) << ", "
               << quoted(assembly.constraints) << '(';
  typed_operands(value) << ") convergent";
}

void BodyWriter::name_intrinsic(Value value) {
  constexpr uint64_t kAllClasses = 0x3ff;
  const Op op = body_.op(value);
  const std::span<const Value> operands = body_.operands(value);
  Text& name = intrinsic_name_;
  name.clear();
  if (is_buffer_access(op)) {
    name << buffer_intrinsic_name(body_, value);
  } else if (op == Op::is_fpclass &&
             (body_.op(operands[1]) != Op::constant || body_.imm(operands[1]) > kAllClasses)) {
    name << "llvm.amdgcn.class";
  } else {
    name << operation_name(body_, value);
  }
  for (const char which : overloads(body_, value))
    write_mangled(name << '.', body_.type(which == 'r' ? value : operands[which - '0']), spell_);
}

void BodyWriter::intrinsic(Value value) {
  const Op op = body_.op(value);
  const std::span<const Value> operands = body_.operands(value);
  const bool is_transfer = op == Op::memcpy || op == Op::memmove || op == Op::memset;
  const bool has_switch = is_transfer || op == Op::abs || op == Op::ctlz || op == Op::cttz;
  const ir::MemoryAccess access = is_transfer ? body_.access(value) : ir::MemoryAccess{};
  name_intrinsic(value);
  const std::string_view name = intrinsic_name_.view();

  write_flags(start(value) << "call", op,
              body_.type(value).is_float() ? body_.flags(value) : ir::Flags{});
  out_ << ' ' << type_of(value) << " @" << name << '(';
  for (size_t i = 0; i < operands.size(); ++i) {
    out_.comma(i) << type_of(operands[i]) << ' ';
    if (is_transfer && body_.type(operands[i]).is_pointer())
      out_ << "align " << (uint64_t{1} << (i == 0 ? access.align_log2 : access.source_align_log2))
           << ' ';
    operand(operands[i]);
  }
  const bool is_on = body_.flags(value).has(ir::Flag::zero_is_poison) ||
                     access.flags.has(ir::AccessFlag::is_volatile);
  out_ << (!has_switch ? ")" : is_on ? ", i1 true)" : ", i1 false)");

  if (intrinsics_.contains(name)) return;
  Text declaration;
  declaration << "declare " << type_of(value) << " @" << name << '(';
  for (size_t i = 0; i < operands.size(); ++i) declaration.comma(i) << type_of(operands[i]);
  intrinsics_.emplace(name, (declaration << (has_switch ? ", i1)\n" : ")\n")).take());
}

}  // namespace wk::llvm
