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

std::string mangled(Type type) {
  if (type.is_aggregate()) return fmt::format("a{}", type.aggregate_index());
  if (type.is_vector()) return fmt::format("v{}{}", type.lanes(), mangled(type.element()));
  if (type.is_pointer()) return fmt::format("p{}", static_cast<unsigned>(type.address_space()));
  return fmt::format("{}{}",
                     type.is_integer()   ? "i"
                     : type == ir::kBF16 ? "bf"
                                         : "f",
                     type.width());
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

BodyWriter::BodyWriter(Speller& spell, const ir::Function& function,
                       std::set<std::string>& intrinsics, AliasScopes& scopes)
    : spell_(spell),
      body_(function.body),
      intrinsics_(intrinsics),
      scopes_(scopes),
      names_(body_.value_count()),
      labels_(body_.block_count()) {
  text_ = scopes.start_function(function.aliasing);
  if (!text_.empty()) intrinsics.emplace(AliasScopes::kDeclaration);
  uint32_t number = 0;
  for (Value v{0}; v.id < body_.argument_count(); ++v.id) {
    const bool is_named =
        v.id < function.parameter_names.size() && !function.parameter_names[v.id].empty();
    names_[v] =
        is_named ? spell_name('%', function.parameter_names[v.id]) : fmt::format("%{}", number++);
  }
  // Constant expressions that LLVM has dropped become instructions at the function's start.
  for (Value v{0}; v.id < body_.value_count(); ++v.id) {
    if (!body_.is_constant(v) || body_.operands(v).empty()) continue;
    const auto is_computed = [this](Value operand) { return !names_[operand].empty(); };
    if (is_constant_operation(body_.op(v)) && std::ranges::none_of(body_.operands(v), is_computed))
      continue;
    names_[v] = fmt::format("%.constant{}", computed_constants_.size());
    computed_constants_.push_back(v);
  }
  for (BlockId block{0}; block.id < body_.block_count(); ++block.id) {
    if (!body_.first(block)) continue;
    labels_[block] = number++;
    for (const Value v : body_.instructions(block)) {
      if (!body_.type(v).is_void()) names_[v] = '%' + std::to_string(number++);
    }
    for (const BlockId successor : body_.successors(block))
      edges_.emplace_back(block.id, successor.id);
  }
  std::ranges::sort(edges_);
}

std::string BodyWriter::write() {
  for (const Value v : computed_constants_) write_instruction(v);
  for (BlockId block{0}; block.id < body_.block_count(); ++block.id) {
    if (block != ir::Body::kEntry && body_.first(block))
      text_ += fmt::format("\n{}:\n", labels_[block]);
    for (const Value v : body_.instructions(block)) write_instruction(v);
  }
  return std::move(text_);
}

std::string BodyWriter::operand(Value value) {
  return names_[value].empty() ? spell_.constant(body_, value) : names_[value];
}

std::string BodyWriter::typed(Value value) {
  std::string text = spell_.type(body_.type(value));
  text += ' ';
  return names_[value].empty() ? text += spell_.constant(body_, value) : text += names_[value];
}

std::vector<std::string> BodyWriter::typed_operands(Value value) {
  std::vector<std::string> operands;
  operands.reserve(body_.operands(value).size() + 1);
  for (const Value v : body_.operands(value)) operands.push_back(typed(v));
  return operands;
}

// One of the steps of an operation that LLVM lacks.
std::string BodyWriter::temporary(std::string_view text) {
  std::string name = fmt::format("%.step{}", temporaries_++);
  text_ += fmt::format("  {} = {}\n", name, text);
  return name;
}

void BodyWriter::write_instruction(Value value) {
  std::string text = instruction(value);
  if ((body_.op(value) == Op::fdiv || body_.op(value) == Op::sqrt) && body_.imm(value) != 0) {
    text += fmt::format(", !fpmath !{{float {}}}", spell_float(ir::kF32, body_.imm(value)));
  }
  text_.append("  ").append(names_[value]).append(names_[value].empty() ? "" : " = ");
  text_.append(text).append(scopes_.marks(value)) += '\n';
}

std::string BodyWriter::instruction(Value value) {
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
    case Op::fence: return "fence" + spell_atomicity(body_.access(value));
    case Op::phi: return phi(value);
    case Op::call: return call(value);
    case Op::inline_asm: return inline_asm(value);
    default: return op <= Op::ptr_add ? operation(value) : intrinsic(value);
  }
}

