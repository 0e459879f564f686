#include "driver/run_argument.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <vector>

#include "driver/npy.h"
#include "support/bits.h"
#include "support/error.h"
#include "support/files.h"
#include "support/small_floats.h"

namespace wk::driver {
namespace {

using device::ArgumentKind;

constexpr uint64_t kMaxBytes = UINT32_MAX;
constexpr size_t kMaxDimensions = 32;
constexpr std::string_view kNpy = ".npy";

struct ScalarType {
  std::string_view name;
  unsigned bits;
  std::string_view numpy_code;

  unsigned bytes() const { return divide_up(bits, 8); }
  bool is_signed() const { return name[0] == 'i' && bits > 1; }
  bool is_float() const { return name.find('f') != std::string_view::npos; }
};

constexpr auto kScalarTypes = std::to_array<ScalarType>({
    {"i1", 1, "|b1"},
    {"i8", 8, "|i1"},
    {"i16", 16, "<i2"},
    {"i32", 32, "<i4"},
    {"i64", 64, "<i8"},
    {"u8", 8, "|u1"},
    {"u16", 16, "<u2"},
    {"u32", 32, "<u4"},
    {"u64", 64, "<u8"},
    {"f16", 16, "<f2"},
    {"bf16", 16, "<u2"},  // NumPy has no such type, so it gets the bits.
    {"f32", 32, "<f4"},
    {"f64", 64, "<f8"},
});

const ScalarType* find_type(std::string_view name) {
  const auto* type = std::ranges::find(kScalarTypes, name, &ScalarType::name);
  return type == kScalarTypes.end() ? nullptr : type;
}

// The text around the first `separator`.
std::pair<std::string_view, std::string_view> split(std::string_view text, char separator) {
  const size_t position = std::min(text.find(separator), text.size());
  return {text.substr(0, position), text.substr(std::min(position + 1, text.size()))};
}

std::optional<uint64_t> parse_digits(std::string_view digits, int base) {
  uint64_t number = 0;

  const auto [stop, error] = std::from_chars(digits.begin(), digits.end(), number, base);
  return error == std::errc() && stop == digits.end() ? std::optional(number) : std::nullopt;
}

// A hexadecimal number may be any pattern of the type's bits.
std::optional<uint64_t> parse_integer(std::string_view text, const ScalarType& type) {
  const bool is_negative = text.starts_with('-');
  if (is_negative || text.starts_with('+')) text.remove_prefix(1);
  const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
  const auto magnitude = is_hex ? parse_digits(text.substr(2), 16) : parse_digits(text, 10);

  uint64_t limit = low_bits(type.is_signed() && !is_hex ? type.bits - 1 : type.bits);
  if (is_negative) limit = type.is_signed() ? uint64_t{1} << (type.bits - 1) : 0;
  if (!magnitude || *magnitude > limit) return std::nullopt;
  return is_negative ? -*magnitude : *magnitude;
}

std::optional<uint64_t> parse_float(const std::string& text, const ScalarType& type) {
  char* stop = nullptr;
  const double number = std::strtod(text.c_str(), &stop);
  if (text.empty() || *stop != '\0') return std::nullopt;
  if (type.bits == 64) return std::bit_cast<uint64_t>(number);
  if (type.bits == 32) return std::bit_cast<uint32_t>(std::strtof(text.c_str(), nullptr));
  return type.name == "f16" ? to_half(number) : to_bfloat(number);
}

std::string describe(const device::Parameter& parameter) {
  if (parameter.kind == ArgumentKind::buffer) return "a buffer (in:, inout:, out: or null)";
  if (parameter.kind == ArgumentKind::local) return "local memory (local:BYTES)";
  return fmt::format("a value of {} bytes", parameter.size);
}

}  // namespace

RunArgument::RunArgument(std::string_view text) : text_(text) {
  const auto [prefix, rest] = split(text, ':');
  if (text == "null") {
    argument_ = {.kind = ArgumentKind::buffer, .is_null = true};
  } else if (prefix == "in" || prefix == "inout") {
    read_input(rest);
    if (prefix == "inout") output_path_ = rest;
  } else if (prefix == "out") {
    parse_output(rest);
  } else if (prefix == "local") {
    argument_.kind = ArgumentKind::local;
    argument_.local_bytes = parse_size(rest);
  } else if (prefix == "hex") {
    parse_hex(rest);
  } else {
    parse_scalar(prefix, rest);
  }
}

RunArgument::RunArgument(const device::Argument& given, size_t number)
    : text_(std::to_string(number)), argument_(given) {
  if (given.bytes.size() > kMaxBytes) refuse("a buffer must be smaller than 4 GiB");
  if (given.kind != ArgumentKind::value) return;
  contents_.assign(given.bytes.begin(), given.bytes.end());
  is_aligned_ = std::has_single_bit(contents_.size()) && contents_.size() <= sizeof(uint64_t);
  argument_.bytes = {};
}

device::Argument RunArgument::bind(const device::Parameter& parameter, size_t number) {
  if (argument_.is_null && parameter.kind == ArgumentKind::local) argument_.kind = parameter.kind;
  const bool is_value = argument_.kind == ArgumentKind::value;
  // A vector of three takes the room of four.
  if (is_value && contents_.size() * 4 == uint64_t{parameter.size} * 3) {
    contents_.resize(parameter.size);
  }
  if (argument_.kind != parameter.kind || (is_value && contents_.size() != parameter.size)) {
    refuse(fmt::format("the kernel's parameter {} takes {}", number, describe(parameter)));
  }
  if (contents_.empty()) return argument_;
  argument_.bytes = std::span(reinterpret_cast<uint8_t*>(contents_.data()), contents_.size())
                        .subspan(header_size_);
  return argument_;
}

void RunArgument::append_to(std::vector<uint8_t>& block) const {
  if (argument_.kind != ArgumentKind::value)
    refuse("only push constants follow the shader's buffers");
  if (is_aligned_) block.resize(align_up(block.size(), contents_.size()));
  block.insert(block.end(), contents_.begin(), contents_.end());
}

void RunArgument::parse_scalar(std::string_view type_name, std::string_view value) {
  const ScalarType* type = find_type(type_name);
  if (type == nullptr) {
    refuse(
        "expected TYPE:VALUE such as i32:7 or f32:1.5, hex:BYTES, in:FILE, inout:FILE, "
        "out:FILE:BYTES, local:BYTES or null");
  }
  const auto bits =
      type->is_float() ? parse_float(std::string(value), *type) : parse_integer(value, *type);
  if (!bits) refuse(fmt::format("'{}' is not a value of type {}", value, type->name));
  contents_.resize(type->bytes());
  std::memcpy(contents_.data(), &*bits, contents_.size());
}

void RunArgument::parse_hex(std::string_view digits) {
  is_aligned_ = false;
  for (size_t i = 0; i < digits.size(); i += 2) {
    const auto byte = parse_digits(digits.substr(i, 2), 16);
    if (!byte || i + 1 == digits.size()) refuse("expected two hexadecimal digits for each byte");
    contents_ += static_cast<char>(*byte);
  }
}

void RunArgument::parse_output(std::string_view description) {
  argument_.kind = ArgumentKind::buffer;
  // A path may hold colons, so the fields are taken from the end.
  const auto take_last_field = [&] {
    const size_t colon = description.rfind(':');
    if (colon == std::string_view::npos || colon == 0) {
      refuse("expected out:FILE:BYTES, or out:FILE.npy:TYPE:SHAPE such as out:c.npy:f32:64x64");
    }
    const std::string_view field = description.substr(colon + 1);
    description = description.substr(0, colon);
    return field;
  };
  std::string_view size = take_last_field();
  const std::string_view before_type = description.substr(0, description.rfind(':'));
  if (!has_extension(description, kNpy) && !has_extension(before_type, kNpy)) {
    output_path_ = description;
    contents_.resize(parse_size(size));
    return;
  }

  const std::string_view type_name = take_last_field();
  const ScalarType* type = find_type(type_name);
  if (type == nullptr) refuse(fmt::format("'{}' is not a type such as f32 or u8", type_name));
  std::vector<uint64_t> shape;
  uint64_t bytes = type->bytes();
  for (auto extents = std::ranges::count(size, 'x') + 1; extents > 0; --extents) {
    const auto [extent, rest] = split(size, 'x');
    shape.push_back(parse_size(extent));
    bytes *= shape.back();
    if (bytes > kMaxBytes) refuse("a buffer must be smaller than 4 GiB");
    size = rest;
  }
  if (shape.size() > kMaxDimensions) refuse("an array has at most 32 dimensions");
  output_path_ = description;
  contents_ = make_npy_header(type->numpy_code, shape);
  header_size_ = contents_.size();
  contents_.resize(header_size_ + bytes);
}

void RunArgument::read_input(std::string_view path) {
  if (path.empty()) refuse("expected a file name");
  argument_.kind = ArgumentKind::buffer;
  contents_ = read_file(std::string(path), kMaxBytes);
  if (has_extension(path, kNpy)) header_size_ = npy_header_size(contents_, path);
}

uint64_t RunArgument::parse_size(std::string_view digits) const {
  const auto size = parse_integer(digits, *find_type("u32"));
  if (!size) refuse(fmt::format("'{}' is not a size below 4 GiB", digits));
  return *size;
}

void RunArgument::refuse(std::string_view reason) const {
  misuse("argument '{}': {}", text_, reason);
}

}  // namespace wk::driver
