#include "llvm/callees.h"

namespace wk::llvm {

uint32_t Callees::index_of(const ir::Signature& signature) {
  const std::lock_guard lock(turn_);
  key_ = {static_cast<uint64_t>(signature.convention) << 1 | uint64_t{signature.variadic}};
  const auto describe = [this](const ir::Parameter& parameter) {
    key_.push_back(uint64_t{parameter.type.raw()} << 32 | parameter.pointee.raw());
    key_.push_back(uint64_t{parameter.flags.bits()} << 32 | parameter.alignment);
  };
  describe(signature.result);
  for (const ir::Parameter& parameter : signature.parameters) describe(parameter);
  const auto [entry, is_new] = indices_.try_emplace(key_, module_.signatures.size());
  if (is_new) module_.signatures.push_back(signature);
  return entry->second;
}

uint32_t Callees::add(ir::InlineAsm assembly) {
  const std::lock_guard lock(turn_);
  module_.inline_asm.push_back(std::move(assembly));
  return module_.inline_asm.size() - 1;
}

}  // namespace wk::llvm