std::string BodyWriter::operation(Value value) {
  const Op op = body_.op(value);
  std::string head = std::string(ir::name_of(op)) + spell_flags(op, body_.flags(value));
  if (op == Op::icmp)
    head += fmt::format(" {}", kIntegerPredicates.spelling_of(body_.predicate(value)));
  if (op == Op::fcmp)
    head += fmt::format(" {}", kFloatPredicates.spelling_of(body_.predicate(value)));
  std::vector<std::string> operands = typed_operands(value);
  // Arithmetic and comparisons name their type once.
  if (op <= Op::fcmp && operands.size() == 2) operands[1] = operand(body_.operand(value, 1));
  return std::move(head) + ' ' + spell_.operation_operands(body_, value, operands);
}

std::string BodyWriter::build(Value value) {
  const bool is_vector = body_.type(value).is_vector();
  const std::string type = spell_.type(body_.type(value));
  std::string step = fmt::format("freeze {} poison", type);  // All that an empty one needs.
  for (size_t i = 0; i < body_.operands(value).size(); ++i) {
    const std::string partial = i == 0 ? "poison" : temporary(step);
    step = fmt::format("{} {} {}, {}, {}{}", is_vector ? "insertelement" : "insertvalue", type,
                       partial, typed(body_.operand(value, i)), is_vector ? "i32 " : "", i);
  }
  return step;
}

std::string BodyWriter::high_product(Value value) {
  const Type type = body_.type(value);
  const std::string scalar = fmt::format("i{}", 2 * type.width());
  const std::string wide =
      type.is_vector() ? fmt::format("<{} x {}>", type.lanes(), scalar) : scalar;
  const std::string_view extend = body_.op(value) == Op::smul_hi ? "sext" : "zext";
  const std::string a =
      temporary(fmt::format("{} {} to {}", extend, typed(body_.operand(value, 0)), wide));
  const std::string b =
      temporary(fmt::format("{} {} to {}", extend, typed(body_.operand(value, 1)), wide));
  const std::string product = temporary(fmt::format("mul {} {}, {}", wide, a, b));
  const std::string amount = type.is_vector() ? fmt::format("splat ({} {})", scalar, type.width())
                                              : std::to_string(type.width());
  const std::string high = temporary(fmt::format("lshr {} {}, {}", wide, product, amount));
  return fmt::format("trunc {} {} to {}", wide, high, spell_.type(type));
}

std::string BodyWriter::allocation(Value value) {
  const ir::Allocation allocation = body_.allocation(value);
  const Value count = body_.operand(value, 0);
  const std::string space = spell_address_space(body_.type(value).address_space());
  return fmt::format("alloca [{} x i8]{}, align {}{}{}", uint64_t{allocation.element_bytes},
                     body_.is_constant(count, 1) ? "" : ", " + typed(count),
                     uint64_t{1} << allocation.align_log2, space.empty() ? "" : ",", space);
}

std::string BodyWriter::access(Value value) {
  const Op op = body_.op(value);
  const ir::MemoryAccess access = body_.access(value);
  std::vector<std::string> operands = typed_operands(value);
  std::string head(ir::name_of(op));
  if (access.ordering != Ordering::none && (op == Op::load || op == Op::store)) head += " atomic";
  if (access.flags.has(ir::AccessFlag::is_volatile)) head += " volatile";
  if (op == Op::atomicrmw) head += fmt::format(" {}", kAtomicOps.spelling_of(access.atomic_op));
  if (op == Op::load) operands.insert(operands.begin(), spell_.type(body_.type(value)));
  if (op == Op::store) std::ranges::reverse(operands);
  std::string text = std::move(head) + ' ' + with_commas(operands) + spell_atomicity(access) +
                     ", align " + std::to_string(access.alignment()) + spell_marks(access);
  if (op != Op::cmpxchg) return text;
  return fmt::format("extractvalue {{ {}, i1 }} {}, 0", spell_.type(body_.type(value)),
                     temporary(text));
}

// LLVM wants an entry for each edge.
std::string BodyWriter::phi(Value value) {
  std::vector<std::string> entries;
  for (size_t i = 0; i < body_.operands(value).size(); ++i) {
    const BlockId from = body_.blocks(value)[i];
    const auto edges = std::ranges::equal_range(edges_, Edge(from.id, body_.block_of(value).id));
    entries.insert(entries.end(), edges.size(),
                   fmt::format("[ {}, %{} ]", operand(body_.operand(value, i)), labels_[from]));
  }
  return fmt::format("phi{} {} {}", spell_flags(Op::phi, body_.flags(value)),
                     spell_.type(body_.type(value)), fmt::join(entries, ", "));
}

