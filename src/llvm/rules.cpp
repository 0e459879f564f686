#include "llvm/rules.h"

#include <algorithm>

#include "llvm/keywords.h"

namespace wk::llvm {
namespace {

using ir::Op;
using ir::Type;
using ir::Value;

// The layout does not know where a type is written.
template <class Make>
Type located(Location location, const Make& make) {
  try {
    return make();
  } catch (Error& error) {
    error.location = location;
    throw;
  }
}

}  // namespace

void NestingGuard::fail_too_deep(Location location) {
  fail(location, "this is nested more deeply than the limit of {}", kMaxDepth);
}

Type integer_type(uint64_t bits, Location location) {
  if (bits == 0 || bits > Type::kMaxIntegerBits)
    fail(location, "an integer has 1 to {} bits", Type::kMaxIntegerBits);
  return Type::integer(bits);
}

AddressSpace address_space(uint64_t number, Location location) {
  if (number > Type::kMaxAddressSpace)
    fail(location, "address spaces above {} are not supported", Type::kMaxAddressSpace);
  return static_cast<AddressSpace>(number);
}

Type vector_type(Type element, uint64_t lanes, Location location) {
  if (lanes == 0 || lanes > Type::kMaxLanes)
    fail(location, "a vector has 1 to {} elements", Type::kMaxLanes);
  if (element.is_vector() || element.is_aggregate())
    fail(location, "a vector holds integers, floats or pointers");
  return Type::vector(element, lanes);
}

Type array_type(ir::Layout& layout, Type element, uint64_t length, Location location) {
  if (element == kOpaqueType) return kOpaqueType;
  return located(location, [&] { return layout.array(element, length); });
}

Type structure_type(ir::Layout& layout, std::span<const Type> members, bool packed,
                    Location location) {
  if (std::ranges::find(members, kOpaqueType) != members.end()) return kOpaqueType;
  return located(location, [&] { return layout.structure(members, packed); });
}

Type declared_type(ir::Layout& layout, Type type) {
  return type.kind() == ir::TypeKind::void_type ? layout.array(ir::kI8, 0) : type;
}

void fail_without_values(Type type, Location location) {
  if (type.is_void()) fail(location, "only a function's result can be void");
  fail(location, "values of this type are not supported: it is opaque, recursive or not data");
}

void fail_wrong_type(const ir::Layout& layout, Type actual, Type wanted, Location location) {
  fail(location, "this is {}, but {} is needed", layout.name_of(actual), layout.name_of(wanted));
}

uint32_t checked_alignment(uint64_t bytes, Location location) {
  constexpr uint64_t kMaxAlignment = uint64_t{1} << 32;
  if (!std::has_single_bit(bytes) || bytes > kMaxAlignment)
    fail(location, "an alignment is a power of two, up to 2^32");
  // LLVM's largest is how it says that a pointer is null, and half of that says as much.
  return std::min(bytes, kMaxAlignment / 2);
}

void set_scope(ir::MemoryAccess& access, std::string_view name, Location location) {
  if (name.ends_with(kOneAddressSpace)) {
    access.flags.set(ir::AccessFlag::one_address_space);
    name.remove_suffix(kOneAddressSpace.size());
    if (name.ends_with('-')) name.remove_suffix(1);
  }
  if (name.empty()) return;
  const Scope* scope = kScopes.find(name);
  if (scope == nullptr)
    fail(location, "unknown scope; AMD GPUs have singlethread, wavefront, workgroup and agent");
  access.scope = *scope;
}

// Nothing here can observe a float exception, and every operation rounds to nearest.
void check_float_constraint(std::string_view rule, Location location) {
  if (rule != "round.tonearest" && !rule.starts_with("fpexcept."))
    fail(location, "only the rounding mode 'round.tonearest' is supported");
}

std::string unnamed_global(uint32_t number) { return fmt::format("__unnamed_{}", number); }

bool is_math_call(std::string_view name) {
  name.remove_prefix(name.find('.') + 1);
  name = name.substr(0, name.find('.'));
  return name == "tan" || name == "asin" || name == "acos" || name == "atan" || name == "atan2" ||
         name == "sinh" || name == "cosh" || name == "tanh";
}

void apply_reserved_variable(ir::Module& module, std::string_view name, Value initializer,
                             Location location) {
  const ir::Body& constants = module.constants;
  if (!initializer) return;
  const std::span<const Value> items = constants.operands(initializer);
  if ((name == "llvm.global_ctors" || name == "llvm.global_dtors") && !items.empty())
    fail(location, "global constructors and destructors are not supported");
  if (name != "llvm.used" && name != "llvm.compiler.used") return;
  for (Value item : items) {
    while (!constants.operands(item).empty()) item = constants.operand(item, 0);
    if (constants.op(item) == Op::global_address)
      module.globals[constants.global(item)].is_used = true;
  }
}

void RepeatedPredecessors::drop(ir::Body& body, Value phi) {
  const std::span<Value> values = body.operands(phi);
  const std::span<ir::BlockId> blocks = body.blocks(phi);
  // Such constants are made anew each time that they are written.
  const auto is_composite = [&body](Value v) {
    return body.is_constant(v) && (body.op(v) == Op::data || !body.operands(v).empty());
  };
  size_t kept = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    Seen& seen = seen_[blocks[i].id];
    if (std::exchange(seen.phi, phi) != phi) {
      seen.incoming = values[kept] = values[i];
      blocks[kept++] = blocks[i];
    } else if (seen.incoming != values[i] && !is_composite(values[i])) {
      fail(body.location(phi), "this phi has two different values for block {} of its list", i + 1);
    }
  }
  if (kept == values.size()) return;
  body.set_operands(phi, values.first(kept));
  body.set_blocks(phi, blocks.first(kept));
}

}  // namespace wk::llvm
