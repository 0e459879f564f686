// The table of operations: FIR's in both versions, and those of other dialects that Flang mixes in.
#pragma once

#include <span>
#include <string_view>

#include "ir/op.h"

namespace wk::fir {

enum class Version : uint8_t { of_2020, current, both };

// What an operation means. The verifier and the lowering go by this, so several rows may share one.
enum class Code : uint8_t {
  // Only at a module's top level.
  module,
  func,
  global,
  type_info,
  dispatch_table,
  local,
  declare_reduction,

  // Terminators.
  ret,
  br,
  cond_br,
  select,
  select_case,
  select_type,
  unreachable,
  result,
  yield,
  atomic_yield,
  has_value,
  end,

  do_loop,
  iterate_while,
  conditional,
  do_concurrent,
  do_concurrent_loop,
  call,
  dispatch,
  dispatch_2020,
  save_result,

  alloca,
  allocmem,
  freemem,
  load,
  store,
  copy,
  transfer,
  stack_save,
  stack_restore,
  char_convert,
  atomic_read,
  atomic_write,
  atomic_update,
  atomic_capture,
  address_of,
  declare,
  volatile_cast,

  embox,
  embox_2020,
  rebox,
  rebox_assumed_rank,
  pack_array,
  unpack_array,
  gendims,
  unbox,
  box_addr,
  box_dims,
  box_elesize,
  box_rank,
  box_typecode,
  box_tdesc,
  box_isalloc,
  box_isptr,
  box_isarray,
  box_offset,
  box_total_elements,
  is_assumed_size,
  is_contiguous_box,
  is_present,
  type_desc,
  emboxchar,
  unpair,
  second_of_pair,
  emboxproc,
  emboxproc_2020,

  shape,
  slice,
  field_index,
  len_param_index,
  array_coor,
  coordinate_of,
  extract_value,
  insert_value,
  insert_on_range,

  constant,
  constant_real,
  constant_complex,
  string_lit,
  undefined,
  zero,
  assumed_size_extent,
  is_assumed_size_extent,
  identity,
  convert,
  cast,
  arithmetic,  // The row's `op`.
  intrinsic,   // LLVM's intrinsic with the row's `function` as its name.
  library,     // The C library's `function`, with the suffix for the type.
  integer_power,
  is_fpclass,
  compare,
  choose,
  complex_arithmetic,  // The row's `op`, on complex numbers.
  complex_power,

  // These only describe, and make no code.
  note,
  dt_entry,
  global_len,

  // These are verified and printed, and Flang no longer writes them.
  array_load,
  array_element,
  array_update,
  array_merge_store,
  unsupported,
};

constexpr bool is_top_level(Code code) { return code <= Code::declare_reduction; }
constexpr bool is_terminator(Code code) { return code >= Code::ret && code <= Code::end; }

// `operands` and `syntax` are as in mlir::OpSyntax. The words of `operands` and `results` name the
// constraints of fir/constraints.cpp.
struct OpRow {
  Code code;
  Version version;
  std::string_view name;
  std::string_view operands;
  std::string_view results;
  std::string_view syntax;
  ir::Op op = ir::Op::undef;
  std::string_view function;
};

extern const std::span<const OpRow> kOps;

}  // namespace wk::fir
