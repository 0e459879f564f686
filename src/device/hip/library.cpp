#include "device/hip/library.h"

#include <dlfcn.h>

#include <array>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "support/error.h"

namespace wk::device::hip {
namespace {

// Offsets in hipDeviceProp_t, which starts with the name.
struct PropertyLayout {
  size_t target_id;
  size_t is_integrated;
};
constexpr PropertyLayout kRocm5Layout{396, 652};
constexpr PropertyLayout kRocm6Layout{1160, 396};

void* open_library() {
  const char* rocm = std::getenv("ROCM_PATH");
  for (const std::string& folder :
       {std::string(), fmt::format("{}/lib/", rocm ? rocm : "/opt/rocm")}) {
    for (const char* version : {"", ".7", ".6", ".5"}) {
      if (void* library = dlopen((folder + "libamdhip64.so" + version).c_str(), RTLD_NOW))
        return library;
    }
  }
  fail({}, "there is no HIP runtime (libamdhip64); install ROCm, or use the device vulkan or sim");
}

}  // namespace

Library::Library() {
  void* library = open_library();
  const auto find = [&]<class Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(dlsym(library, name));
    return function != nullptr;
  };
#define WK_REQUIRE(name)        \
  if (!find(name, "hip" #name)) \
  fail({}, "the HIP runtime has no hip" #name "; install ROCm 5 or later")
  WK_REQUIRE(GetErrorString);
  WK_REQUIRE(GetDeviceCount);
  WK_REQUIRE(SetDevice);
  WK_REQUIRE(DeviceSynchronize);
  WK_REQUIRE(Malloc);
  WK_REQUIRE(Free);
  WK_REQUIRE(Memcpy);
  WK_REQUIRE(ModuleLoadData);
  WK_REQUIRE(ModuleUnload);
  WK_REQUIRE(ModuleGetFunction);
  WK_REQUIRE(ModuleLaunchKernel);
  WK_REQUIRE(EventCreate);
  WK_REQUIRE(EventDestroy);
  WK_REQUIRE(EventRecord);
  WK_REQUIRE(EventElapsedTime);
  if (!find(GetDevicePropertiesR0600, "hipGetDevicePropertiesR0600")) {
    WK_REQUIRE(GetDeviceProperties);
  }
#undef WK_REQUIRE
  find(DeviceSetLimit, "hipDeviceSetLimit");
  // ROCm 5 declares it as C++.
  if (!find(ExtModuleLaunchKernel, "hipExtModuleLaunchKernel")) {
    find(ExtModuleLaunchKernel,
         "_Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_"
         "P11ihipEvent_tS6_j");
  }
}

void Library::check(Status status, std::string_view step) const {
  switch (status) {
    case Status::success: return;
    case Status::out_of_memory: fail({}, "HIP is out of memory, and could not {}", step);
    case Status::illegal_address:
    case Status::launch_timeout:
    case Status::failed_assertion:
    case Status::launch_failure:
      fault(
          "the HIP device was lost: a kernel faulted, trapped or ran too long ({}); try the device "
          "sim",
          GetErrorString(status));
    default: fail({}, "HIP could not {}: {}", step, GetErrorString(status));
  }
}

Properties Library::properties_of(int device) const {
  alignas(8) std::array<char, 4096> bytes{};
  const bool is_new = GetDevicePropertiesR0600 != nullptr;
  check((is_new ? GetDevicePropertiesR0600 : GetDeviceProperties)(bytes.data(), device),
        "describe a device");
  const PropertyLayout layout = is_new ? kRocm6Layout : kRocm5Layout;
  const std::string target_id = &bytes[layout.target_id];
  return {bytes.data(), target_id.substr(0, target_id.find(':')), bytes[layout.is_integrated] != 0};
}

}  // namespace wk::device::hip
