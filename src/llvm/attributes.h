// Reads attributes. The few that change code are kept; the others are checked and passed over.
#pragma once

#include <array>
#include <map>
#include <vector>

#include "ir/module.h"
#include "llvm/type_reader.h"

namespace wk::llvm {

// A function's attributes, or those of a group, which may come long after the function.
class FunctionAttributes {
 public:
  using Groups = std::map<uint64_t, FunctionAttributes>;

  // Reads attributes for as long as there are any.
  void read(Cursor& in);
  void set(std::string_view name, std::string_view value, Location location);
  void add_group(uint64_t number) { groups_.push_back(number); }
  void apply(const Groups& groups, ir::Function& function) const;
  uint32_t alignment() const { return alignment_; }

  enum class Key : uint8_t {
    always_inline,
    no_inline,
    target_cpu,
    target_features,
    group_size,
    uniform_group_size,
    waves_per_simd,
    max_sgprs,
    max_vgprs,
    unsafe_fp_atomics,
    denormals,
    denormals_f32,  // After `denormals`, which it overrides.
  };
  struct Setting {
    std::string_view value;
    Location location;  // Unknown if the attribute is absent.
  };

 private:
  std::array<Setting, static_cast<size_t>(Key::denormals_f32) + 1> settings_;
  std::vector<uint64_t> groups_;
  uint32_t alignment_ = 0;
};

// Passes the attributes after a call.
void skip_call_attributes(Cursor& in);

// A parameter's or a result's attributes. `type_start` is where a parameter's type was written.
void read_parameter_attributes(Cursor& in, TypeReader& types, ir::Parameter& parameter,
                               Location type_start = {});

// The number after "align".
uint32_t read_alignment(Cursor& in);

ir::CallingConvention read_calling_convention(Cursor& in);

}  // namespace wk::llvm
