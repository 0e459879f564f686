#include "device/vulkan/gpu.h"

#include <dlfcn.h>

#include <algorithm>
#include <ranges>

namespace wk::device::vulkan {
namespace {

constexpr std::string_view kAdvice =
    "install a driver for Vulkan 1.2 (mesa-vulkan-drivers needs no GPU), or use the device sim";

// Vulkan fills a list in two calls, the first of which counts.
template <class Item, class Call>
std::vector<Item> list_of(Call call) {
  uint32_t count = 0;
  call(&count, nullptr);
  std::vector<Item> items(count);
  call(&count, items.data());
  items.resize(count);
  return items;
}

template <class Head, class Link>
void chain(Head& head, Link& link) {
  link.pNext = head.pNext;
  head.pNext = &link;
}

int merit_of(const VkPhysicalDeviceProperties& properties) {
  if (properties.apiVersion < VK_API_VERSION_1_2) return 0;
  switch (properties.deviceType) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: return 3;
    case VK_PHYSICAL_DEVICE_TYPE_CPU: return 1;
    default: return 2;
  }
}

}  // namespace

void check(VkResult result, std::string_view step) {
  switch (result) {
    case VK_SUCCESS: return;
    case VK_ERROR_DEVICE_LOST:
      fault("the Vulkan device was lost: the kernel faulted or ran too long; try the device sim");
    case VK_ERROR_OUT_OF_HOST_MEMORY:
    case VK_ERROR_OUT_OF_DEVICE_MEMORY: fail({}, "Vulkan has too little memory to {}", step);
    default: fail({}, "Vulkan could not {} (VkResult {})", step, static_cast<int>(result));
  }
}

Cleanup::~Cleanup() {
  for (const auto& action : actions_ | std::views::reverse) action();
}

Gpu::Gpu(unsigned rank) { create_device(choose_device(create_instance(), rank)); }

VkInstance Gpu::create_instance() {
  void* loader = dlopen("libvulkan.so.1", RTLD_NOW);
  if (loader == nullptr) fail({}, "there is no Vulkan loader (libvulkan1); {}", kAdvice);
  const auto find =
      reinterpret_cast<PFN_vkGetInstanceProcAddr>(dlsym(loader, "vkGetInstanceProcAddr"));
  const auto create = reinterpret_cast<PFN_vkCreateInstance>(find(nullptr, "vkCreateInstance"));
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .pEngineName = "Wavekiln",
                                      .apiVersion = VK_API_VERSION_1_3};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pApplicationInfo = &application};
  VkInstance instance = nullptr;
  const VkResult result = create(&info, nullptr, &instance);
  if (result == VK_ERROR_INCOMPATIBLE_DRIVER) fail({}, "there is no Vulkan device; {}", kAdvice);
  check(result, "start");
#define WK_LOAD(name) name = reinterpret_cast<PFN_vk##name>(find(instance, "vk" #name));
  WK_VULKAN_FUNCTIONS(WK_LOAD)
#undef WK_LOAD
  cleanup_.add([this, instance] { DestroyInstance(instance, nullptr); });
  return instance;
}

VkPhysicalDevice Gpu::choose_device(VkInstance instance, unsigned rank) const {
  auto devices =
      list_of<VkPhysicalDevice>([&](auto... list) { EnumeratePhysicalDevices(instance, list...); });
  const auto merit = [&](VkPhysicalDevice physical) {
    VkPhysicalDeviceProperties properties;
    GetPhysicalDeviceProperties(physical, &properties);
    return merit_of(properties);
  };
  const int best = devices.empty() ? 0 : merit(std::ranges::max(devices, {}, merit));
  if (best == 0) fail({}, "there is no Vulkan device; {}", kAdvice);
  std::erase_if(devices, [&](VkPhysicalDevice physical) { return merit(physical) != best; });
  return devices[rank % devices.size()];
}

// Gives the extensions whose features were asked for.
std::vector<const char*> Gpu::query_abilities(VkPhysicalDevice physical) {
  Abilities& has = abilities;
  GetPhysicalDeviceProperties(physical, &has.properties.properties);
  chain(has.properties, has.properties11);
  chain(has.properties, has.properties12);
  chain(has.features, has.features11);
  chain(has.features, has.features12);
  if (has.is_at_least(VK_API_VERSION_1_3)) {
    chain(has.properties, has.properties13);
    chain(has.features, has.features13);
  }
  const auto offered = list_of<VkExtensionProperties>(
      [&](auto... list) { EnumerateDeviceExtensionProperties(physical, nullptr, list...); });
  std::vector<const char*> extensions;
  const auto add = [&](const char* name, auto& features) {
    const auto name_of = [](const auto& extension) {
      return std::string_view(extension.extensionName);
    };
    if (std::ranges::count(offered, name, name_of) == 0) return;
    extensions.push_back(name);
    chain(has.features, features);
  };
  add(VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME, has.float_atomics);
  add(VK_EXT_SHADER_ATOMIC_FLOAT_2_EXTENSION_NAME, has.float_atomics2);
  add(VK_KHR_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_EXTENSION_NAME, has.shared_layout);
  GetPhysicalDeviceProperties2(physical, &has.properties);
  GetPhysicalDeviceFeatures2(physical, &has.features);
  GetPhysicalDeviceMemoryProperties(physical, &has.memory);
  // These only serve debuggers, at a cost.
  has.features12.bufferDeviceAddressCaptureReplay = has.features12.bufferDeviceAddressMultiDevice =
      0;
  return extensions;
}

void Gpu::create_device(VkPhysicalDevice physical) {
  const std::vector<const char*> extensions = query_abilities(physical);
  const auto families = list_of<VkQueueFamilyProperties>(
      [&](auto... list) { GetPhysicalDeviceQueueFamilyProperties(physical, list...); });
  const auto family = std::ranges::find_if(families, [](const VkQueueFamilyProperties& queues) {
    return (queues.queueFlags & VK_QUEUE_COMPUTE_BIT) != 0;
  });
  if (family == families.end()) fail({}, "{} has no queue for compute work", abilities.name());
  queue_family = family - families.begin();
  timestamp_bits = family->timestampValidBits;

  const float priority = 1;
  const VkDeviceQueueCreateInfo queues{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                       .queueFamilyIndex = queue_family,
                                       .queueCount = 1,
                                       .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = &abilities.features,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queues,
                                .enabledExtensionCount = static_cast<uint32_t>(extensions.size()),
                                .ppEnabledExtensionNames = extensions.data()};
  check(CreateDevice(physical, &info, nullptr, &device), "open the device");
  cleanup_.add([this] { DestroyDevice(device, nullptr); });
  GetDeviceQueue(device, queue_family, 0, &queue);
}

}  // namespace wk::device::vulkan
