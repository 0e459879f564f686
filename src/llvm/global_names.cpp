#include "llvm/global_names.h"

#include "llvm/rules.h"

namespace wk::llvm {
namespace {

[[noreturn]] void fail_undefined(const Name& name) {
  fail(name.location, "'@{}' is not defined; declare or define it", name.spelling());
}

void mark_defined(GlobalNames::Entry& entry, const Name& name) {
  if (std::exchange(entry.is_defined, true))
    fail(name.location, "'@{}' is defined twice", name.spelling());
}

}  // namespace

GlobalNames::GlobalNames(const Cursor& in, ir::Module& module, std::span<const Alias> known_aliases)
    : module_(module), entries_(in) {
  for (const Alias& alias : known_aliases) entries_[alias.name].alias_target = alias.target;
}

ir::GlobalId GlobalNames::use(const Name& name, AddressSpace space) {
  Entry& entry = entries_[name];
  if (!entry.id) {
    if (is_reserved(name.text)) fail(name.location, "'@{}' has no address", name.text);
    if (is_sealed_) fail_undefined(name);
    entry.id = module_.globals.add({
        .name = name.is_numbered() ? unnamed_global(name.number) : name.spelling(),
        .location = name.location,
        .space = space,
    });
    first_uses_.push_back(name);
  }
  const ir::Global& global = module_.globals[entry.id];
  if (global.space != space) {
    const auto text = [&name](AddressSpace space) {
      return fmt::format("'@{}' is in address space {} here", name.spelling(),
                         static_cast<unsigned>(space));
    };
    Error error(Error::Kind::input, name.location, text(space));
    error.notes.push_back({global.location, "but " + text(global.space)});
    throw error;
  }
  return entry.id;
}

ir::GlobalId GlobalNames::define(const Name& name, AddressSpace space) {
  mark_defined(entries_[name], name);
  const ir::GlobalId id = use(name, space);
  module_.globals[id].location = name.location;
  return id;
}

void GlobalNames::define_alias(const Name& name, Location target) {
  Entry& entry = entries_[name];
  mark_defined(entry, name);
  entry.alias_target = target;
  aliases_.push_back({name, target});
  if (entry.id) used_alias_early_ = true;
}

const Intrinsic& GlobalNames::intrinsic(const Name& name) {
  const Intrinsic*& known = entries_[name].intrinsic;
  if (known == nullptr) known = &intrinsic_named(name.text, name.location);
  return *known;
}

void GlobalNames::seal() {
  for (const Name& name : std::exchange(first_uses_, {})) {
    if (!entries_[name].is_defined) fail_undefined(name);
  }
  is_sealed_ = true;
}

}  // namespace wk::llvm
