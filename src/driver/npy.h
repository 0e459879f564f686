// NumPy's array file: a header that gives type and shape, then the elements.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace wk::driver {

// Where the elements start. Fails unless the file holds exactly the plain, little-endian numbers
// that its header describes.
size_t npy_header_size(std::string_view file, std::string_view path);

// `type` is NumPy's code, such as "<f4".
std::string make_npy_header(std::string_view type, std::span<const uint64_t> shape);

}  // namespace wk::driver
