// An AMD GPU, through ROCm's HIP runtime.
#pragma once

#include <memory>

#include "device/engine.h"

namespace wk::device {

std::unique_ptr<Engine> open_hip_engine(unsigned rank);

}  // namespace wk::device
