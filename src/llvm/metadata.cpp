#include "llvm/metadata.h"

#include "ir/builder.h"
#include "llvm/keywords.h"
#include "llvm/literals.h"

namespace wk::llvm {
namespace {

bool is_access(ir::Op op) {
  using enum ir::Op;
  return op == load || op == store || op == atomicrmw || op == cmpxchg;
}

void mark_access(ir::Body& body, ir::Value access, ir::AccessFlag flag) {
  ir::MemoryAccess marked = body.access(access);
  marked.flags.set(flag);
  body.set_imm(access, std::bit_cast<uint64_t>(marked));
}

}  // namespace

void MetadataReader::read_definition() {
  const Name name = in_.name();
  in_.expect('=');
  if (name.is_numbered()) {
    in_.accept("distinct");
    Node& node = nodes_[name];
    if (node.definition.known()) fail(name.location, "'!{}' is defined twice", name.number);
    node.definition = in_.location();
    skip_node();
    return;
  }
  const Meaning meaning =
      name.text == "llvm.module.flags" ? Meaning::module_flag : Meaning::nothing;
  in_.expect('!');
  in_.expect('{');
  if (in_.peek() != '}') {
    do read_node(meaning);
    while (in_.accept(','));
  }
  in_.expect('}');
}

// !{...} or !DIKind(...)
void MetadataReader::skip_node() {
  in_.expect('!');
  in_.advance(in_.peek_word().size());
  if (in_.peek() != '{' && in_.peek() != '(') in_.fail_expecting("a metadata node");
  in_.skip_group();
}

void MetadataReader::read_node(Meaning meaning, ir::Function* function, ir::Value value) {
  if (meaning != Meaning::nothing) uses_.push_back({meaning, in_.location(), function, value});
  if (in_.peek() != '!' || !is_digit(in_.peek(1))) return skip_node();
  const Name name = in_.name();
  if (!std::exchange(nodes_[name].is_used, true)) first_uses_.push_back(name);
}

void MetadataReader::read_attachment(ir::Function* function, ir::Value first_value) {
  if (in_.peek() != '!') in_.fail_expecting("metadata");
  const std::string_view kind = in_.name().text;
  if (!first_value) {
    const bool is_group_size = function != nullptr && kind == "reqd_work_group_size";
    return read_node(is_group_size ? Meaning::required_group_size : Meaning::nothing, function);
  }
  ir::Body& body = function->body;
  for (ir::Value v = first_value; v.id < body.value_count(); ++v.id) {
    const ir::Op op = body.op(v);
    if ((op == ir::Op::fdiv || op == ir::Op::sqrt) && kind == "fpmath") {
      return read_node(Meaning::accuracy, function, v);
    }
    if (!is_access(op)) continue;
    if (kind == "noalias.addrspace")
      return read_node(Meaning::excluded_address_spaces, function, v);
    if (const ir::AccessFlag* mark = kAccessMarks.find(kind)) mark_access(body, v, *mark);
  }
  read_node(Meaning::nothing);
}

void MetadataReader::finish(ir::Module& module) {
  for (const Name& name : first_uses_) {
    if (!nodes_[name].definition.known())
      fail(name.location, "'!{}' is not defined", name.spelling());
  }
  for (const Use& use : uses_) apply(use, module);
}

// Moves to the node's first item.
void MetadataReader::open(Location node) {
  in_.seek(node);
  if (is_digit(in_.peek(1))) in_.seek(nodes_[in_.name()].definition);
  in_.expect('!');
  in_.expect('{');
}

// "i32 7", and the comma after it.
uint64_t MetadataReader::read_integer() {
  if (!in_.accept("i64")) in_.expect("i32");
  const uint64_t number = read_scalar_literal(in_, ir::kI64);
  in_.accept(',');
  return number;
}

void MetadataReader::apply(const Use& use, ir::Module& module) {
  open(use.node);
  switch (use.meaning) {
    case Meaning::nothing: break;
    case Meaning::accuracy:
      use.function->body.set_imm(use.value, std::bit_cast<uint32_t>(read_accuracy()));
      break;
    case Meaning::excluded_address_spaces:
      if (excludes(AddressSpace::scratch)) {
        mark_access(use.function->body, use.value, ir::AccessFlag::not_scratch);
      }
      break;
    case Meaning::required_group_size: read_group_size(*use.function); break;
    case Meaning::register_name:
      apply_register_name(use.function->body, use.value, use.node);
      break;
    case Meaning::module_flag: read_module_flag(module); break;
  }
}

float MetadataReader::read_accuracy() {
  in_.expect("float");
  const Location start = in_.location();
  const auto ulps = std::bit_cast<float>(static_cast<uint32_t>(read_scalar_literal(in_, ir::kF32)));
  if (!(ulps > 0)) fail(start, "an accuracy is a positive number of ulps");
  return ulps;
}

// The node lists half-open ranges.
bool MetadataReader::excludes(AddressSpace space) {
  constexpr unsigned kMaxRanges = 8;
  const auto number = static_cast<uint64_t>(space);
  for (unsigned i = 0; i < kMaxRanges && in_.peek() != '}'; ++i) {
    const uint64_t first = read_integer();
    const uint64_t end = read_integer();
    if (first <= number && number < end) return true;
  }
  return false;
}

void MetadataReader::read_group_size(ir::Function& function) {
  constexpr uint64_t kMaxGroupSize = 1024;
  const Location start = in_.location();
  uint64_t total = 1;
  for (uint32_t& size : function.required_group_size) {
    size = std::min(read_integer(), kMaxGroupSize + 1);
    total *= size;
  }
  if (total == 0 || total > kMaxGroupSize) {
    fail(start, "a work-group has 1 to {} work-items", kMaxGroupSize);
  }
}

// The read has already become a ballot, which gives the low lanes if it is too narrow for all.
void MetadataReader::apply_register_name(ir::Body& body, ir::Value read, Location use) {
  using ir::Op;
  in_.expect('!');
  const std::string_view name = in_.string();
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

// {behaviour, name, value}
void MetadataReader::read_module_flag(ir::Module& module) {
  read_integer();
  in_.expect('!');
  const std::string_view name = in_.string();
  if (name != "amdhsa_code_object_version" && name != "amdgpu_code_object_version") return;
  in_.expect(',');
  module.code_object_version = static_cast<uint32_t>(read_integer()) / 100;
}

}  // namespace wk::llvm