std::string BodyWriter::terminator(Value value) {
  const Op op = body_.op(value);
  std::vector<std::string> words = typed_operands(value);
  if (op == Op::unreachable) return "unreachable";
  if (op == Op::ret) return "ret " + (words.empty() ? "void" : words[0]);
  const auto label = [&](size_t index) {
    return fmt::format("label %{}", labels_[body_.blocks(value)[index]]);
  };
  if (op == Op::br) return "br " + label(0);
  if (op == Op::cond_br) return fmt::format("br {}, {}, {}", words[0], label(0), label(1));
  std::string text = fmt::format("switch {}, {} [\n", words[0], label(0));
  for (size_t i = 1; i < words.size(); ++i) text += fmt::format("    {}, {}\n", words[i], label(i));
  return text + "  ]";
}

std::string BodyWriter::call(Value value) {
  const ir::Signature& signature = spell_.module().signatures[body_.imm(value)];
  const Value callee = body_.operand(value, 0);
  std::vector<std::string> arguments;
  std::string fixed_types;
  for (const Value argument : body_.operands(value).subspan(1)) {
    std::string text = spell_.type(body_.type(argument));
    if (arguments.size() < signature.parameters.size()) {
      fixed_types += text + ", ";
      text += spell_.attributes(signature.parameters[arguments.size()]);
    }
    arguments.push_back(text + ' ' + operand(argument));
  }
  return fmt::format(
      "call{}{}{}{} {} {}{}({}){}", spell_flags(Op::call, body_.flags(value)),
      spell_convention(signature.convention), spell_.attributes(signature.result),
      spell_address_space(body_.type(callee).address_space()), spell_.type(body_.type(value)),
      signature.variadic ? fmt::format("({}...) ", fixed_types) : "", operand(callee),
      fmt::join(arguments, ", "),
      body_.op(callee) == Op::global_address || spell_.module().is_for_host() ? "" : " convergent");
}

std::string BodyWriter::inline_asm(Value value) {
  const ir::InlineAsm& assembly = spell_.module().inline_asm[body_.imm(value)];
  return fmt::format("call {} asm {}{}, {}({}) convergent", spell_.type(body_.type(value)),
                     assembly.has_side_effects ? "sideeffect " : "", quoted(assembly.text),
                     quoted(assembly.constraints), fmt::join(typed_operands(value), ", "));
}

std::string BodyWriter::intrinsic(Value value) {
  const Op op = body_.op(value);
  const std::span<const Value> operands = body_.operands(value);
  std::string name = is_buffer_access(op) ? buffer_intrinsic_name(body_, value)
                                          : std::string(operation_name(body_, value));
  if (op == Op::is_fpclass) {
    constexpr uint64_t kAllClasses = 0x3ff;
    const bool is_fixed =
        body_.op(operands[1]) == Op::constant && body_.imm(operands[1]) <= kAllClasses;
    if (!is_fixed) name = "llvm.amdgcn.class";
  }
  for (const char which : overloads(body_, value)) {
    name += '.' + mangled(body_.type(which == 'r' ? value : operands[which - '0']));
  }

  std::vector<std::string> types;
  std::vector<std::string> arguments = typed_operands(value);
  for (const Value v : operands) types.push_back(spell_.type(body_.type(v)));
  const auto add_switch = [&](bool is_on) {
    types.emplace_back("i1");
    arguments.emplace_back(is_on ? "i1 true" : "i1 false");
  };
  if (op == Op::abs || op == Op::ctlz || op == Op::cttz)
    add_switch(body_.flags(value).has(ir::Flag::zero_is_poison));
  if (op == Op::memcpy || op == Op::memmove || op == Op::memset) {
    const ir::MemoryAccess access = body_.access(value);
    const auto align = [&](size_t i, unsigned log2) {
      arguments[i] =
          fmt::format("{} align {} {}", types[i], uint64_t{1} << log2, operand(operands[i]));
    };
    align(0, access.align_log2);
    if (op != Op::memset) align(1, access.source_align_log2);
    add_switch(access.flags.has(ir::AccessFlag::is_volatile));
  }

  const std::string result = spell_.type(body_.type(value));
  intrinsics_.insert(fmt::format("declare {} @{}({})\n", result, name, fmt::join(types, ", ")));
  const ir::Flags flags = body_.type(value).is_float() ? body_.flags(value) : ir::Flags{};
  return fmt::format("call{} {} @{}({})", spell_flags(op, flags), result, name,
                     fmt::join(arguments, ", "));
}

}  // namespace wk::llvm
