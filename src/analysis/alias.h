// Whether two accesses can touch the same memory, judged by what their pointers come from.
#pragma once

#include "analysis/address.h"
#include "ir/module.h"

namespace wk::analysis {

struct Origin {
  enum class Kind : uint8_t {
    unknown,
    argument,
    variable,
    exclusive,  // An alloca or a noalias argument: no other argument or variable reaches it.
  };

  Kind kind = Kind::unknown;
  AddressSpace space = AddressSpace::flat;
  ir::Value object;
};

// Of an access through a pointer in `space`.
Origin origin_of(const ir::Module& module, const ir::Function& function, Addresses& addresses,
                 const Address& address, AddressSpace space);

// Whether one of them can write what the other accesses, at any offsets.
inline bool may_alias(const Origin& a, const Origin& b) {
  using enum Origin::Kind;
  const auto is_segment = [](AddressSpace space) {
    return space == AddressSpace::local || space == AddressSpace::scratch ||
           space == AddressSpace::region;
  };
  const auto is_constant = [](AddressSpace space) {
    return space == AddressSpace::constant || space == AddressSpace::constant_32bit;
  };
  if (is_constant(a.space) || is_constant(b.space)) return false;
  const bool has_flat = a.space == AddressSpace::flat || b.space == AddressSpace::flat;
  if (a.space != b.space && !has_flat && (is_segment(a.space) || is_segment(b.space))) return false;
  if (a.kind == unknown || b.kind == unknown || a.object == b.object) return true;
  return a.kind != exclusive && b.kind != exclusive && (a.kind == argument || b.kind == argument);
}

// Compares simple loads and stores of one function.
class Aliases {
 public:
  Aliases(const ir::Module& module, const ir::Function& function)
      : module_(module), function_(function), addresses_(module.layout, function.body) {}

  // In any two runs of them.
  bool may_ever_overlap(ir::Value a, ir::Value b) { return may_alias(origin(a), origin(b)); }
  // While the values that both addresses come from stay the same.
  bool may_overlap(ir::Value a, ir::Value b);

 private:
  Origin origin(ir::Value access);

  const ir::Module& module_;
  const ir::Function& function_;
  Addresses addresses_;
};

}  // namespace wk::analysis
