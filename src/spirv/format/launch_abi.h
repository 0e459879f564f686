// How a kernel that Wavekiln wrote is launched, and the records in its module that describe it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "spirv/format/writer.h"

namespace wk::spirv {

// Kernels bind no descriptors. Everything is reached through these 128 bytes, which every Vulkan
// device has.
struct PushConstants {
  uint64_t arguments;  // The address of the explicit arguments, which the hidden ones follow.
  uint64_t hidden_arguments;
  uint64_t variables;  // The address of the module's global variables.
  std::array<uint32_t, 3> first_group;
  std::array<uint32_t, 23> first_arguments;  // A copy, which is quicker to read.
};
static_assert(sizeof(PushConstants) == 128);

// Bytes from the hidden arguments.
inline constexpr uint32_t kDispatchPacketOffset = 256;
inline constexpr uint32_t kTrapFlagOffset = 320;

// The high words of generic pointers to shared and to private memory. No device address has them.
inline constexpr uint32_t kSharedAperture = 0x5a000000;
inline constexpr uint32_t kPrivateAperture = 0x5b000000;

// The SpecIds. The defaults suit any kernel of the module on any device, without dynamic LDS.
enum class Setting : uint32_t {
  group_size_x,
  group_size_y,
  group_size_z,
  shared_words,
  private_words,
  fuses_fma,
  needs_decoy_exits,  // See Emitter::write_decoy_exit().
};

struct KernelRecord {
  enum class ParameterKind : uint32_t { value, buffer, local };
  struct Parameter {
    ParameterKind kind;
    uint32_t offset;
    uint32_t size;
  };

  Id function = 0;
  uint32_t max_group_size = 0;
  std::array<uint32_t, 3> required_group_size{};  // Zeros if there is none.
  uint32_t shared_bytes = 0;
  uint32_t private_bytes = 0;
  uint32_t hidden_arguments_offset = 0;
  uint32_t wave_size = 0;  // Zero if any size will do.
  std::vector<Parameter> parameters;
};

struct ModuleRecord {
  static constexpr uint32_t kMaxBytes = 1 << 30;  // Of the variables, and of any other size here.

  uint32_t shared_word_bytes = 4;
  uint32_t variable_bytes = 0;
  std::vector<uint32_t> initial_words;  // Zeros follow.
  std::vector<uint32_t> relocations;    // The offsets of addresses, relative to the variables.
  std::vector<KernelRecord> kernels;
};

// A record is an OpString of a tag and numbers, so drivers and other tools pass over it.
void write_record(const ModuleRecord& record, Writer& writer);
// Nothing for a module from another compiler.
std::optional<ModuleRecord> read_record(const Binary& binary);

}  // namespace wk::spirv
