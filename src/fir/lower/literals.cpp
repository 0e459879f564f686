#include "fir/lower/literals.h"

#include <clocale>
#include <cstdlib>
#include <cstring>

#include "mlir/cursor.h"
#include "support/small_floats.h"
#include "support/wide_integer.h"

// The C library's header declares this for some compilers only.
extern "C" __float128 parse_quad(const char*, char**, locale_t) __asm__("strtof128_l");

namespace wk::fir {
namespace {

constexpr uint64_t kMaxBytes = uint64_t{1} << 30;

template <class T>
std::string raw(const T& value, size_t bytes = sizeof(T)) {
  return {reinterpret_cast<const char*>(&value), bytes};
}

// Rounded once, to the type's own precision.
std::string real_bytes(const std::string& decimal, ir::Type type) {
  static const locale_t kPlain = newlocale(LC_ALL_MASK, "C", nullptr);
  const char* text = decimal.c_str();
  switch (type.kind()) {
    case ir::TypeKind::half: return raw(to_half(strtod_l(text, nullptr, kPlain)));
    case ir::TypeKind::bfloat: return raw(to_bfloat(strtod_l(text, nullptr, kPlain)));
    case ir::TypeKind::f32: return raw(strtof_l(text, nullptr, kPlain));
    case ir::TypeKind::f64: return raw(strtod_l(text, nullptr, kPlain));
    case ir::TypeKind::x86_fp80: return raw(strtold_l(text, nullptr, kPlain), type.width() / 8);
    default: return raw(parse_quad(text, nullptr, kPlain));
  }
}

// The number in `#fir.real<8, 2.5>` or `#fir.real<4, i x40200000>`.
std::string text_of_real(const AttributeInfo& literal) {
  std::string text(literal.body().substr(literal.body().find(',') + 1));
  std::erase_if(text, [](char c) { return c <= ' '; });
  if (text.starts_with("ix")) text[0] = '0';
  const std::string_view digits =
      text.starts_with("0x") ? "0123456789abcdefABCDEFx" : "0123456789+-.eE";
  if (text.empty() || text.find_first_not_of(digits) != std::string::npos) {
    fail({}, "'#{}' holds no number", literal.text);
  }
  return text;
}

std::string hexadecimal_bytes(std::string_view text) {
  std::string bytes;
  for (size_t i = 2; i + 1 < text.size(); i += 2) {
    if (!is_hex_digit(text[i]) || !is_hex_digit(text[i + 1])) break;
    bytes += static_cast<char>(hex_digit(text[i]) * 16 + hex_digit(text[i + 1]));
  }
  if (!text.starts_with("0x") || 2 * bytes.size() + 2 != text.size()) {
    fail({}, "a string in a dense literal must be hexadecimal");
  }
  return bytes;
}

}  // namespace

ir::Type Literals::leaf_of(ir::Type type) const {
  while (type.is_aggregate() &&
         (type.kind() == ir::TypeKind::array || layout_.member_count(type) != 0)) {
    type = layout_.member(type, 0);
  }
  if (!type.is_integer() && !type.is_float()) fail({}, "a literal cannot have this type");
  return type;
}

// As an element of an array, so with its padding.
std::string Literals::scalar_bytes(std::string_view text, ir::Type type) const {
  const bool is_negative = text.starts_with('-');
  const std::string_view digits = text.substr(is_negative ? 1 : 0);
  std::string bytes;
  if (text == "true" || text == "false") {
    bytes = raw(text == "true");
  } else if (type.is_float() && !digits.starts_with("0x")) {
    bytes = real_bytes(std::string(text), type);
  } else if (digits.find('.') != std::string_view::npos) {
    fail({}, "'{:.40}' is not an integer", text);
  } else {
    const std::vector<uint8_t> wide = parse_wide_integer(digits, is_negative, type.width());
    bytes.assign(wide.begin(), wide.end());
  }
  bytes.resize(layout_.alloc_size(type));
  return bytes;
}

std::string Literals::bytes_of(const AttributeInfo& literal, ir::Type leaf) const {
  switch (literal.kind) {
    case AttributeKind::integer:
    case AttributeKind::real: return scalar_bytes(literal.text, leaf);
    case AttributeKind::dialect:
      if (literal.name() == "fir.real") return scalar_bytes(text_of_real(literal), leaf);
      break;
    case AttributeKind::dense:
    case AttributeKind::array: {
      std::string bytes;
      for (const AttributeInfo* scalar : view_.scalars_of(literal)) {
        if (!scalar->members.empty()) fail({}, "this list is nested too deeply");
        if (scalar->kind != AttributeKind::string) {
          bytes += bytes_of(*scalar, leaf);
          continue;
        }
        // These are packed, which only x87 numbers notice.
        const std::string packed = hexadecimal_bytes(scalar->text);
        const size_t size = layout_.store_size(leaf);
        for (size_t at = 0; at < packed.size(); at += size) {
          bytes.append(packed, at, size).append(layout_.alloc_size(leaf) - size, '\0');
        }
      }
      return bytes;
    }
    default: break;
  }
  fail({}, "this sort of attribute cannot be a constant");
}

ir::Value Literals::from_bytes(std::string_view bytes, ir::Type type) {
  if (bytes.find_first_not_of('\0') == std::string_view::npos) return body_.zero(type);
  bytes = bytes.substr(0, layout_.store_size(type));
  if (type.is_aggregate() || type.width() > 64) {
    return body_.data(type, {reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()});
  }
  uint64_t bits = 0;
  std::memcpy(&bits, bytes.data(), bytes.size());
  return body_.constant(type, bits);
}

ir::Value Literals::constant(const AttributeInfo& literal, ir::Type type) {
  if (literal.kind == AttributeKind::integer && type.is_integer() && type.width() <= 64) {
    return body_.constant(type, literal.number);
  }
  if (literal.kind == AttributeKind::string) return string(literal, type);
  const uint64_t size = layout_.alloc_size(type);
  if (size == 0) return body_.zero(type);
  std::string bytes = bytes_of(literal, leaf_of(type));
  if (bytes.size() == size) return from_bytes(bytes, type);

  const ir::Type element = type.kind() == ir::TypeKind::array ? layout_.member(type, 0) : type;
  if (literal.kind != AttributeKind::dense || bytes.size() != layout_.alloc_size(element)) {
    fail({}, "this literal has {} bytes, but its type has {}", bytes.size(), size);
  }
  if (bytes.find_first_not_of('\0') == std::string::npos) return body_.zero(type);
  if (size > kMaxBytes) fail({}, "this constant is larger than the limit of {} bytes", kMaxBytes);
  while (bytes.size() < size) bytes += bytes.substr(0, size - bytes.size());
  return from_bytes(bytes, type);
}

ir::Value Literals::string(const AttributeInfo& literal, ir::Type type) {
  const ir::Type unit = leaf_of(type);
  const uint64_t size = layout_.alloc_size(type);
  const uint64_t unit_size = layout_.alloc_size(unit);
  if (size > kMaxBytes) fail({}, "this constant is larger than the limit of {} bytes", kMaxBytes);
  if (literal.kind == AttributeKind::dense) return constant(literal, type);
  std::string bytes;
  const auto add = [&](char c) { bytes.append(1, c).append(unit_size - 1, '\0'); };
  if (literal.kind != AttributeKind::string) {
    bytes = bytes_of(literal, unit);
  } else if (unit_size == 1) {
    bytes = literal.text;
  } else {
    for (const char c : literal.text) add(c);
  }
  while (bytes.size() < size) add(' ');
  bytes.resize(size);
  return from_bytes(bytes, type);
}

}  // namespace wk::fir
