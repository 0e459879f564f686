#include "llvm/annotations.h"

#include <algorithm>
#include <charconv>

#include "ir/builder.h"
#include "llvm/keywords.h"

namespace wk::llvm {
namespace {

using ir::Op;
using enum Annotation::Meaning;

bool is_access(Op op) {
  return op == Op::load || op == Op::store || op == Op::atomicrmw || op == Op::cmpxchg;
}

void mark_access(ir::Body& body, ir::Value access, ir::AccessFlag flag) {
  ir::MemoryAccess marked = body.access(access);
  marked.flags.set(flag);
  body.set_imm(access, std::bit_cast<uint64_t>(marked));
}

float read_accuracy(NodeItems& items) {
  const Location start = items.location();
  const float ulps = items.real();
  if (!(ulps > 0)) fail(start, "an accuracy is a positive number of ulps");
  return ulps;
}

// The node lists half-open ranges.
bool excludes(NodeItems& items, AddressSpace space) {
  constexpr unsigned kMaxRanges = 8;
  const auto number = static_cast<uint64_t>(space);
  for (unsigned i = 0; i < kMaxRanges && !items.at_end(); ++i) {
    const uint64_t first = items.integer();
    const uint64_t end = items.integer();
    if (first <= number && number < end) return true;
  }
  return false;
}

void read_group_size(NodeItems& items, ir::Function& function) {
  constexpr uint64_t kMaxGroupSize = 1024;
  const Location start = items.location();
  uint64_t total = 1;
  for (uint32_t& size : function.required_group_size) {
    size = std::min(items.integer(), kMaxGroupSize + 1);
    total *= size;
  }
  if (total == 0 || total > kMaxGroupSize)
    fail(start, "a work-group has 1 to {} work-items", kMaxGroupSize);
}

// The read has already become a ballot, which gives the low lanes if it is too narrow for all.
void apply_register_name(std::string_view name, ir::Body& body, ir::Value read, Location use) {
  const bool is_half = body.type(read) == ir::kI32 && (name == "exec_lo" || name == "exec_hi");
  if (name != "exec" && !is_half) {
    fail(use, "cannot read the register '{:.40}'; only exec, and its halves as i32, can be read",
         name);
  }
  if (name != "exec_hi") return;
  ir::Builder builder(body);
  builder.move_before(read);
  const ir::Value all = builder.emit(Op::ballot, ir::kI64, body.operands(read));
  body.set_operands(read, {builder.emit(Op::lshr, ir::kI64, {all, body.constant(ir::kI64, 32)})});
  body.set_op(read, Op::trunc);
}

void read_loop_hints(NodeItems& items, ir::Body& body, ir::Value branch) {
  constexpr unsigned kMaxHints = 16;
  for (unsigned i = 0; i < kMaxHints && !items.at_end(); ++i) {
    const std::string_view hint = items.heading();
    const auto add = [&](ir::Flag flag) { body.set_flags(branch, body.flags(branch) | flag); };
    if (hint == "llvm.loop.unroll.disable") add(ir::Flag::no_unroll);
    if (hint == "llvm.loop.unroll.runtime.disable") add(ir::Flag::no_partial_unroll);
    if (hint == "llvm.loop.unroll.enable" || hint == "llvm.loop.unroll.full") add(ir::Flag::unroll);
  }
}

// {behaviour, name, value}
void read_module_flag(NodeItems& items, ir::Module& module) {
  items.integer();
  const std::string_view name = items.string();
  if (name == "amdhsa_code_object_version" || name == "amdgpu_code_object_version")
    module.code_object_version = static_cast<uint32_t>(items.integer()) / 100;
}

bool reads_hidden_arguments(const ir::Global& global) {
  for (ir::Value v{0}; global.function && v.id < global.function->body.value_count(); ++v.id) {
    if (global.function->body.op(v) == Op::implicitarg_ptr) return true;
  }
  return false;
}

// Before version 15, clang wrote no flag for the code object's version, and knew none after 4.
void read_producer(NodeItems& items, ir::Module& module) {
  constexpr std::string_view kClang = "clang version ";
  constexpr unsigned kFirstWithFlag = 15;
  const std::string_view name = items.string();
  const size_t start = name.find(kClang);
  if (module.code_object_version != 0 || start == std::string_view::npos) return;
  unsigned version = kFirstWithFlag;
  std::from_chars(name.begin() + start + kClang.size(), name.end(), version);
  if (version < kFirstWithFlag && std::ranges::any_of(module.globals, reads_hidden_arguments))
    module.code_object_version = 4;
}

}  // namespace

Annotation named_annotation(std::string_view name, size_t index) {
  // Later producers are those of libraries that were linked in.
  return {name == "llvm.module.flags"          ? module_flag
          : name == "llvm.ident" && index == 0 ? producer
                                               : nothing};
}

Annotation function_annotation(std::string_view kind, ir::Function& function) {
  return {kind == "reqd_work_group_size" ? required_group_size : nothing, &function};
}

Annotation instruction_annotation(std::string_view kind, ir::Function& function, ir::Value first,
                                  ir::Value end) {
  ir::Body& body = function.body;
  for (ir::Value v = first; v != end; ++v.id) {
    const Op op = body.op(v);
    if ((op == Op::fdiv || op == Op::sqrt) && kind == "fpmath") return {accuracy, &function, v};
    if ((op == Op::br || op == Op::cond_br) && kind == "llvm.loop")
      return {loop_hints, &function, v};
    if (!is_access(op)) continue;
    if (kind == "noalias.addrspace") return {excluded_address_spaces, &function, v};
    if (const ir::AccessFlag* mark = kAccessMarks.find(kind)) mark_access(body, v, *mark);
  }
  return {};
}

void apply_annotation(const Annotation& annotation, NodeItems& items, Location use,
                      ir::Module& module) {
  const auto [meaning, function, value] = annotation;
  switch (meaning) {
    case nothing: break;
    case accuracy:
      function->body.set_imm(value, std::bit_cast<uint32_t>(read_accuracy(items)));
      break;
    case excluded_address_spaces:
      if (excludes(items, AddressSpace::scratch))
        mark_access(function->body, value, ir::AccessFlag::not_scratch);
      break;
    case required_group_size: read_group_size(items, *function); break;
    case register_name: apply_register_name(items.string(), function->body, value, use); break;
    case producer: read_producer(items, module); break;
    case module_flag: read_module_flag(items, module); break;
    case loop_hints: read_loop_hints(items, function->body, value); break;
  }
}

}  // namespace wk::llvm
