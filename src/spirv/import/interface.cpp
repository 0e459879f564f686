#include "spirv/import/interface.h"

#include <algorithm>
#include <map>

namespace wk::spirv {
namespace {

constexpr uint64_t kMaxGroupSize = 1024;
constexpr uint32_t kMaxBinding = 65535;

class Reader {
 public:
  explicit Reader(const Globals& globals) : globals_(globals), binary_(globals.binary()) {}

  Interface run() {
    for (const Instruction& instruction : binary_.instructions()) {
      if (instruction.opcode == spv::OpFunction) break;
      add(instruction);
    }
    if (interface_.entry_points.empty()) fail({}, "the module has no entry point");
    for (EntryPoint& entry : interface_.entry_points) {
      entry.group_size = group_sizes_[entry.function];
      // The built-in wins over the execution mode.
      for (size_t axis = 0; axis < 3 && built_in_size_ != 0; ++axis) {
        entry.group_size[axis] = globals_.bits(built_in_size_, axis);
      }
      const auto [x, y, z] = entry.group_size;
      if (std::max({x, y, z}) > kMaxGroupSize || x * y * z == 0 || x * y * z > kMaxGroupSize) {
        fail(entry.location, "'{}' has groups of {},{},{} work-items, and must have 1 to {}",
             entry.name, x, y, z, kMaxGroupSize);
      }
    }
    for (auto& [key, buffer] : buffers_) interface_.buffers.push_back(std::move(buffer));
    return std::move(interface_);
  }

 private:
  void add(const Instruction& it) {
    switch (it.opcode) {
      case spv::OpEntryPoint:
        if (it[0] != spv::ExecutionModelGLCompute) {
          fail(it.location,
               "'{}' is an OpenCL kernel; Wavekiln reads SPIR-V for Vulkan, and OpenCL as LLVM IR",
               it.string(2));
        }
        if (binary_[binary_[it[1]][1]].size() != 1 ||
            binary_.type_of(it[1]).opcode != spv::OpTypeVoid) {
          fail(it.location, "the entry point '{}' must take and return nothing", it.string(2));
        }
        interface_.entry_points.push_back({std::string(it.string(2)), it[1], {}, it.location});
        return;
      case spv::OpExecutionMode:
      case spv::OpExecutionModeId:
        if (it[1] != spv::ExecutionModeLocalSize && it[1] != spv::ExecutionModeLocalSizeId) return;
        for (size_t axis = 0; axis < 3; ++axis) {
          group_sizes_[it[0]][axis] =
              it[1] == spv::ExecutionModeLocalSize ? it[2 + axis] : globals_.bits(it[2 + axis]);
        }
        return;
      case spv::OpDecorate:
        if (it[1] == spv::DecorationBuiltIn && it[2] == spv::BuiltInWorkgroupSize &&
            binary_[it[0]].opcode != spv::OpVariable) {
          built_in_size_ = it[0];
        }
        return;
      case spv::OpVariable: return add_variable(it);
      default: return;
    }
  }

  void add_variable(const Instruction& variable) {
    const Id block = binary_[variable.type][1];
    if (variable[0] == spv::StorageClassPushConstant) {
      interface_.push_constant_bytes =
          std::max<uint32_t>(interface_.push_constant_bytes, globals_.size({block}));
    }
    if (variable[0] != spv::StorageClassUniform && variable[0] != spv::StorageClassStorageBuffer)
      return;
    if (binary_[block].opcode != spv::OpTypeStruct) {
      fail(variable.location,
           "arrays of descriptors are not supported; give each buffer a binding");
    }
    const uint32_t set =
        binary_.decoration(variable.result, spv::DecorationDescriptorSet).value_or(0);
    const uint32_t binding =
        binary_.decoration(variable.result, spv::DecorationBinding).value_or(~0U);
    if (binding > kMaxBinding)
      fail(variable.location, "this buffer needs a binding from 0 to {}", kMaxBinding);
    const bool is_uniform = variable[0] == spv::StorageClassUniform &&
                            !binary_.decoration(block, spv::DecorationBufferBlock);
    BufferBinding& buffer =
        buffers_.try_emplace({set, binding}, BufferBinding{set, binding, is_uniform}).first->second;
    if (buffer.is_uniform != is_uniform) {
      fail(variable.location, "set {}, binding {} is both a uniform and a storage buffer", set,
           binding);
    }
    buffer.variables.push_back(variable.result);
  }

  const Globals& globals_;
  const Binary& binary_;
  Interface interface_;
  std::map<Id, std::array<uint32_t, 3>> group_sizes_;
  std::map<std::pair<uint32_t, uint32_t>, BufferBinding> buffers_;
  Id built_in_size_ = 0;
};

}  // namespace

Interface read_interface(const Globals& globals) { return Reader(globals).run(); }

}  // namespace wk::spirv
