// The calls that we make into libamdhip64, which is opened at run time.
// Source: hip_runtime_api.h and hip_ext.h. They are the same in ROCm 5, 6 and 7.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace wk::device::hip {

enum class Status : int {
  success = 0,
  out_of_memory = 2,
  no_device = 100,
  illegal_address = 700,
  launch_timeout = 702,
  failed_assertion = 710,
  launch_failure = 719,
};
enum class Direction : int { to_device = 1, to_host = 2, within_device = 3 };
enum class Limit : int { stack_size = 0 };
using Handle = void*;  // Of a module, a function, a stream or an event.

struct Properties {
  std::string name;
  std::string processor;  // Such as "gfx90a".
  bool is_integrated = false;
};

class Library {
 public:
  Library();  // It is never closed, since its threads live on.

  // A kernel's failure is a fault; any other is an input error. Both name the step.
  void check(Status status, std::string_view step) const;
  Properties properties_of(int device) const;

  Status (*GetDeviceCount)(int* count) = nullptr;
  Status (*SetDevice)(int device) = nullptr;
  Status (*DeviceSynchronize)() = nullptr;
  Status (*Malloc)(void** address, size_t bytes) = nullptr;
  Status (*Free)(void* address) = nullptr;
  Status (*Memcpy)(void* to, const void* from, size_t bytes, Direction) = nullptr;
  Status (*ModuleLoadData)(Handle* module, const void* image) = nullptr;
  Status (*ModuleUnload)(Handle module) = nullptr;
  Status (*ModuleGetFunction)(Handle* function, Handle module, const char* name) = nullptr;
  Status (*ModuleLaunchKernel)(Handle function, unsigned groups_x, unsigned groups_y,
                               unsigned groups_z, unsigned size_x, unsigned size_y, unsigned size_z,
                               unsigned lds_bytes, Handle stream, void** arguments,
                               void** extra) = nullptr;
  Status (*EventCreate)(Handle* event) = nullptr;
  Status (*EventDestroy)(Handle event) = nullptr;
  Status (*EventRecord)(Handle event, Handle stream) = nullptr;
  Status (*EventElapsedTime)(float* milliseconds, Handle start, Handle stop) = nullptr;

  // These two may be null. The first counts work-items, so its last groups may be partial.
  Status (*ExtModuleLaunchKernel)(Handle function, uint32_t items_x, uint32_t items_y,
                                  uint32_t items_z, uint32_t size_x, uint32_t size_y,
                                  uint32_t size_z, size_t lds_bytes, Handle stream,
                                  void** arguments, void** extra, Handle start, Handle stop,
                                  uint32_t flags) = nullptr;
  Status (*DeviceSetLimit)(Limit limit, size_t value) = nullptr;

 private:
  const char* (*GetErrorString)(Status status) = nullptr;
  // ROCm 6 changed the structure, and gave the function that fills it a new name.
  Status (*GetDeviceProperties)(void* properties, int device) = nullptr;
  Status (*GetDevicePropertiesR0600)(void* properties, int device) = nullptr;
};

}  // namespace wk::device::hip
