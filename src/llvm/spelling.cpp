#include "llvm/spelling.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "ir/fold_float.h"
#include "llvm/cursor.h"
#include "llvm/keywords.h"
#include "support/wide_integer.h"

namespace wk::llvm {
namespace {

using ir::Op;
using ir::Type;
using ir::TypeKind;
using ir::Value;

uint64_t load_word(std::span<const uint8_t> bytes) {
  uint64_t word = 0;
  std::memcpy(&word, bytes.data(), std::min(bytes.size(), sizeof word));
  return word;
}

}  // namespace

std::string quoted(std::string_view text) {
  std::string result = "\"";
  for (const unsigned char c : text) {
    const bool is_plain = c >= ' ' && c <= '~' && c != '"' && c != '\\';
    if (is_plain) {
      result += static_cast<char>(c);
    } else {
      result += fmt::format("\\{:02X}", c);
    }
  }
  return result + '"';
}

std::string with_commas(std::span<const std::string> items) {
  constexpr size_t kTypicalLength = 96;  // Of a whole instruction, which callers make of this.
  std::string list;
  list.reserve(kTypicalLength);
  for (const std::string& item : items) list.append(&item == items.data() ? "" : ", ").append(item);
  return list;
}

std::string spell_name(char sigil, std::string_view name) {
  const bool is_plain =
      !name.empty() && !is_digit(name[0]) && std::ranges::all_of(name, is_word_character);
  return sigil + (is_plain ? std::string(name) : quoted(name));
}

std::string spell_flags(Op op, ir::Flags flags) {
  using enum ir::Flag;
  std::string words;
  if (op == Op::ptr_add && flags.has(nsw)) words = flags.has(inbounds) ? " inbounds" : " nusw";
  if (op == Op::ptr_add) flags.set(nsw, false);
  for (const ir::Flag flag :
       {nuw, nsw, exact, disjoint, nneg, reassoc, nnan, ninf, nsz, arcp, contract, afn}) {
    if (flags.has(flag)) words.append(" ").append(kFlagWords.spelling_of(flag));
  }
  return words;
}

std::string spell_convention(ir::CallingConvention convention) {
  return convention == ir::CallingConvention::c
             ? ""
             : fmt::format(" {}", kConventions.spelling_of(convention));
}

std::string spell_address_space(AddressSpace space) {
  return space == AddressSpace::flat ? ""
                                     : fmt::format(" addrspace({})", static_cast<unsigned>(space));
}

// In decimal where that is short and exact, else as the bits of a double.
std::string spell_float(Type type, uint64_t bits) {
  if (type.width() == 16) return fmt::format("0x{}{:04X}", type == ir::kF16 ? 'H' : 'R', bits);
  const double number = ir::float_value(type, bits);
  std::string decimal = fmt::format("{:e}", number);
  double parsed = 0;
  std::from_chars(decimal.data(), decimal.data() + decimal.size(), parsed);
  if (std::isfinite(number) && parsed == number) return decimal;
  auto wide = std::bit_cast<uint64_t>(number);
  // Widening made a signalling NaN quiet.
  if (type == ir::kF32 && std::isnan(number) && (bits >> 22 & 1) == 0) wide &= ~(uint64_t{1} << 51);
  return fmt::format("0x{:016X}", wide);
}

bool is_constant_operation(Op op) {
  using enum Op;
  constexpr Op kKept[] = {build,          add,           sub,          bit_xor,       trunc,
                          ptrtoint,       inttoptr,      bitcast,      addrspacecast, ptr_add,
                          extractelement, insertelement, shufflevector};
  return std::ranges::find(kKept, op) != std::end(kKept);
}

// A structure that holds aggregates gets a name, or the text could grow exponentially.
std::string Speller::type(Type type) {
  if (!type.is_aggregate()) {
    std::string& name = scalars_[type.raw()];
    return name.empty() ? name = layout_.name_of(type) : name;
  }
  if (const auto known = aggregates_.find(type.raw()); known != aggregates_.end())
    return known->second;
  const uint64_t count = layout_.member_count(type);
  if (type.kind() == TypeKind::array)
    return fmt::format("[{} x {}]", count, this->type(layout_.member(type, 0)));

  constexpr size_t kMaxUnnamedMembers = 16;
  std::vector<std::string> members;
  bool needs_name = count > kMaxUnnamedMembers;
  for (uint64_t i = 0; i < count; ++i) {
    members.push_back(this->type(layout_.member(type, i)));
    needs_name |= layout_.member(type, i).is_aggregate();
  }
  std::string text = composite(type, members);
  if (needs_name) {
    std::string name = fmt::format("%struct.{}", aggregates_.size());
    definitions_ += fmt::format("{} = type {}\n", name, text);
    text = std::move(name);
  }
  return aggregates_[type.raw()] = text;
}

std::string Speller::composite(Type type, std::span<const std::string> members) const {
  const std::string list = with_commas(members);
  if (type.is_vector()) return fmt::format("<{}>", list);
  if (type.kind() == TypeKind::array) return fmt::format("[{}]", list);
  return layout_.is_packed(type) ? fmt::format("<{{ {} }}>", list) : fmt::format("{{ {} }}", list);
}

std::string Speller::scalar(Type type, uint64_t bits) {
  if (type.is_float()) return spell_float(type, bits);
  if (type.is_pointer())
    return bits == 0 ? "null" : fmt::format("inttoptr (i64 {} to {})", bits, this->type(type));
  if (type == ir::kI1) return bits != 0 ? "true" : "false";
  return std::to_string(sign_extend(bits, type.width()));
}

std::string Speller::from_bytes(Type type, std::span<const uint8_t> bytes) {
  bytes = bytes.first(layout_.store_size(type));
  if (type.kind() == TypeKind::array && layout_.member(type, 0) == ir::kI8) {
    return 'c' + quoted({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  }
  if (type.is_aggregate() || type.is_vector()) {
    std::vector<std::string> members;
    for (uint64_t i = 0; i < layout_.member_count(type); ++i) {
      const Type member = layout_.member(type, i);
      members.push_back(this->type(member) + ' ' +
                        from_bytes(member, bytes.subspan(layout_.member_offset(type, i))));
    }
    return composite(type, members);
  }
  if (bytes.size() <= sizeof(uint64_t)) return scalar(type, load_word(bytes));
  if (type.is_integer()) return format_wide_integer(bytes, type.width());
  const uint64_t low = load_word(bytes);
  const uint64_t high = load_word(bytes.subspan(sizeof low));
  return type.kind() == TypeKind::fp128 ? fmt::format("0xL{:016X}{:016X}", low, high)
                                        : fmt::format("0xK{:04X}{:016X}", high, low);
}

std::string Speller::constant(const ir::Body& body, Value value) {
  const Op op = body.op(value);
  switch (op) {
    case Op::constant: return scalar(body.type(value), body.imm(value));
    case Op::zero: return "zeroinitializer";
    case Op::undef: return "undef";  // Poison would claim more than we know.
    case Op::data: return from_bytes(body.type(value), body.bytes(value));
    case Op::global_address: return spell_name('@', module_.globals[body.global(value)].name);
    default: break;
  }
  if (!is_constant_operation(op)) {
    fail(body.location(value), "LLVM 22 has no '{}' in initializers, so this cannot be written",
         ir::name_of(op));
  }
  std::vector<std::string> operands;
  for (const Value operand : body.operands(value))
    operands.push_back(typed_constant(body, operand));
  if (op == Op::build) return composite(body.type(value), operands);
  return fmt::format("{}{} ({})", ir::name_of(op), spell_flags(op, body.flags(value)),
                     operation_operands(body, value, operands));
}

std::string Speller::typed_constant(const ir::Body& body, Value value) {
  return type(body.type(value)) + ' ' + constant(body, value);
}

std::string Speller::operation_operands(const ir::Body& body, Value value,
                                        std::span<const std::string> operands) {
  const Op op = body.op(value);
  const uint64_t imm = body.imm(value);
  std::string list = with_commas(operands);
  if (op >= Op::trunc && op <= Op::addrspacecast) return list + " to " + type(body.type(value));
  if (op == Op::extractvalue || op == Op::insertvalue) return fmt::format("{}, {}", list, imm);
  if (op != Op::ptr_add) return list;
  return imm == 1 ? "i8, " + list : fmt::format("[{} x i8], {}", imm, list);
}

std::string Speller::attributes(const ir::Parameter& parameter) {
  std::string words;
  for (unsigned bits = parameter.flags.bits(); bits != 0; bits &= bits - 1) {
    const auto flag = static_cast<ir::ParameterFlag>(std::countr_zero(bits));
    words += fmt::format(" {}", kParameterFlags.spelling_of(flag));
    if (kFlagsWithPointee.has(flag)) words += fmt::format("({})", type(parameter.pointee));
  }
  if (parameter.alignment != 0) words += fmt::format(" align {}", parameter.alignment);
  return words;
}

}  // namespace wk::llvm
