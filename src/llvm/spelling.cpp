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
      constexpr char kDigits[] = "0123456789ABCDEF";
      result += {'\\', kDigits[c >> 4], kDigits[c & 15]};
    }
  }
  return result + '"';
}

std::string spell_name(char sigil, std::string_view name) {
  const bool is_plain =
      !name.empty() && !is_digit(name[0]) && std::ranges::all_of(name, is_word_character);
  return sigil + (is_plain ? std::string(name) : quoted(name));
}

void write_flags(Text& out, Op op, ir::Flags flags) {
  using enum ir::Flag;
  static constexpr auto kWords = [] {
    std::array<Word<ir::Flag>, 12> words{};
    auto* word = words.begin();
    for (const ir::Flag flag :
         {nuw, nsw, exact, disjoint, nneg, reassoc, nnan, ninf, nsz, arcp, contract, afn})
      *word++ = {kFlagWords.spelling_of(flag), flag};
    return words;
  }();
  if (op == Op::ptr_add && flags.has(nsw)) out << (flags.has(inbounds) ? " inbounds" : " nusw");
  if (op == Op::ptr_add) flags = flags & nuw;
  if (flags.empty()) return;
  for (const auto& [spelling, flag] : kWords) {
    if (flags.has(flag)) out << ' ' << spelling;
  }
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
  constexpr size_t kDigits = 7;
  // The shortest exact digits are far quicker to find than seven rounded ones.
  std::array<char, 32> buffer{};
  const std::string_view shortest(
      buffer.data(),
      std::to_chars(buffer.begin(), buffer.end(), number, std::chars_format::scientific).ptr);
  if (const size_t exponent = shortest.find('e'); exponent != std::string_view::npos) {
    std::string decimal(shortest.substr(0, exponent));
    const size_t size = (std::signbit(number) ? 1 : 0) + 1 + kDigits;
    if (decimal.find('.') == std::string::npos) decimal += '.';
    if (decimal.size() <= size)
      return decimal.append(size - decimal.size(), '0').append(shortest.substr(exponent));
  }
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

std::string_view Speller::kept(std::string_view text) {
  return {names_.copy<char>(text).data(), text.size()};
}

std::string_view Speller::global(ir::GlobalId id) {
  if (globals_[id].empty()) globals_[id] = kept(spell_name('@', module_.globals[id].name));
  return globals_[id];
}

template <class WriteMember>
void Speller::composite(Text& out, Type type, const WriteMember& member) const {
  const bool is_array = type.kind() == TypeKind::array;
  const bool is_packed = type.kind() == TypeKind::structure && layout_.is_packed(type);
  out << (type.is_vector() ? "<" : is_array ? "[" : is_packed ? "<{ " : "{ ");
  for (uint64_t i = 0, count = layout_.member_count(type); i < count; ++i) {
    out.comma(i);
    member(i);
  }
  out << (type.is_vector() ? ">" : is_array ? "]" : is_packed ? " }>" : " }");
}

// A structure that holds aggregates gets a name, or the text could grow exponentially.
std::string_view Speller::add_type(Type type) {
  constexpr size_t kMaxUnnamedMembers = 16;
  Text text;
  if (!type.is_aggregate()) {
    text << layout_.name_of(type);
  } else if (type.kind() == TypeKind::array) {
    text << '[' << layout_.member_count(type) << " x " << this->type(layout_.member(type, 0))
         << ']';
  } else {
    bool needs_name = layout_.member_count(type) > kMaxUnnamedMembers;
    composite(text, type, [&](uint64_t i) {
      text << this->type(layout_.member(type, i));
      needs_name |= layout_.member(type, i).is_aggregate();
    });
    if (needs_name) {
      const std::string members = text.take();
      text << "%struct." << structure_count_;
      definitions_ << text.view() << " = type " << members << '\n';
    }
    ++structure_count_;
  }
  return types_[type.raw()] = kept(text.view());
}

void Speller::scalar(Text& out, Type type, uint64_t bits) {
  if (type.is_float()) {
    out << spell_float(type, bits);
  } else if (type.is_pointer()) {
    bits == 0 ? out << "null"
              : out << "inttoptr (i64 " << bits << " to " << this->type(type) << ')';
  } else if (type == ir::kI1) {
    out << (bits != 0 ? "true" : "false");
  } else {
    out << sign_extend(bits, type.width());
  }
}

void Speller::from_bytes(Text& out, Type type, std::span<const uint8_t> bytes) {
  bytes = bytes.first(layout_.store_size(type));
  if (type.kind() == TypeKind::array && layout_.member(type, 0) == ir::kI8) {
    out << 'c' << quoted({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  } else if (type.is_aggregate() || type.is_vector()) {
    composite(out, type, [&](uint64_t i) {
      const Type member = layout_.member(type, i);
      from_bytes(out << this->type(member) << ' ', member,
                 bytes.subspan(layout_.member_offset(type, i)));
    });
  } else if (bytes.size() <= sizeof(uint64_t)) {
    scalar(out, type, load_word(bytes));
  } else if (type.is_integer()) {
    out << format_wide_integer(bytes, type.width());
  } else {
    const uint64_t low = load_word(bytes);
    const uint64_t high = load_word(bytes.subspan(sizeof low));
    out << (type.kind() == TypeKind::fp128 ? fmt::format("0xL{:016X}{:016X}", low, high)
                                           : fmt::format("0xK{:04X}{:016X}", high, low));
  }
}

void Speller::constant(Text& out, const ir::Body& body, Value value) {
  const auto operand = [&](size_t i) {
    const Value v = body.operand(value, i);
    constant(out << type(body.type(v)) << ' ', body, v);
  };
  switch (const Op op = body.op(value)) {
    case Op::constant: scalar(out, body.type(value), body.imm(value)); break;
    case Op::zero: out << "zeroinitializer"; break;
    case Op::undef: out << "undef"; break;  // Poison would claim more than we know.
    case Op::data: from_bytes(out, body.type(value), body.bytes(value)); break;
    case Op::global_address: out << global(body.global(value)); break;
    case Op::build: composite(out, body.type(value), operand); break;
    default:
      if (!is_constant_operation(op)) {
        fail(body.location(value), "LLVM 22 has no '{}' in initializers, so this cannot be written",
             ir::name_of(op));
      }
      write_flags(out << ir::name_of(op), op, body.flags(value));
      operation_operands(out << " (", body, value, operand);
      out << ')';
  }
}

void Speller::attributes(Text& out, const ir::Parameter& parameter) {
  for (unsigned bits = parameter.flags.bits(); bits != 0; bits &= bits - 1) {
    const auto flag = static_cast<ir::ParameterFlag>(std::countr_zero(bits));
    out << ' ' << kParameterFlags.spelling_of(flag);
    if (kFlagsWithPointee.has(flag)) out << '(' << type(parameter.pointee) << ')';
  }
  if (parameter.alignment != 0) out << " align " << parameter.alignment;
}

}  // namespace wk::llvm
