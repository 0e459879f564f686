#include "driver/bind_arguments.h"

#include <algorithm>

#include "spirv/import/interface.h"

namespace wk::driver {

using device::Parameter;

BoundArguments::BoundArguments(std::span<RunArgument> given, const device::Signature& signature,
                               std::string_view kernel) {
  const std::span<const Parameter> parameters = signature.parameters;
  const auto is_pushed = [](const Parameter& p) { return p.name == spirv::kPushConstantsName; };
  const auto is_size = [](const Parameter& p) {
    return p.name.starts_with(spirv::kBufferSizePrefix) && p.size == 4;
  };
  const size_t plain =
      std::ranges::find_if(parameters,
                           [&](const Parameter& p) { return is_pushed(p) || is_size(p); }) -
      parameters.begin();
  const bool has_pushed = plain < parameters.size() && is_pushed(parameters[plain]);
  if (has_pushed ? given.size() <= plain : given.size() != plain) {
    misuse("kernel '{}' takes {} {}, not {}", kernel, plain,
           has_pushed ? "buffers and then its push constants as arguments" : "arguments",
           given.size());
  }
  for (size_t i = 0; i < plain; ++i) arguments_.push_back(given[i].bind(parameters[i], i + 1));
  if (has_pushed) add_push_constants(given.subspan(plain), parameters[plain].size);
  for (const Parameter& parameter : parameters.subspan(arguments_.size())) {
    const size_t buffer =
        is_size(parameter)
            ? std::strtoul(&parameter.name[spirv::kBufferSizePrefix.size()], nullptr, 10)
            : plain;
    if (buffer >= plain)
      fail({}, "kernel '{}' has a parameter '{}' after those of a shader", kernel, parameter.name);
    uint32_t& size = sizes_.emplace_back(arguments_[buffer].bytes.size());
    arguments_.push_back({.bytes = {reinterpret_cast<uint8_t*>(&size), sizeof size}});
  }
}

void BoundArguments::add_push_constants(std::span<const RunArgument> values, uint32_t size) {
  constexpr uint32_t kLargestAlignment = 16;  // A host's structure may end in padding.
  for (const RunArgument& value : values) value.append_to(push_constants_);
  if (push_constants_.size() < size || push_constants_.size() > align_up(size, kLargestAlignment)) {
    misuse("the push constants have {} bytes, not {}; fill any gap with hex:BYTES", size,
           push_constants_.size());
  }
  push_constants_.resize(size);
  arguments_.push_back({.bytes = push_constants_});
}

}  // namespace wk::driver
