// A libamdhip64 whose GPUs are simulators. It is written from HIP's headers, and shares no
// declaration with the code that it tests. These variables set it up:
//
//   WAVEKILN_TEST_HIP_GPUS     Target ids, between commas; "apu=" before one makes it integrated.
//                              The default is gfx90a:sramecc+:xnack-. Each is "Simulated GPU N".
//   WAVEKILN_TEST_HIP_MEMORY   The bytes that each has.
//   WAVEKILN_TEST_HIP_LOSE_AT  The launch, counted from 1, at which the device is lost.
//
// As on a GPU, a kernel's failure shows only at the next call that waits, and then stays.
#include <elf.h>

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>
#include <sstream>

#include "device/sim_device.h"
#include "support/error.h"

// NOLINTBEGIN(bugprone-reserved-identifier)
#pragma GCC visibility push(default)
struct ihipModuleSymbol_t {
  int device;
  uint32_t kernel;
};
struct ihipModule_t {
  std::vector<ihipModuleSymbol_t> functions;
};
struct ihipEvent_t {
  uint64_t launches = 0;
};
struct ihipStream_t;
#pragma GCC visibility pop
// NOLINTEND(bugprone-reserved-identifier)

namespace {

using namespace wk::device;

constexpr int kSuccess = 0;
constexpr int kInvalidValue = 1;
constexpr int kOutOfMemory = 2;
constexpr int kNoDevice = 100;
constexpr int kInvalidDevice = 101;
constexpr int kNoBinaryForGpu = 209;
constexpr int kNotFound = 500;
constexpr int kLaunchFailure = 719;

struct Gpu {
  std::string target_id;
  bool is_integrated;
  std::unique_ptr<Engine> engine;
  std::map<Address, size_t> allocations;
  size_t used_bytes = 0;
  uint64_t launches = 0;
  int failure = kSuccess;
};

uint64_t setting(const char* name, uint64_t otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoull(text) : otherwise;
}

std::deque<Gpu>& gpus() {
  static auto* all = [] {
    auto* list = new std::deque<Gpu>;
    const char* ids = std::getenv("WAVEKILN_TEST_HIP_GPUS");
    std::istringstream text(ids != nullptr ? ids : "gfx90a:sramecc+:xnack-");
    for (std::string id; std::getline(text, id, ',');)
      list->push_back({id.substr(id.find('=') + 1), id.starts_with("apu=")});
    return list;
  }();
  return *all;
}

thread_local int current_device = 0;

Gpu& current() {
  Gpu& gpu = gpus().at(current_device);
  if (!gpu.engine) gpu.engine = open_simulator_engine(gpu.target_id);
  return gpu;
}

template <class Action>
int attempt(int status_of_error, Action action) {
  try {
    action();
    return kSuccess;
  } catch (const wk::Error& error) {
    std::fprintf(stderr, "libamdhip64: %s\n", error.what());
    return status_of_error;
  }
}

int describe(char* properties, int device, size_t size, size_t id_offset, size_t apu_offset) {
  if (device < 0 || device >= std::ssize(gpus())) return kInvalidDevice;
  const int is_integrated = gpus()[device].is_integrated ? 1 : 0;
  std::memset(properties, '?', size);
  std::snprintf(properties, 256, "Simulated GPU %d", device);
  std::snprintf(properties + id_offset, 256, "%s", gpus()[device].target_id.c_str());
  std::memcpy(properties + apu_offset, &is_integrated, sizeof is_integrated);
  return kSuccess;
}

int launch(const ihipModuleSymbol_t& function, const Grid& grid, void** arguments, void** extra) {
  const auto is_marker = [&](size_t at, uintptr_t marker) {
    return std::bit_cast<uintptr_t>(extra[at]) == marker;
  };
  if (function.device != current_device) return kInvalidDevice;
  if (arguments != nullptr || !is_marker(0, 1) || !is_marker(2, 2) || !is_marker(4, 3))
    return kInvalidValue;
  Gpu& gpu = current();
  const KernelInfo& kernel = gpu.engine->kernels()[function.kernel];
  const size_t size = *static_cast<size_t*>(extra[3]);
  if (size < kernel.argument_bytes() || grid.groups() == 0) return kInvalidValue;
  if (grid.block[0] * grid.block[1] * grid.block[2] > kernel.signature.max_group_size)
    return kLaunchFailure;
  if (++gpu.launches == setting("WAVEKILN_TEST_HIP_LOSE_AT", 0)) gpu.failure = kLaunchFailure;
  if (gpu.failure != kSuccess) return kSuccess;
  gpu.failure = attempt(kLaunchFailure, [&] {
    gpu.engine->enqueue(function.kernel, grid, {static_cast<const uint8_t*>(extra[1]), size});
  });
  return kSuccess;
}

}  // namespace

#pragma GCC visibility push(default)

#ifndef ROCM_5
extern "C" int hipGetDevicePropertiesR0600(char* properties, int device) {
  return describe(properties, device, 1472, 1160, 396);
}

extern "C" int hipDeviceSetLimit(int limit, size_t bytes) {
  return limit == 0 && bytes < 128 << 10 ? kSuccess : kInvalidValue;
}

