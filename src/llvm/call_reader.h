// Reads calls: of functions, of intrinsics and of inline assembly.
#pragma once

#include "llvm/callees.h"
#include "llvm/metadata.h"
#include "llvm/value_reader.h"

namespace wk::llvm {

class CallReader {
 public:
  CallReader(Cursor& in, Callees& callees, TypeReader& types, GlobalNames& globals,
             ValueReader& values, MetadataReader& metadata)
      : in_(in),
        callees_(callees),
        types_(types),
        globals_(globals),
        values_(values),
        metadata_(metadata) {}

  // Starts after "call". None if the call has no result.
  ir::Value read(ir::Function& caller, const Emitter& out);

 private:
  static constexpr size_t kAllFixed = ~size_t{0};

  size_t read_fixed_parameter_count();
  void read_constraint();
  void read_arguments(bool is_constrained = false);
  void skip_ending();
  ir::Value read_intrinsic(const Name& name, ir::Flags flags, ir::Function& caller,
                           const Emitter& out);
  ir::Value read_inline_asm(const Emitter& out);

  Cursor& in_;
  Callees& callees_;
  TypeReader& types_;
  GlobalNames& globals_;
  ValueReader& values_;
  MetadataReader& metadata_;
  ir::Signature signature_;  // Of the call being read. Both keep their storage.
  std::vector<ir::Value> operands_;
};

}  // namespace wk::llvm
