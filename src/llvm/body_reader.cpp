#include "llvm/body_reader.h"

#include "llvm/access_reader.h"

namespace wk::llvm {
namespace {

using ir::Op;
using ir::Type;
using ir::Value;

}  // namespace

void BodyReader::read(const BodyText& text) {
  read_instructions(text);
  metadata_.apply_uses(module_);
}

void BodyReader::read_instructions(const BodyText& text) {
  function_ = text.function;
  ir::Body& body = function_->body;
  body.reserve(text.expected_values());
  values_.set_body(body);
  locals_.start(body);
  for (size_t i = 0; i < text.parameters.size(); ++i) {
    const Name& name = text.parameters[i];
    const bool is_written = name.is_numbered() || !name.text.empty();
    locals_.define_value(is_written ? name : locals_.next_name(name.location),
                         body.add_argument(function_->signature.parameters[i].type, name.location));
  }
  in_.seek(text.start);
  in_.expect('{');
  do {
    const ir::BlockId block = read_label();
    while (!read_instruction(block)) continue;
    while (in_.accept("uselistorder")) {
      in_.advance(std::min(in_.rest().find('}'), in_.rest().size() - 1) + 1);
    }
  } while (!in_.accept('}'));
  if (in_.location().offset != text.end.offset)
    fail(text.start, "the braces in this function do not pair up");
  locals_.finish();
}

ir::BlockId BodyReader::read_label() {
  if (in_.peek() != '"' && in_.peek(in_.peek_word().size()) != ':') {
    return locals_.define_label(locals_.next_name(in_.location()));
  }
  const Name name = in_.label();
  in_.expect(':');
  return locals_.define_label(name);
}

bool BodyReader::read_instruction(ir::BlockId block) {
  while (in_.peek() == '#' && in_.rest().starts_with("#dbg_")) {
    in_.advance(1);
    in_.advance(in_.peek_word().size());
    if (in_.peek() != '(') in_.fail_expecting("'('");
    in_.skip_group();
  }

  ir::Body& body = function_->body;
  const Emitter out(module_.layout, body, block, in_.location());
  const bool is_named = in_.peek() == '%';
  const Name name = is_named ? in_.name() : locals_.next_name(out.location());
  if (is_named) in_.expect('=');

  const Value first_value{body.value_count()};
  const Opcode& opcode = read_opcode();
  const Value result =
      opcode.is_operation() ? values_.operation(opcode, out) : read_statement(opcode.op, out);
  if (result) {
    locals_.define_value(name, result);
  } else if (is_named) {
    fail(name.location, "this instruction has no result to name");
  }
  while (in_.accept(',')) metadata_.read_attachment(function_, first_value);
  return ir::traits(opcode.op).has(ir::Trait::terminator);
}

const Opcode& BodyReader::read_opcode() {
  const bool must_be_call = in_.accept("tail") || in_.accept("notail") || in_.accept("musttail");
  const Location start = in_.location();
  const Opcode* opcode = accept_opcode(in_);
  if (opcode != nullptr && (!must_be_call || opcode->op == Op::call)) return *opcode;
  in_.seek(start);
  if (in_.peek() == '}' || in_.peek(in_.peek_word().size()) == ':') {
    fail(start, "the block before this does not end in a terminator such as 'br' or 'ret'");
  }
  in_.fail_expecting(must_be_call ? "'call'" : "an instruction");
}

// None if it has no result.
Value BodyReader::read_statement(Op op, const Emitter& out) {
  AccessReader access(in_, types_, values_, out);
  operands_.clear();
  blocks_.clear();
  switch (op) {
    case Op::call: return calls_.read(*function_, out);
    case Op::phi: return read_phi(out);
    case Op::alloca: return access.read_alloca();
    case Op::load: return access.read_load();
    case Op::atomicrmw: return access.read_atomicrmw();
    case Op::cmpxchg: return access.read_cmpxchg();
    case Op::store: access.read_store(); break;
    case Op::fence: access.read_fence(); break;
    case Op::br: read_branch(out); break;
    case Op::switch_br: read_switch(out); break;
    case Op::ret: read_return(out); break;
    default: out.emit(Op::unreachable, ir::kVoid, {});
  }
  return {};
}

ir::BlockId BodyReader::read_block_name() {
  if (in_.peek() != '%') in_.fail_expecting("a block's name");
  return locals_.use_label(in_.name());
}

void BodyReader::read_successor() {
  in_.expect("label");
  blocks_.push_back(read_block_name());
}

Value BodyReader::emit_with_blocks(Op op, Type type, const Emitter& out, ir::Flags flags) {
  const Value v = out.emit(op, type, operands_, 0, flags);
  out.body().set_blocks(v, blocks_);
  locals_.note_block_list(v);
  return v;
}

Value BodyReader::read_phi(const Emitter& out) {
  const ir::Flags flags = values_.flags(Op::phi);
  const Type type = types_.value_type();
  // In a block that nothing reaches, a phi is empty.
  for (bool more = in_.peek() == '['; more; more = values_.accept_operand_comma()) {
    in_.expect('[');
    operands_.push_back(values_.value(type));
    in_.expect(',');
    blocks_.push_back(read_block_name());
    in_.expect(']');
  }
  return emit_with_blocks(Op::phi, type, out, flags);
}

void BodyReader::read_branch(const Emitter& out) {
  if (in_.peek() != 'l') {
    operands_.push_back(values_.typed_value());
    in_.expect(',');
    read_successor();
    in_.expect(',');
  }
  read_successor();
  emit_with_blocks(operands_.empty() ? Op::br : Op::cond_br, ir::kVoid, out);
}

void BodyReader::read_switch(const Emitter& out) {
  const auto read_case = [this] {
    operands_.push_back(values_.typed_value());
    in_.expect(',');
    read_successor();
  };
  read_case();
  in_.expect('[');
  while (!in_.accept(']')) read_case();
  emit_with_blocks(Op::switch_br, ir::kVoid, out);
}

void BodyReader::read_return(const Emitter& out) {
  const Type type = types_.result_type();
  if (!type.is_void()) operands_.push_back(values_.value(type));
  out.emit(Op::ret, ir::kVoid, operands_);
}

}  // namespace wk::llvm
