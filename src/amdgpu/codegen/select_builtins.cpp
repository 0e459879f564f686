// The intrinsics of ir/builtins.def. Its column of roles has a letter for each argument:
//
//   0 1 2  that source                    o  what the result's register starts with
//   k      a lane mask, passed in VCC     m  passed in M0
//   _      ignored                        p  an address in LDS
//
// and for those that are constants:
//
//   #  the immediate               c  clamp                     !  must be zero
//   s  the next source is signed   q  source 0 repeats source 2 if set, else source 1
//   b  the byte of source 0        w  the half of source 0      d  the half of the result
//   f  fetch inactive lanes        e  bound control             h  the half that holds the sums
//   z  cbsz                        i  abid                      g  blgp
#include "amdgpu/codegen/accumulators.h"
#include "amdgpu/codegen/selector.h"
#include "amdgpu/isa/operands.h"
#include "ir/builtins.h"
#include "legalize/folder.h"

namespace wk::amdgpu {
namespace {

using enum isa::Op;
using ir::Builtin;
using isa::Modifier;
using isa::Trait;

constexpr int32_t kRealTimeMessage = 0x83;

struct Recipe {
  constexpr Recipe(std::string_view roles, Op first, Op second = none)
      : roles(roles), opcodes{first, second} {}

  std::string_view roles;
  std::array<Op, 2> opcodes;
};

constexpr Recipe kRecipes[] = {
#define WK_BUILTIN(name, spelling, kind, types, overloads, ...) {__VA_ARGS__},
#include "ir/builtins.def"
#undef WK_BUILTIN
};

bool exists(Op op, const Target& target) {
  return op == p_wait || (op != none && isa::is_available(op, target));
}

// An instruction whose operands have only their sizes.
Instruction shape_of(Op op, const Target& target) {
  const Operand any = Operand::vgpr(0);
  Instruction shape{.op = op, .dst = {any, any}, .src = {any, any, any}};
  isa::complete_operands(shape, target);
  return shape;
}

// A second result follows the first, as one dword.
unsigned result_dwords(const Instruction& shape) {
  return shape.dst[0].dwords + (shape.dst[1].dwords != 0 ? 1 : 0);
}

void select_source_part(Instruction& instruction, isa::SdwaSelect first, unsigned part,
                        const Target& target) {
  const bool needs_sdwa = first == isa::SdwaSelect::byte0 && target.has(Feature::float8_vop1_bug);
  if (part == 0 && !needs_sdwa) return;
  const bool has_sdwa = target.has(Feature::sdwa);
  instruction.encoding = has_sdwa ? isa::Encoding::sdwa : isa::Encoding::vop3;
  if (has_sdwa || first == isa::SdwaSelect::byte0) {
    instruction.src[0].select = static_cast<isa::SdwaSelect>(static_cast<unsigned>(first) + part);
  } else {
    instruction.src[0].modifiers |= Modifier::op_sel;
  }
}

// False if the instruction has no place for this number.
bool apply_constant(char role, uint32_t number, Instruction& instruction, const Target& target) {
  const auto field = [&](unsigned first, unsigned width) {
    instruction.offset |= static_cast<int32_t>((number & low_bits(width)) << first);
    return number <= low_bits(width);
  };
  const auto select_high = [&](Operand& x) { x.modifiers.set(Modifier::op_sel, number != 0); };
  switch (role) {
    case '#':
      return field(
          0, isa::is_bitop3(instruction.op) || isa::requests_message(instruction.op) ? 8 : 16);
    case 'z': return field(0, 3);
    case 'i': return field(3, 4);
    case 'g': return field(7, 3);
    case '!': return number == 0;
    case 'c': instruction.flags.set(isa::Flag::clamp, number != 0); break;
    case 'b':
      select_source_part(instruction, isa::SdwaSelect::byte0, number % 4, target);
      return number < 4;
    case 'w': select_source_part(instruction, isa::SdwaSelect::word0, number, target); break;
    case 'd': select_high(instruction.dst[0]); break;
    case 'f': select_high(instruction.src[0]); break;
    case 'e': select_high(instruction.src[1]); break;
    case 'h':
      select_high(instruction.src[2]);
      return number == 0 || target.generation() < Generation::gfx12;
    case 'q': instruction.src[0] = instruction.src[number != 0 ? 2 : 1]; break;
    default: break;
  }
  return true;
}

}  // namespace

bool has_builtin(Builtin builtin, const Target& target) {
  return std::ranges::any_of(kRecipes[static_cast<size_t>(builtin)].opcodes,
                             [&](Op op) { return exists(op, target); });
}

// The sums accumulate in place, unless they start from zero.
Operand Selector::matrix_sums(Value sums, Operand result, bool must_be_in_place) {
  bool is_zero = !must_be_in_place;
  for (unsigned i = 0; i < result.dwords; ++i) is_zero = is_zero && is_literal(dword(sums, i), 0);
  if (is_zero) return isa::inline_integer(0, result.dwords == 2 ? 2 : 1);
  for (unsigned i = 0; i < result.dwords; ++i) out_.copy(slice(result, i), dword(sums, i));
  return result;
}

Operand Selector::builtin_source(Value x, const Instruction& instruction, unsigned index) {
  const isa::OpInfo& op = info(instruction.op);
  const unsigned dwords = legalize::dword_count(body_.type(x));
  if (isa::is_salu(op.format)) return gather(Bank::scalar, x, 0, dwords);
  // Only the plainest instructions are worth the rules on where else an operand may be.
  const bool is_plain = dwords == 1 && isa::is_valu(op.format) && op.format != isa::Format::vop1 &&
                        !op.traits.has_any({Trait::matrix, Trait::permutes_lanes}) &&
                        op.dst[1] == isa::OperandType::none &&
                        (op.src[index] == isa::OperandType::b32 ||
                         op.src[index] == isa::OperandType::f32 || !is_literal(dword(x)));
  Operand result = is_plain && dword(x) ? dword(x) : gather(Bank::vector, x, 0, dwords);
  result.modifiers.set(Modifier::op_sel_hi,
                       op.format == isa::Format::vop3p && isa::is_packed(op.src[index]));
  return result;
}

Instruction Selector::builtin_shape(Value v) const {
  const Builtin builtin = builtin_of(body_, v);
  if (!has_builtin(builtin, target_)) require(none, v);
  const Recipe& recipe = kRecipes[static_cast<size_t>(builtin)];
  for (const Op op : recipe.opcodes) {
    if (!exists(op, target_)) continue;
    const Instruction shape = shape_of(op, target_);
    bool fits = result_dwords(shape) == legalize::dword_count(body_.type(v));
    for (unsigned i = 0; i < recipe.roles.size(); ++i) {
      const unsigned source = recipe.roles[i] - '0';
      if (source < 3)
        fits &= shape.src[source].dwords == legalize::dword_count(body_.type(input(v, i)));
    }
    if (fits) return shape;
  }
  fail(body_.location(v), "'{}' has other types on {} with {} lanes", info(builtin).spelling,
       target_.name(), target_.wave_size());
}

Pair Selector::select_builtin(Value v) {
  const Instruction shape = builtin_shape(v);
  const isa::OpInfo& op = info(shape.op);
  const std::string_view roles = kRecipes[body_.imm(v)].roles;
  const bool is_vector = isa::is_valu(op.format) || op.format == isa::Format::ds;
  Instruction instruction{.op = shape.op};
  Operand results;
  if (result_dwords(shape) != 0) {
    results = out_.temps(is_vector ? Bank::vector : Bank::scalar, result_dwords(shape));
    instruction.dst[0] = slice(results, 0, shape.dst[0].dwords);
  }

  for (unsigned i = 0; i < roles.size(); ++i) {
    const Value x = input(v, i);
    if (const unsigned index = roles[i] - '0'; index == 2 && op.traits.has(Trait::matrix)) {
      instruction.src[2] =
          matrix_sums(x, results, roles.back() == 'h' || needs_agprs(shape.op, target_));
    } else if (index < 3) {
      instruction.src[index] = builtin_source(x, instruction, index);
      // Without an argument that says otherwise, the mixed-sign forms stand in for signed ones.
      const bool is_signed =
          i > 0 && roles[i - 1] == 's'
              ? immediate(v, i - 1) != 0
              : index < 2 && (shape.op == v_dot4_i32_iu8 || shape.op == v_dot8_i32_iu4);
      instruction.src[index].modifiers.set(Modifier::neg, is_signed);
    } else if (roles[i] == 'o') {
      out_.copy(instruction.dst[0], dword(x));
      instruction.src[isa::accumulator_source(op)] = instruction.dst[0];
    } else if (roles[i] == 'k') {
      out_.copy(instruction.src[3] = vcc_mask(target_), mask(x));
    } else if (roles[i] == 'p') {
      const bool has_offset = has_constant(x, ir::Op::add) && source(x, 1).value <= UINT16_MAX;
      if (has_offset) instruction.offset = static_cast<int32_t>(source(x, 1).value);
      instruction.src[0] = out_.in_vgpr(has_offset ? source(x, 0) : dword(x));
    } else if (roles[i] == 'm') {
      out_.copy(Operand::sgpr(isa::kM0), dword(x));
    } else if (!apply_constant(roles[i], immediate(v, i), instruction, target_)) {
      fail(body_.location(v), "argument {} of '{}' cannot be {} on {}", i + 1,
           operation_name(body_, v), immediate(v, i), target_.name());
    }
  }
  if (builtin_of(body_, v) == Builtin::readsteadycounter && isa::requests_message(shape.op))
    instruction.offset = kRealTimeMessage;
  if (op.traits.has(Trait::swaps)) {
    out_.copy(instruction.dst[1] = slice(results, 1), instruction.src[0]);
    instruction.src[0] = instruction.dst[1];
  }

  if (isa::is_valu(op.format) && !op.traits.has(Trait::matrix)) {
    out_.emit(instruction);
  } else {
    out_.append(instruction);
  }
  if (op.traits.has(Trait::matrix)) results = out_.settled(results);
  if (op.dst[1] == isa::OperandType::lane_mask) {
    out_.emit_to(slice(results, shape.dst[0].dwords), v_cndmask_b32, literal(0), literal(1),
                 out_.last().dst[1]);
  }
  if (op.traits.has(Trait::reads_m0)) initialize_m0();
  // gfx12 leaves the 48-bit address without its sign.
  if (shape.op == s_getpc_b64 && target_.generation() >= Generation::gfx12)
    return {slice(results, 0), out_.emit(s_sext_i32_i16, slice(results, 1))};
  return results ? Pair::of(results) : Pair{};
}

}  // namespace wk::amdgpu
