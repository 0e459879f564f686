// A kernel descriptor in the hardware's form, and as the assembler's directives.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "amdgpu/object/program.h"

namespace wk::amdgpu {

inline constexpr unsigned kDescriptorBytes = 64;
// A descriptor's symbol is the name of its kernel with this.
inline constexpr std::string_view kDescriptorSuffix = ".kd";
// Where a descriptor holds the distance from itself to the kernel's entry.
inline constexpr unsigned kEntryOffsetField = 16;

inline constexpr unsigned kKernelAlignment = 256;

unsigned user_sgpr_count(Preloads preloads, const Target& target);
// With the hidden tail, and with the AGPRs.
unsigned total_sgprs(const KernelDescriptor& descriptor, const Target& target);
unsigned total_vgprs(const KernelDescriptor& descriptor, const Target& target);

// `code_bytes` is the size of the kernel's code. The distance to the entry is left zero.
std::array<uint8_t, kDescriptorBytes> encode_descriptor(const KernelDescriptor& descriptor,
                                                        uint64_t code_bytes, const Target& target);
// Appends the lines between .amdhsa_kernel and .end_amdhsa_kernel.
void print_descriptor(const KernelDescriptor& descriptor, uint64_t code_bytes, const Target& target,
                      std::string& text);

}  // namespace wk::amdgpu
