#include "device/accelerator.h"

#include <dlfcn.h>
#include <gmock/gmock.h>

#include <deque>
#include <numeric>
#include <vector>

#include "kernels.h"
#include "support/error.h"

namespace wk::device::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

// Once a library of that name is loaded, it is the one that is found.
std::unique_ptr<Accelerator> open_simulated_hip(unsigned rank) {
  setenv("WAVEKILN_TEST_HIP_GPUS", "gfx942,apu=gfx1100,gfx1201", 1);
  EXPECT_NE(dlopen(HIP_ON_SIMULATOR, RTLD_NOW), nullptr);
  return open_hip(rank);
}

TEST(Hip, RanksTakeTheDiscreteGpusInTurn) {
  EXPECT_EQ(open_simulated_hip(1)->target(), "gfx1201");
  EXPECT_EQ(open_simulated_hip(2)->name(), "Simulated GPU 0");
}

class Accelerators : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    device = GetParam() == "vulkan" ? open_vulkan(0)
             : GetParam() == "hip"  ? open_simulated_hip(0)
                                    : open_simulator(GetParam());
  }

  uint32_t load(const std::string& parameters, const std::string& body,
                const std::string& globals = "") {
    return device->load(bytes_of(
        modules.emplace_back(compile_kernel(device->target(), parameters, body, globals))));
  }
  void launch(uint32_t kernel, uint32_t groups, std::vector<uint64_t> arguments) {
    device->launch(kernel, groups, bytes_of(arguments));
  }
  Address upload(std::vector<uint64_t> numbers) {
    const Address address = device->allocate(8 * numbers.size());
    device->upload(address, bytes_of(numbers));
    return address;
  }
  std::vector<uint64_t> download(Address address, size_t count) {
    std::vector<uint64_t> numbers(count);
    device->download(bytes_of(numbers), address);
    return numbers;
  }

  std::deque<std::string> modules;
  std::unique_ptr<Accelerator> device;
};

TEST_P(Accelerators, LaunchesTakeEffectInOrder) {
  const uint32_t step = load("ptr addrspace(1) %p, i64 %n", R"(
      %at = getelementptr i64, ptr addrspace(1) %p, i32 %i
      %old = load i64, ptr addrspace(1) %at
      %scaled = mul i64 %old, 3
      %new = add i64 %scaled, %n
      store i64 %new, ptr addrspace(1) %at)");
  std::vector<uint64_t> expected(128);
  std::iota(expected.begin(), expected.end(), 0);
  const Address numbers = upload(expected);
  for (uint64_t n = 0; n < 1500; ++n) {
    launch(step, 2, {numbers, n});
    for (uint64_t& number : expected) number = number * 3 + n;
  }
  EXPECT_EQ(download(numbers, 128), expected);
}

TEST_P(Accelerators, TakesLongArgumentsAndPointersFromMemory) {
  const uint32_t gather = load("ptr addrspace(4) byref([80 x i64]) %a", R"(
      %last = getelementptr i64, ptr addrspace(4) %a, i32 79
      %number = load i64, ptr addrspace(4) %last
      %table = inttoptr i64 %number to ptr
      %out = load ptr, ptr %table
      %from = getelementptr i64, ptr addrspace(4) %a, i32 %i
      %value = load i64, ptr addrspace(4) %from
      %parity = and i32 %i, 1
      %entry_at = getelementptr i64, ptr addrspace(4) @weights, i32 %parity
      %weight = load i64, ptr addrspace(4) %entry_at
      %product = mul i64 %value, %weight
      atomicrmw add ptr %out, i64 %product monotonic)",
                               "@weights = addrspace(4) constant [2 x i64] [i64 1, i64 1000]");
  const Address sum = upload({7, 0});
  std::vector<uint64_t> arguments(80, 2);
  arguments[79] = upload({sum + 8});
  launch(gather, 1, arguments);
  arguments[63] = 3;
  launch(gather, 1, arguments);
  EXPECT_THAT(download(sum, 2), testing::ElementsAre(7, 2 * 64064 + 1000));
}

TEST_P(Accelerators, MovesLargeArraysAtAnyAlignment) {
  std::vector<uint8_t> bytes(41'000'003);
  for (size_t i = 0; i < bytes.size(); i += 997) bytes[i] = i % 251;
  const Address first = device->allocate(bytes.size() + 1);
  const Address second = device->allocate(bytes.size() + 7);
  device->upload(first + 1, bytes);
  device->upload(first + 4, std::array<uint8_t, 1>{bytes[3] = 99});
  device->copy(second + 7, first + 1, bytes.size());
  std::vector<uint8_t> result(bytes.size());
  device->download(result, second + 7);
  EXPECT_TRUE(result == bytes);
}

TEST_P(Accelerators, HoldsManySmallArrays) {
  std::vector<Address> arrays(20'000);
  for (size_t n = 0; n < arrays.size(); ++n) arrays[n] = upload({n});
  for (size_t n = 0; n < arrays.size(); n += 2) device->release(arrays[n]);
  for (size_t n = 0; n < arrays.size(); n += 2) arrays[n] = upload({n, 0});
  for (size_t n = 0; n < arrays.size(); n += 333) {
    EXPECT_EQ(arrays[n] % Accelerator::kAlignment, 0);
    EXPECT_EQ(download(arrays[n], 1)[0], n);
  }
}

TEST_P(Accelerators, ReportsATrap) {
  if (GetParam() == "hip") device = open_simulated_hip(1);  // The other tests need the first.
  const uint32_t check = load("i64 %n", R"(
      %is_bad = icmp eq i64 %n, 1
      br i1 %is_bad, label %bad, label %good
    bad:
      call void @llvm.trap()
      unreachable
    good:)");
  launch(check, 1, {0});
  device->finish();
  const auto run = [&] {
    for (const uint64_t n : {1, 0, 0, 0}) launch(check, 1, {n});
    device->finish();
  };
  EXPECT_THAT(run, ThrowsMessage<Error>(HasSubstr("trap")));
}

TEST_P(Accelerators, ReportsALackOfMemory) {
  EXPECT_THAT([&] { device->allocate(uint64_t{1} << 50); },
              ThrowsMessage<Error>(HasSubstr("out of memory")));
  EXPECT_EQ(download(upload({5}), 1)[0], 5);
}

INSTANTIATE_TEST_SUITE_P(Each, Accelerators, testing::Values("gfx90a", "gfx1100", "vulkan", "hip"));

class Simulators : public Accelerators {};

TEST_P(Simulators, ChecksEachAllocation) {
  const uint32_t fill = load("ptr addrspace(1) %p", R"(
      %at = getelementptr i32, ptr addrspace(1) %p, i32 %i
      store i32 0, ptr addrspace(1) %at)");
  for (int n = 0; n < 3000; ++n) device->allocate(256);
  const Address array = device->allocate(256);
  device->allocate(256);
  EXPECT_EQ(download(array, 1)[0], 0xdededededededede);
  launch(fill, 1, {array});
  EXPECT_THAT([&] { launch(fill, 2, {array}); }, ThrowsMessage<Error>(HasSubstr("is outside")));
  EXPECT_THAT([&] { download(array, 33); }, ThrowsMessage<Error>(HasSubstr("not lie within")));
  device->release(array);
  device->allocate(256);
  EXPECT_THAT([&] { launch(fill, 1, {array}); }, ThrowsMessage<Error>(HasSubstr("is outside")));
}

INSTANTIATE_TEST_SUITE_P(Each, Simulators, testing::Values("gfx1100"));

}  // namespace
}  // namespace wk::device::test
