// `wavekiln fortran`: from Fortran sources to objects or a program whose loops run on a GPU.
#pragma once

#include <span>
#include <string>

namespace wk::fortran {

// Takes Flang's flags, and gives the exit status.
int build(std::span<const std::string> arguments);

}  // namespace wk::fortran
