// What the simulator, Vulkan and HIP each implement. Both Accelerator and Device are built on it.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "device/accelerator.h"
#include "device/device.h"

namespace wk::device {

// A kernel that an engine has loaded.
struct KernelInfo {
  // Where a parameter lies among the arguments.
  struct Slot {
    uint32_t offset = 0;
    uint32_t size = 0;
    uint32_t pointee_alignment = 0;  // Of a local, if it is known.
  };

  std::string name;
  Signature signature;
  std::vector<Slot> slots;
  uint32_t static_lds_bytes = 0;
  bool reserves_unsized_lds = false;  // Its static bytes include the variables that have no size.

  uint32_t argument_bytes() const;
};

class Engine : public Accelerator {
 public:
  uint32_t load(std::span<const uint8_t> module) final;
  void launch(uint32_t kernel, uint32_t groups, std::span<const uint8_t> arguments) final;

  // Its kernels go at the end of kernels().
  virtual void add_module(std::span<const uint8_t> module) = 0;
  std::span<const KernelInfo> kernels() const { return kernels_; }

  // `arguments` has the kernel's argument_bytes(), and the grid counts all the dynamic LDS.
  virtual void enqueue(uint32_t kernel, const Grid& grid, std::span<const uint8_t> arguments) = 0;
  // The same, but it waits for the kernel and measures it.
  virtual Stats run(uint32_t kernel, const Grid& grid, std::span<const uint8_t> arguments) = 0;

  // Lets kernels change the host's bytes until the loan ends. `name` is for messages.
  virtual Address lend(std::span<uint8_t> bytes, const std::string& name);
  virtual void collect(std::span<uint8_t> bytes, Address loan) { download(bytes, loan); }
  virtual void end_loan(Address loan) { release(loan); }

 protected:
  std::vector<KernelInfo> kernels_;
};

// Runs the kernels that the engine has loaded, on buffers of the host.
std::unique_ptr<Device> make_device(std::unique_ptr<Engine> engine);

}  // namespace wk::device
