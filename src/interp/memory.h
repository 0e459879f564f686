// The interpreter's memory: separate objects with gaps between them, so a stray access faults.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "support/memory_model.h"

namespace wk::interp {

// The high words of flat pointers to local and to private memory.
inline constexpr uint32_t kSharedAperture = 0x10000;
inline constexpr uint32_t kPrivateAperture = 0x20000;

uint64_t cast_address(uint64_t address, AddressSpace from, AddressSpace to);

enum class Permission : uint8_t { read, write };

// The objects of one address space, in the order of their addresses.
class Segment {
 public:
  static Segment global() { return {"global", uint64_t{0x7000} << 32, uint64_t{1} << 32}; }
  static Segment local() { return {"local", 0, uint64_t{1} << 26}; }
  static Segment stack() { return {"private", 0, uint64_t{1} << 20}; }

  // Each gives the new object's address.
  uint64_t map(std::span<uint8_t> bytes, std::string name, Permission permission);
  uint64_t allocate(uint64_t size, uint64_t alignment, std::string name,
                    Permission permission = Permission::write);

  // The bytes of an access, which must lie inside one object. But a read may go on to the next
  // multiple of 16 bytes, as that of a three-element vector does, and gets junk from there.
  uint8_t* access(uint64_t address, uint64_t size, Permission permission);
  std::span<uint8_t> object_at(uint64_t address) { return preceding(address)->bytes; }

  uint64_t end() const;
  void release_from(uint64_t address);
  void fill_with_junk();

 private:
  struct Object {
    uint64_t address;
    std::span<uint8_t> bytes;
    std::vector<uint8_t> storage;  // Empty if the bytes are someone else's.
    std::string name;
    Permission permission;
  };

  Segment(const char* name, uint64_t start, uint64_t capacity)
      : name_(name), start_(start), capacity_(capacity) {}
  uint64_t next_address(uint64_t alignment) const;
  Object* preceding(uint64_t address);

  const char* name_;
  uint64_t start_;
  uint64_t capacity_;  // For the objects that it owns.
  uint64_t allocated_ = 0;
  std::vector<Object> objects_;
  std::vector<uint8_t> overrun_;  // The last such read.
};

}  // namespace wk::interp
