// What Flang's runtime library does with the data of its arguments.
#pragma once

#include <string_view>

namespace wk::offload {

enum class Effect : uint8_t {
  none,  // It looks only at descriptors.
  reads,
  writes,
  everything,  // It finds data through tables of its own.
};

// `position` counts the arguments that are addresses. What is not listed is taken to be written.
Effect effect_of(std::string_view function, size_t position);

}  // namespace wk::offload
