// The numbers of bitcode's blocks and records. Source: LLVM 22's LLVMBitCodes.h. Records that LLVM
// stopped writing before version 14 are left out.
#pragma once

#include <cstdint>

#include "ir/op.h"
#include "support/error.h"

namespace wk::llvm::bitcode {

enum class BlockCode : uint8_t {
  information = 0,
  module = 8,
  attribute_lists = 9,
  attribute_groups = 10,
  constants = 11,
  function = 12,
  identification = 13,
  value_names = 14,
  metadata = 15,
  attachments = 16,
  types = 17,
  metadata_kinds = 22,
  strings = 23,
  scope_names = 26,
  top_level,  // Ours, and the first that is unknown.
  count,
};

enum class ModuleCode : unsigned {
  version = 1,
  triple = 2,
  data_layout = 3,
  assembly = 4,
  section_name = 5,
  variable = 7,
  function = 8,
  collector_name = 11,
  comdat = 12,
  names_offset = 13,
  alias = 14,
  source_name = 16,
  hash = 17,
  ifunc = 18,
};

enum class TypeCode : unsigned {
  count = 1,
  void_type = 2,
  f32 = 3,
  f64 = 4,
  label = 5,
  opaque = 6,
  integer = 7,
  typed_pointer = 8,
  half = 10,
  array = 11,
  vector = 12,
  x86_fp80 = 13,
  fp128 = 14,
  ppc_fp128 = 15,
  metadata = 16,
  x86_mmx = 17,
  structure = 18,
  name = 19,
  named_structure = 20,
  function = 21,
  token = 22,
  bfloat = 23,
  x86_amx = 24,
  pointer = 25,
  target = 26,
};

enum class ConstantCode : unsigned {
  global = 0,  // Ours: not a record of a constants block.
  set_type = 1,
  null = 2,
  undef = 3,
  integer = 4,
  wide_integer = 5,
  real = 6,
  aggregate = 7,
  string = 8,
  c_string = 9,
  binary = 10,
  cast = 11,
  plain_address = 12,
  select = 13,
  extract_element = 14,
  insert_element = 15,
  shuffle = 16,
  compare = 17,
  resizing_shuffle = 19,
  inbounds_address = 20,
  block_address = 21,
  data = 22,
  address_with_range_index = 24,
  unary = 25,
  poison = 26,
  dso_local_equivalent = 27,
  no_cfi = 29,
  inline_asm = 30,
  address_with_range = 31,
  address = 32,
};

enum class InstructionCode : unsigned {
  declare_blocks = 1,
  binary = 2,
  cast = 3,
  extract_element = 6,
  insert_element = 7,
  shuffle = 8,
  ret = 10,
  br = 11,
  switch_br = 12,
  invoke = 13,
  unreachable = 15,
  phi = 16,
  allocate = 19,
  load = 20,
  next_argument = 23,
  extract_value = 26,
  insert_value = 27,
  compare = 28,
  select = 29,
  indirect_br = 31,
  same_line = 33,
  call = 34,
  line = 35,
  fence = 36,
  resume = 39,
  atomic_load = 41,
  address = 43,
  store = 44,
  atomic_store = 45,
  cmpxchg = 46,
  landing_pad = 47,
  cleanup_ret = 48,
  catch_ret = 49,
  catch_pad = 50,
  cleanup_pad = 51,
  catch_switch = 52,
  operand_bundle = 55,
  unary = 56,
  call_br = 57,
  freeze = 58,
  atomicrmw = 59,
  block_address_users = 60,
  first_debug_record = 61,
  last_debug_record = 66,
};

enum class MetadataCode : unsigned {
  value = 2,
  node = 3,
  name = 4,
  distinct_node = 5,
  kind = 6,
  named_node = 10,
  attachment = 11,
  file = 16,
  subprogram = 21,
  lexical_block = 22,
  lexical_block_file = 23,
  strings = 35,
  global_attachment = 36,
  index_offset = 38,
  index = 39,
  last = 49,
};

// Instructions and constant expressions share these.
ir::Op binary_op(uint64_t code, bool is_float, Location location);
ir::Op cast_op(uint64_t code, Location location);
ir::Predicate predicate_of(uint64_t code, Location location);
ir::Flags flags_of(ir::Op op, uint64_t bits);

}  // namespace wk::llvm::bitcode
