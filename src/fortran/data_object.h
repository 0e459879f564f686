// An x86-64 object file that holds nothing but constant bytes.
#pragma once

#include <string>
#include <string_view>

namespace wk::fortran {

// The symbol is hidden, so each shared library has its own.
std::string data_object(std::string_view symbol, std::string_view bytes);

}  // namespace wk::fortran
