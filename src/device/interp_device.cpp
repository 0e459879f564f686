#include "device/interp_device.h"

#include <algorithm>
#include <cstring>

#include "device/hsa_abi.h"
#include "interp/interpreter.h"
#include "ir/builtin_expansions.h"

namespace wk::device {
namespace {

using interp::Permission;

ArgumentKind kind_of(const ir::Parameter& parameter) {
  const ir::Type type = parameter.type;
  if (!type.is_pointer() || type.is_vector() || parameter.flags.has(ir::ParameterFlag::byref))
    return ArgumentKind::value;
  return type.address_space() == AddressSpace::local ? ArgumentKind::local : ArgumentKind::buffer;
}

// Gives a pointer argument its memory.
uint64_t address_of(const Argument& argument, size_t index, interp::Program& program) {
  constexpr uint64_t kLocalAlignment = 256;
  const bool is_local = argument.kind == ArgumentKind::local;
  if (argument.is_null)
    return interp::cast_address(0, AddressSpace::flat,
                                is_local ? AddressSpace::local : AddressSpace::global);
  std::string name = fmt::format("the buffer of argument {}", index + 1);
  return is_local ? program.local_memory().allocate(argument.local_bytes, kLocalAlignment,
                                                    std::move(name))
                  : program.global_memory().map(argument.bytes, std::move(name), Permission::write);
}

class InterpDevice final : public Device {
 public:
  InterpDevice(ir::Module module, unsigned wave_size)
      : module_(std::move(module)), wave_size_(wave_size) {}

  std::vector<std::string> kernel_names() const override {
    std::vector<std::string> names;
    for (const ir::Global& global : module_.globals) {
      if (global.function && global.function->is_kernel() && global.function->is_defined())
        names.push_back(global.name);
    }
    return names;
  }

  Signature signature(std::string_view name) const override {
    const ir::Function& kernel = *module_.globals[find(name)].function;
    Signature signature{.max_group_size = kernel.max_group_size,
                        .required_group_size = kernel.required_group_size};
    const interp::ArgumentLayout layout = interp::argument_layout(module_, find(name));
    if (layout.hidden_offset > UINT32_MAX)
      fail(module_.globals[find(name)].location, "this kernel's arguments are too large");
    for (size_t i = 0; i < layout.fields.size(); ++i) {
      signature.parameters.push_back(
          {kind_of(kernel.signature.parameters[i]), static_cast<uint32_t>(layout.fields[i].size),
           i < kernel.parameter_names.size() ? kernel.parameter_names[i] : ""});
    }
    return signature;
  }

  Stats launch(const Launch& launch) override {
    interp::Program program(module_);
    interp::Dispatch dispatch{find(launch.kernel), wave_size_, launch.grid, launch.block};
    const interp::ArgumentLayout layout = interp::argument_layout(module_, dispatch.kernel);
    Placement placement{
        .static_lds_bytes = static_cast<uint32_t>(program.static_local_bytes(dispatch.kernel)),
        .dynamic_lds_bytes = launch.shared_bytes,
        .shared_aperture = interp::kSharedAperture,
        .private_aperture = interp::kPrivateAperture};
    auto queue = queue_descriptor(placement);
    decltype(dispatch_packet(launch, placement)) packet;
    std::vector<uint8_t> kernarg(layout.hidden_offset +
                                 sizeof hidden_argument_block(launch, placement));

    interp::Segment& memory = program.global_memory();
    dispatch.queue_address = placement.queue_address =
        memory.map(queue, "the queue", Permission::read);
    dispatch.kernarg_address = placement.kernarg_address =
        memory.map(kernarg, "the kernel's arguments", Permission::read);
    dispatch.hidden_address = dispatch.kernarg_address + layout.hidden_offset;
    dispatch.packet_address = memory.map(packet, "the dispatch packet", Permission::read);

    for (size_t i = 0; i < layout.fields.size(); ++i) {
      const Argument& argument = launch.arguments[i];
      uint8_t* field = &kernarg[layout.fields[i].offset];
      if (argument.kind == ArgumentKind::value) {
        std::ranges::copy(argument.bytes, field);
      } else {
        const uint64_t address = address_of(argument, i, program);
        std::memcpy(field, &address, std::min(layout.fields[i].size, sizeof address));
        placement.dynamic_lds_bytes += argument.local_bytes;
      }
    }
    packet = dispatch_packet(launch, placement);
    pass_hidden_arguments(launch, placement, &kernarg[layout.hidden_offset]);
    return {.groups = interp::run(program, dispatch)};
  }

 private:
  ir::GlobalId find(std::string_view name) const {
    const auto global = std::ranges::find(module_.globals, name, &ir::Global::name);
    return {static_cast<uint32_t>(global - module_.globals.begin())};
  }

  // Before version 5 they were the three offsets, then services that we lack.
  void pass_hidden_arguments(const Launch& launch, const Placement& placement,
                             uint8_t* bytes) const {
    if (module_.code_object_version != 0 && module_.code_object_version < 5) {
      std::memcpy(bytes, launch.offset.data(), sizeof launch.offset);
    } else {
      std::ranges::copy(hidden_argument_block(launch, placement), bytes);
    }
  }

  ir::Module module_;
  unsigned wave_size_;
};

}  // namespace

std::unique_ptr<Device> make_interp_device(ir::Module module, unsigned wave_size) {
  for (ir::Global& global : module.globals) {
    if (global.function) ir::expand_builtins(global.function->body);
  }
  return std::make_unique<InterpDevice>(std::move(module), wave_size);
}

}  // namespace wk::device
