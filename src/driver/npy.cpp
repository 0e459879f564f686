// Source: the documentation of numpy.lib.format.
#include "driver/npy.h"

#include <charconv>
#include <cstring>
#include <optional>

#include "support/bits.h"
#include "support/error.h"

namespace wk::driver {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr size_t kLengthOffset = kMagic.size() + 2;
constexpr size_t kHeaderAlignment = 64;

// The value after `key` in a Python dictionary, if it starts with one of `openers`.
std::optional<std::string_view> delimited_value(std::string_view dictionary, std::string_view key,
                                                std::string_view openers,
                                                std::string_view closers) {
  const size_t colon = dictionary.find(':', dictionary.find(key));
  if (colon == std::string_view::npos) return std::nullopt;
  const size_t start = dictionary.find_first_not_of(' ', colon + 1);
  if (start == std::string_view::npos || start != dictionary.find_first_of(openers, colon)) {
    return std::nullopt;
  }
  const size_t end = dictionary.find_first_of(closers, start + 1);
  if (end == std::string_view::npos) return std::nullopt;
  return dictionary.substr(start + 1, end - start - 1);
}

// The product of a list of numbers, unless one is malformed or it overflows.
std::optional<uint64_t> product(std::string_view list) {
  uint64_t result = 1;
  for (size_t start = 0; (start = list.find_first_not_of(", ", start)) != std::string_view::npos;) {
    uint64_t factor = 0;
    const auto [end, error] = std::from_chars(&list[start], list.data() + list.size(), factor);
    if (error != std::errc() || __builtin_mul_overflow(result, factor, &result))
      return std::nullopt;
    start = end - list.data();
  }
  return result;
}

}  // namespace

size_t npy_header_size(std::string_view file, std::string_view path) {
  if (!file.starts_with(kMagic) || file.size() < kLengthOffset + sizeof(uint32_t)) {
    fail({}, "'{}' is not a NumPy array; raw bytes need a name that does not end in .npy", path);
  }
  const size_t length_bytes = file[kMagic.size()] == 1 ? 2 : 4;
  uint32_t length = 0;
  std::memcpy(&length, &file[kLengthOffset], length_bytes);
  const size_t header_size = kLengthOffset + length_bytes + length;
  if (header_size > file.size()) fail({}, "the header of '{}' is cut short", path);
  const std::string_view dictionary = file.substr(header_size - length, length);

  const std::string_view type = delimited_value(dictionary, "descr", "'\"", "'\"").value_or("");
  constexpr std::string_view kPlainKinds = "biufcV";
  if (type.size() < 3 || kPlainKinds.find(type[1]) == std::string_view::npos) {
    fail({}, "'{}' does not hold plain numbers", path);
  }
  if (type[0] == '>')
    fail({}, "'{}' is big-endian; save it with the type '<{}'", path, type.substr(1));

  const auto shape = delimited_value(dictionary, "shape", "(", ")");
  const auto bytes = shape ? product(fmt::format("{},{}", type.substr(2), *shape)) : std::nullopt;
  if (!bytes) fail({}, "the header of '{}' has no valid type and shape", path);
  if (*bytes != file.size() - header_size) {
    fail({}, "'{}' holds {} bytes of data, but its header describes {}", path,
         file.size() - header_size, *bytes);
  }
  return header_size;
}

std::string make_npy_header(std::string_view type, std::span<const uint64_t> shape) {
  std::string text = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': (", type);
  for (const uint64_t extent : shape) text += fmt::format("{},", extent);
  text += "), }";

  constexpr size_t kPrefixSize = kLengthOffset + sizeof(uint16_t);
  const size_t length = align_up(kPrefixSize + text.size() + 1, kHeaderAlignment) - kPrefixSize;
  text.resize(length - 1, ' ');
  const std::string version_and_length{1, 0, static_cast<char>(length),
                                       static_cast<char>(length >> 8)};
  return fmt::format("{}{}{}\n", kMagic, version_and_length, text);
}

}  // namespace wk::driver
