#include "llvm/local_names.h"

namespace wk::llvm {

using ir::Op;
using ir::Type;
using ir::Value;

void LocalNames::start(ir::Body& body) {
  body_ = &body;
  ++function_;
  entries_.forget_spelled_names();
  next_number_ = 0;
  early_uses_.clear();
  labels_.clear();
  block_lists_.clear();
}

void LocalNames::fail_mismatch(const Name& name, Type actual, Type wanted) const {
  const auto describe = [this](Type type) {
    return type.is_void() ? "a label" : layout_.name_of(type);
  };
  fail(name.location, "'%{}' is {} elsewhere, but {} here", name.spelling(), describe(actual),
       describe(wanted));
}

// A placeholder stands for the value until its definition replaces it.
Value LocalNames::use_new_value(const Name& name, Type type) {
  Entry& entry = entries_[name];
  if (entry.function == function_) fail_mismatch(name, entry.type, type);
  const Value placeholder = body_->create(Op::freeze, type, {});
  entry = {function_, false, placeholder.id, type};
  early_uses_.push_back(name);
  return placeholder;
}

// Checks that the name is free to be defined with this type.
void LocalNames::claim(const Name& name, const Entry& entry, Type type) {
  if (entry.function == function_) {
    if (entry.is_defined) fail(name.location, "'%{}' is defined twice", name.spelling());
    if (entry.type != type) fail_mismatch(name, entry.type, type);
  }
  if (!name.is_numbered()) return;
  if (name.number < next_number_) {
    fail(name.location, "numbers must rise, so this must be at least '%{}'", next_number_);
  }
  next_number_ = name.number + 1;
}

void LocalNames::define_value(const Name& name, Value value) {
  Entry& entry = entries_[name];
  const Type type = body_->type(value);
  claim(name, entry, type);
  if (entry.function == function_) {
    const Value placeholder{entry.id};
    value = body_->resolved(value);
    if (value == placeholder) fail(name.location, "'%{}' is defined as itself", name.spelling());
    body_->replace(placeholder, value);
  }
  entry = {function_, true, value.id, type};
}

ir::BlockId LocalNames::use_label(const Name& name) {
  Entry& entry = entries_[name];
  if (entry.function != function_) {
    entry = {function_, false, static_cast<uint32_t>(labels_.size()), ir::kVoid};
    labels_.push_back({name});
  }
  if (!entry.type.is_void()) fail_mismatch(name, entry.type, ir::kVoid);
  return {entry.id};
}

ir::BlockId LocalNames::define_label(const Name& name) {
  claim(name, entries_[name], ir::kVoid);
  const ir::BlockId stand_in = use_label(name);
  entries_[name].is_defined = true;
  return labels_[stand_in.id].block = body_->add_block();
}

void LocalNames::finish() {
  for (const Name& name : early_uses_) {
    if (!entries_[name].is_defined) fail(name.location, "'%{}' is not defined", name.spelling());
  }
  for (const Label& label : labels_) {
    if (label.block) continue;
    fail(label.first_use.location, "no block has the label '%{}'", label.first_use.spelling());
  }
  if (!early_uses_.empty()) body_->resolve_replacements();
  repeats_.start(labels_.size());
  for (const Value owner : block_lists_) {
    if (body_->op(owner) == Op::phi) repeats_.drop(*body_, owner);
    for (ir::BlockId& block : body_->blocks(owner)) block = labels_[block.id].block;
  }
}

}  // namespace wk::llvm
