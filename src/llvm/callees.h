// Adds to a module's tables of signatures and of inline assembly, from any thread.
#pragma once

#include <map>
#include <mutex>

#include "ir/module.h"

namespace wk::llvm {

class Callees {
 public:
  explicit Callees(ir::Module& module) : module_(module) {}

  // Equal signatures get one index, so that no pass can tell which thread came first.
  uint32_t index_of(const ir::Signature& signature);
  uint32_t add(ir::InlineAsm assembly);

 private:
  ir::Module& module_;
  std::mutex turn_;
  std::map<std::vector<uint64_t>, uint32_t> indices_;
  std::vector<uint64_t> key_;
};

}  // namespace wk::llvm
