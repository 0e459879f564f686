#include "amdgpu/object/metadata_reader.h"

#include <msgpack/object.hpp>
#include <msgpack/unpack.hpp>
#include <span>

#include "support/error.h"

namespace wk::amdgpu {
namespace {

using msgpack::object;
using msgpack::type::object_type;

constexpr size_t kMaxDepth = 16;
constexpr uint32_t kMaxKernargBytes = 1 << 24;
constexpr uint32_t kMaxGroupSize = 1024;

[[noreturn]] void damaged(std::string_view key) {
  fail({}, "the code object's metadata has no valid '{}'", key);
}

uint32_t as_number(const object& value, std::string_view key) {
  if (value.type != object_type::POSITIVE_INTEGER || value.via.u64 > UINT32_MAX) damaged(key);
  return value.via.u64;
}

std::string_view as_text(const object& value, std::string_view key) {
  if (value.type != object_type::STR) damaged(key);
  return {value.via.str.ptr, value.via.str.size};
}

class Map {
 public:
  Map(const object& value, std::string_view key) {
    if (value.type != object_type::MAP) damaged(key);
    entries_ = {value.via.map.ptr, value.via.map.size};
  }

  uint32_t number(std::string_view key) const { return as_number(required(key), key); }
  std::string text(std::string_view key) const { return std::string(as_text(required(key), key)); }

  uint32_t number_or_zero(std::string_view key) const { return has(key) ? number(key) : 0; }
  std::string text_or_empty(std::string_view key) const { return has(key) ? text(key) : ""; }

  std::span<const object> list_or_empty(std::string_view key) const {
    const object* value = find(key);
    if (value == nullptr) return {};
    if (value->type != object_type::ARRAY) damaged(key);
    return {value->via.array.ptr, value->via.array.size};
  }

 private:
  const object* find(std::string_view key) const {
    for (const msgpack::object_kv& entry : entries_) {
      if (as_text(entry.key, "key") == key) return &entry.val;
    }
    return nullptr;
  }
  bool has(std::string_view key) const { return find(key) != nullptr; }
  const object& required(std::string_view key) const {
    const object* value = find(key);
    if (value == nullptr) damaged(key);
    return *value;
  }

  std::span<const msgpack::object_kv> entries_;
};

KernelArgument read_argument(const Map& map, uint32_t kernarg_bytes) {
  KernelArgument argument{.name = map.text_or_empty(".name"),
                          .value_kind = map.text(".value_kind"),
                          .offset = map.number(".offset"),
                          .size = map.number(".size"),
                          .address_space = map.text_or_empty(".address_space"),
                          .pointee_align = map.number_or_zero(".pointee_align")};
  if (uint64_t{argument.offset} + argument.size > kernarg_bytes) damaged(".offset");
  return argument;
}

KernelMetadata read_kernel(const Map& map) {
  KernelMetadata result{.name = map.text(".name"),
                        .descriptor_symbol = map.text(".symbol"),
                        .wave_size = map.number(".wavefront_size"),
                        .kernarg_bytes = map.number(".kernarg_segment_size")};
  if (result.kernarg_bytes > kMaxKernargBytes) damaged(".kernarg_segment_size");

  Kernel& kernel = result.kernel;
  kernel.kernarg_align = map.number(".kernarg_segment_align");
  kernel.max_group_size = map.number(".max_flat_workgroup_size");
  if (kernel.max_group_size == 0 || kernel.max_group_size > kMaxGroupSize) {
    damaged(".max_flat_workgroup_size");
  }
  kernel.uniform_group_size = map.number_or_zero(".uniform_work_group_size") != 0;
  kernel.spilled_sgprs = map.number_or_zero(".sgpr_spill_count");
  kernel.spilled_vgprs = map.number_or_zero(".vgpr_spill_count");
  for (const object& argument : map.list_or_empty(".args")) {
    kernel.arguments.push_back(read_argument({argument, ".args"}, result.kernarg_bytes));
  }

  constexpr std::string_view kRequiredSize = ".reqd_workgroup_size";
  const std::span<const object> sizes = map.list_or_empty(kRequiredSize);
  if (!sizes.empty() && sizes.size() != 3) damaged(kRequiredSize);
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    kernel.required_group_size[axis] = as_number(sizes[axis], kRequiredSize);
  }
  return result;
}

}  // namespace

std::vector<KernelMetadata> read_metadata(std::string_view note) {
  msgpack::object_handle document;
  try {
    // No count can exceed the note's size, and a garbled one must not be allocated.
    const size_t most = note.size();
    document = msgpack::unpack(note.data(), note.size(), nullptr, nullptr,
                               msgpack::unpack_limit(most, most, most, most, most, kMaxDepth));
  } catch (const msgpack::unpack_error& error) {
    fail({}, "the code object's metadata is damaged: {}", error.what());
  }
  std::vector<KernelMetadata> kernels;
  for (const object& kernel : Map(*document, "root").list_or_empty("amdhsa.kernels")) {
    kernels.push_back(read_kernel({kernel, "amdhsa.kernels"}));
  }
  return kernels;
}

}  // namespace wk::amdgpu
