// A module: its functions and variables, and what they share.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "ir/body.h"
#include "ir/layout.h"

namespace wk::ir {

enum class CallingConvention : uint8_t { c, fast, cold, kernel, amdgpu_gfx, amdgpu_cs, amdgpu_ps };

enum class ParameterFlag : uint8_t {
  zeroext,
  signext,
  inreg,
  noalias,
  readonly,
  writeonly,
  byval,
  byref,
  sret,
  nest,
};

struct Parameter {
  Type type;
  EnumSet<ParameterFlag, uint16_t> flags;
  uint32_t alignment = 0;  // Of what a pointer points to; 0 if not given.
  Type pointee;            // For byval, byref and sret.

  bool operator==(const Parameter&) const = default;
};

struct Signature {
  CallingConvention convention = CallingConvention::c;
  Parameter result;
  std::vector<Parameter> parameters;
  bool variadic = false;

  bool operator==(const Signature&) const = default;
};

enum class FunctionFlag : uint8_t {
  always_inline,
  no_inline,
  uniform_group_size,
  flushes_f32_denormals,
  flushes_f16_f64_denormals,
  unsafe_fp_atomics,
  needs_wave64,      // Its target features ask for 64 lanes.
  came_unoptimized,  // It had allocas to promote.
};

// Promises that accesses of some classes do not overlap during one call of a function.
struct AliasClasses {
  static constexpr unsigned kMaxClasses = 64;

  Table<Value, uint8_t> classes;   // Of loads, stores and copies. 0, or beyond the end, is none.
  std::vector<uint64_t> disjoint;  // For each class, a bit for each that it never overlaps.
};

struct Function {
  Signature signature;
  std::vector<std::string> parameter_names;  // Of a kernel; empty for a numbered one.
  EnumSet<FunctionFlag> flags;
  std::string target_cpu;
  uint32_t max_group_size = 1024;
  std::array<uint32_t, 3> required_group_size{};  // Zeros if there is none.
  uint32_t min_waves_per_simd = 0;                // These four are 0 if not given.
  uint32_t max_waves_per_simd = 0;
  uint32_t max_sgprs = 0;
  uint32_t max_vgprs = 0;
  AliasClasses aliasing;  // Only host code has any.
  Body body;              // A declaration has no blocks.

  bool is_defined() const { return body.block_count() > 0; }
  bool is_kernel() const { return signature.convention == CallingConvention::kernel; }
};

enum class Linkage : uint8_t {
  external,
  internal,
  weak,
  linkonce,
  common,
  available_externally,
  linkonce_odr
};
enum class Visibility : uint8_t { default_visibility, hidden, protected_visibility };

// A function or a variable. An alias is resolved to its target as it is read.
struct Global {
  std::string name;
  Location location;
  Linkage linkage = Linkage::external;
  Visibility visibility = Visibility::default_visibility;
  AddressSpace space = AddressSpace::flat;
  uint32_t alignment = 0;  // 0 if not given.
  bool is_used = false;    // Listed in llvm.used or llvm.compiler.used.
  std::string comdat;      // A linker keeps the members of one group of this name. May be empty.

  std::unique_ptr<Function> function;  // Null for a variable.

  Type type;          // Of a variable.
  Value initializer;  // In Module::constants; none for a declaration.
  bool is_constant = false;
  bool externally_initialized = false;

  // Whether it may be left out if nothing in the module names it.
  bool is_discardable() const {
    if (is_used || (function && function->signature.convention > CallingConvention::cold &&
                    function->signature.convention != CallingConvention::amdgpu_gfx))
      return false;
    return linkage == Linkage::internal || linkage == Linkage::available_externally ||
           (function && (linkage == Linkage::linkonce || linkage == Linkage::linkonce_odr));
  }
};

struct InlineAsm {
  std::string text;
  std::string constraints;
  bool has_side_effects = false;
};

struct Module {
  std::string triple;
  Location triple_location;
  unsigned code_object_version = 0;  // 4, 5 or 6, which place hidden arguments; 0 if not given.
  Layout layout;
  Table<GlobalId, Global> globals;
  Body constants;                     // Initializers; it has no blocks.
  std::vector<Signature> signatures;  // Of calls. For a variadic one, only the fixed parameters.
  std::vector<InlineAsm> inline_asm;

  bool is_for_host() const { return triple.starts_with("x86_64"); }
};

}  // namespace wk::ir
