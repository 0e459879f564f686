// The types, variables and routines that a module's functions share, each declared at its first
// use.
#pragma once

#include <array>
#include <map>
#include <vector>

#include "ir/op.h"
#include "ir/type.h"
#include "spirv/format/launch_abi.h"

namespace wk::spirv {

class Declarations {
 public:
  // A function for an operation that is too long to repeat.
  struct Routine {
    ir::Op op;
    ir::Type type;
    Id function;
  };

  Declarations(Writer& writer, unsigned shared_word_bits);

  // Of a value in legal form. Whatever is narrower than a dword, a half too, is held in a u32.
  Id type(ir::Type type);
  Id constant(ir::Type type, uint64_t bits);

  Id input(spv::BuiltIn built_in, unsigned lanes);
  Id push_constants();
  Id table(Words numbers);            // A private array of u32 that holds them.
  Id words_of(AddressSpace segment);  // The array that holds all shared or all private memory.
  unsigned word_bits(AddressSpace segment) const {
    return segment == AddressSpace::local ? shared_word_bits_ : 32;
  }
  Id fuses_fma();
  Id needs_decoy_exits();
  Id routine(ir::Op op, ir::Type type);
  std::span<const Routine> routines() const { return routines_; }

  // Declares the entry points, once every function is written.
  void finish(const ModuleRecord& record, std::span<const std::string_view> kernel_names);

 private:
  Id setting(Setting setting, Id id);
  Id add_variable(spv::StorageClass storage, Id pointee);
  void declare_segment(AddressSpace space, uint32_t bytes);
  void add_float_modes(Id kernel);

  Writer& writer_;
  unsigned shared_word_bits_;
  std::array<Id, 5> scalars_{};  // bool, u32, u64, f32 and f64
  std::vector<std::pair<spv::BuiltIn, Id>> inputs_;
  std::map<Id, Id> tables_;  // By initializer.
  std::vector<Id> interface_;
  std::vector<Routine> routines_;
  Id shared_ = 0;
  Id private_ = 0;
  Id push_constants_ = 0;
  Id fuses_fma_ = 0;
  Id needs_decoy_exits_ = 0;
};

}  // namespace wk::spirv
