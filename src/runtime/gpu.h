// Runs kernels and array assignments on the device that a program has chosen.
#pragma once

#include <optional>

#include "runtime/binding.h"
#include "runtime/settings.h"

namespace wk::runtime {

class Gpu {
 public:
  // The one that the settings name, or else the best that some of `targets` suit. Null for the
  // host.
  static std::unique_ptr<Gpu> open(const Settings& settings, std::span<const std::string> targets,
                                   Memory& memory);
  Gpu(std::string kind, std::unique_ptr<device::Accelerator> device, Memory& memory);

  const std::string& kind() const { return kind_; }
  std::string name() const { return device_->name(); }
  void finish() { device_->finish(); }

  // Leaves the results in the block. Gives how the kernel asked the program to stop, if it did.
  std::optional<launch::Status> run(const launch::Kernel& kernel, const Binding& binding,
                                    void* block, int64_t iterations);
  // Whether it has done `to = from`, which it does if the host would have to fetch data for it.
  bool assign(const launch::Plan& copier, const Descriptor& to, const Descriptor& from);

 private:
  // A buffer that grows as it is needed.
  struct Scratch {
    device::Address address = 0;
    uint64_t bytes = 0;
  };
  struct Loaded {
    uint32_t kernel;
    Scratch table;
    std::vector<launch::TableEntry> entries;  // What the table holds.
  };

  Loaded& load(const launch::Plan& plan);
  device::Address fit(Scratch& scratch, uint64_t bytes);
  void provide(const Binding& binding);
  void update_table(const Binding& binding, Loaded& loaded);
  void copy(const launch::Plan& copier, launch::StridedCopy copy);

  const std::string kind_;
  const std::unique_ptr<device::Accelerator> device_;
  Memory& memory_;
  std::unordered_map<const launch::Plan*, Loaded> loaded_;
  Scratch results_;
  Scratch status_;
  Scratch temporaries_;
};

}  // namespace wk::runtime
