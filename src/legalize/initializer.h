// A variable's initializer, as bytes and the addresses that a loader fills in.
#pragma once

#include <vector>

#include "ir/module.h"

namespace wk::legalize {

struct InitialBytes {
  struct Address {
    uint64_t offset;
    ir::GlobalId global;
    int64_t addend;
  };

  std::vector<uint8_t> bytes;  // Zeros follow.
  std::vector<Address> addresses;
};

InitialBytes initial_bytes(const ir::Module& module, const ir::Global& variable);

}  // namespace wk::legalize