extern "C"
#endif
    int hipExtModuleLaunchKernel(ihipModuleSymbol_t* function, uint32_t x, uint32_t y, uint32_t z,
                                 uint32_t width, uint32_t height, uint32_t depth, size_t lds_bytes,
                                 ihipStream_t*, void** arguments, void** extra, ihipEvent_t*,
                                 ihipEvent_t*, uint32_t) {
  const Extent block{std::min(x, width), std::min(y, height), std::min(z, depth)};
  return launch(*function, {3, {x, y, z}, block, {}, static_cast<uint32_t>(lds_bytes)}, arguments,
                extra);
}

extern "C" {

int hipModuleLaunchKernel(ihipModuleSymbol_t* function, unsigned x, unsigned y, unsigned z,
                          unsigned width, unsigned height, unsigned depth, unsigned lds_bytes,
                          ihipStream_t*, void** arguments, void** extra) {
  return launch(*function,
                {3, {x * width, y * height, z * depth}, {width, height, depth}, {}, lds_bytes},
                arguments, extra);
}

const char* hipGetErrorString(int status) {
  return status == kLaunchFailure    ? "unspecified launch failure"
         : status == kNoBinaryForGpu ? "no kernel image is available for execution on the device"
                                     : "invalid argument";
}

int hipGetDeviceCount(int* count) {
  *count = std::ssize(gpus());
  return *count == 0 ? kNoDevice : kSuccess;
}

int hipGetDeviceProperties(char* properties, int device) {
  return describe(properties, device, 792, 396, 652);
}

int hipSetDevice(int device) {
  if (device < 0 || device >= std::ssize(gpus())) return kInvalidDevice;
  current_device = device;
  return kSuccess;
}

int hipDeviceSynchronize() { return current().failure; }

int hipMalloc(void** address, size_t bytes) {
  Gpu& gpu = current();
  if (bytes > setting("WAVEKILN_TEST_HIP_MEMORY", uint64_t{8} << 30) - gpu.used_bytes)
    return kOutOfMemory;
  return attempt(kOutOfMemory, [&] {
    const Address allocation = gpu.engine->allocate(bytes);
    gpu.used_bytes += gpu.allocations[allocation] = bytes;
    *address = std::bit_cast<void*>(allocation);
  });
}

int hipFree(void* address) {
  Gpu& gpu = current();
  const auto allocation = gpu.allocations.extract(std::bit_cast<Address>(address));
  if (allocation.empty()) return kInvalidValue;
  gpu.used_bytes -= allocation.mapped();
  gpu.engine->release(allocation.key());
  return gpu.failure;
}

int hipMemcpy(void* to, const void* from, size_t bytes, int kind) {
  Gpu& gpu = current();
  if (gpu.failure != kSuccess) return gpu.failure;
  if (kind < 1 || kind > 3) return kInvalidValue;
  return attempt(kInvalidValue, [&] {
    const auto target = std::bit_cast<Address>(to);
    const auto source = std::bit_cast<Address>(from);
    if (kind == 1) gpu.engine->upload(target, {static_cast<const uint8_t*>(from), bytes});
    if (kind == 2) gpu.engine->download({static_cast<uint8_t*>(to), bytes}, source);
    if (kind == 3) gpu.engine->copy(target, source, bytes);
  });
}

// HIP is told no size, and takes the file's end from its section headers.
int hipModuleLoadData(ihipModule_t** module, const void* image) {
  const auto* bytes = static_cast<const uint8_t*>(image);
  const auto& header = *static_cast<const Elf64_Ehdr*>(image);
  size_t size = header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr);
  for (const Elf64_Shdr& section :
       std::span(reinterpret_cast<const Elf64_Shdr*>(bytes + header.e_shoff), header.e_shnum)) {
    if (section.sh_type != SHT_NOBITS) size = std::max(size, section.sh_offset + section.sh_size);
  }
#ifdef ROCM_5
  if (header.e_ident[EI_ABIVERSION] > 3) return kNoBinaryForGpu;
#endif
  Engine& engine = *current().engine;
  return attempt(kNoBinaryForGpu, [&] {
    uint32_t kernel = engine.kernels().size();
    engine.add_module({bytes, size});
    *module = new ihipModule_t;
    while (kernel < engine.kernels().size())
      (*module)->functions.push_back({current_device, kernel++});
  });
}

int hipModuleUnload(ihipModule_t* module) {
  delete module;
  return kSuccess;
}

int hipModuleGetFunction(ihipModuleSymbol_t** function, ihipModule_t* module, const char* name) {
  for (ihipModuleSymbol_t& candidate : module->functions) {
    if (gpus()[candidate.device].engine->kernels()[candidate.kernel].name != name) continue;
    *function = &candidate;
    return kSuccess;
  }
  return kNotFound;
}

int hipEventCreate(ihipEvent_t** event) {
  *event = new ihipEvent_t;
  return kSuccess;
}

int hipEventDestroy(ihipEvent_t* event) {
  delete event;
  return kSuccess;
}

int hipEventRecord(ihipEvent_t* event, ihipStream_t*) {
  event->launches = current().launches;
  return kSuccess;
}

// Each launch takes a millisecond.
int hipEventElapsedTime(float* milliseconds, ihipEvent_t* start, ihipEvent_t* stop) {
  *milliseconds = static_cast<float>(stop->launches - start->launches);
  return kSuccess;
}

}  // extern "C"

#pragma GCC visibility pop
