// LLVM's words for our enumerations. The reader takes all; the writer uses the first of each.
#pragma once

#include "ir/module.h"
#include "llvm/word_map.h"

namespace wk::llvm {

inline constexpr auto kFlagWords = [] {
  using enum ir::Flag;
  return make_word_map<ir::Flags>({
      {"nuw", nuw},
      {"nsw", nsw},
      {"exact", exact},
      {"disjoint", disjoint},
      {"nneg", nneg},
      {"nnan", nnan},
      {"ninf", ninf},
      {"nsz", nsz},
      {"arcp", arcp},
      {"contract", contract},
      {"afn", afn},
      {"reassoc", reassoc},
      {"fast", {nnan, ninf, nsz, arcp, contract, afn, reassoc}},
      {"inbounds", {inbounds, nsw}},
      {"nusw", nsw},
      {"samesign", {}},
  });
}();

inline constexpr auto kIntegerPredicates = [] {
  using enum ir::Predicate;
  return make_word_map<ir::Predicate>({
      {"eq", eq},
      {"ne", ne},
      {"ugt", ugt},
      {"uge", uge},
      {"ult", ult},
      {"ule", ule},
      {"sgt", sgt},
      {"sge", sge},
      {"slt", slt},
      {"sle", sle},
  });
}();

inline constexpr auto kFloatPredicates = [] {
  using enum ir::Predicate;
  return make_word_map<ir::Predicate>({
      {"false", f_false},
      {"oeq", f_oeq},
      {"ogt", f_ogt},
      {"oge", f_oge},
      {"olt", f_olt},
      {"ole", f_ole},
      {"one", f_one},
      {"ord", f_ord},
      {"uno", f_uno},
      {"ueq", f_ueq},
      {"ugt", f_ugt},
      {"uge", f_uge},
      {"ult", f_ult},
      {"ule", f_ule},
      {"une", f_une},
      {"true", f_true},
  });
}();

inline constexpr auto kAtomicOps = [] {
  using enum ir::AtomicOp;
  return make_word_map<ir::AtomicOp>({
      {"xchg", xchg},
      {"add", add},
      {"sub", sub},
      {"and", bit_and},
      {"nand", nand},
      {"or", bit_or},
      {"xor", bit_xor},
      {"max", max},
      {"min", min},
      {"umax", umax},
      {"umin", umin},
      {"fadd", fadd},
      {"fsub", fsub},
      {"fmax", fmax},
      {"fmin", fmin},
      {"fmaximum", fmaximum},
      {"fminimum", fminimum},
      {"uinc_wrap", uinc_wrap},
      {"udec_wrap", udec_wrap},
      {"usub_cond", usub_cond},
      {"usub_sat", usub_sat},
  });
}();

inline constexpr auto kOrderings = [] {
  using enum Ordering;
  return make_word_map<Ordering>({
      {"unordered", unordered},
      {"monotonic", monotonic},
      {"acquire", acquire},
      {"release", release},
      {"acq_rel", acq_rel},
      {"seq_cst", seq_cst},
  });
}();

// The system scope has no name. A cluster is part of an agent, so that is strong enough.
inline constexpr auto kScopes = [] {
  using enum Scope;
  return make_word_map<Scope>({
      {"singlethread", single_thread},
      {"wavefront", wavefront},
      {"workgroup", workgroup},
      {"agent", agent},
      {"cluster", agent},
  });
}();
inline constexpr std::string_view kOneAddressSpace = "one-as";

// Metadata that marks an access by being there.
inline constexpr auto kAccessMarks = [] {
  using enum ir::AccessFlag;
  return make_word_map<ir::AccessFlag>({
      {"nontemporal", nontemporal},
      {"invariant.load", invariant},
      {"amdgpu.noclobber", no_clobber},
      {"amdgpu.no.fine.grained.memory", no_fine_grained_memory},
      {"amdgpu.no.remote.memory", no_remote_memory},
      {"amdgpu.ignore.denormal.mode", ignore_denormal_mode},
  });
}();

inline constexpr auto kParameterFlags = [] {
  using enum ir::ParameterFlag;
  return make_word_map<ir::ParameterFlag>({
      {"zeroext", zeroext},
      {"signext", signext},
      {"inreg", inreg},
      {"noalias", noalias},
      {"readonly", readonly},
      {"writeonly", writeonly},
      {"byval", byval},
      {"byref", byref},
      {"sret", sret},
      {"nest", nest},
  });
}();
inline constexpr EnumSet<ir::ParameterFlag, uint16_t> kFlagsWithPointee{
    ir::ParameterFlag::byval, ir::ParameterFlag::byref, ir::ParameterFlag::sret};

inline constexpr auto kConventions = [] {
  using enum ir::CallingConvention;
  return make_word_map<ir::CallingConvention>({
      {"ccc", c},
      {"fastcc", fast},
      {"coldcc", cold},
      {"amdgpu_kernel", kernel},
      {"amdgpu_gfx", amdgpu_gfx},
      {"amdgpu_cs", amdgpu_cs},
      {"amdgpu_ps", amdgpu_ps},
      {"spir_func", c},
      {"spir_kernel", kernel},
  });
}();

inline constexpr auto kLinkages = [] {
  using enum ir::Linkage;
  return make_word_map<ir::Linkage>({
      {"external", external},
      {"appending", external},
      {"internal", internal},
      {"private", internal},
      {"weak", weak},
      {"weak_odr", weak},
      {"extern_weak", weak},
      {"linkonce", linkonce},
      {"linkonce_odr", linkonce_odr},
      {"common", common},
      {"available_externally", available_externally},
  });
}();

inline constexpr auto kVisibilities = [] {
  using enum ir::Visibility;
  return make_word_map<ir::Visibility>({
      {"default", default_visibility},
      {"hidden", hidden},
      {"protected", protected_visibility},
  });
}();

}  // namespace wk::llvm
