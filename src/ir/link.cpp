#include "ir/link.h"

#include <algorithm>
#include <deque>
#include <unordered_map>

#include "ir/link_copier.h"

namespace wk::ir {
namespace {

bool is_definition(const Global& global) {
  return global.function ? global.function->is_defined() : static_cast<bool>(global.initializer);
}

Global as_declaration(Global header) {
  header.linkage = Linkage::external;
  header.is_used = false;
  header.comdat.clear();
  return header;
}

class WholeLibrary final : public Library {
 public:
  explicit WholeLibrary(const Module& module) : module_(module) {
    for (GlobalId id{0}; id.id < module.globals.size(); ++id.id) {
      const Global& global = module.globals[id];
      if (is_definition(global) && global.linkage != Linkage::internal) exports_[global.name] = id;
    }
  }

  const Module& module() const override { return module_; }
  GlobalId find(std::string_view name) override {
    const auto found = exports_.find(name);
    return found == exports_.end() ? GlobalId{} : found->second;
  }
  void load(GlobalId) override {}

 private:
  const Module& module_;
  std::unordered_map<std::string_view, GlobalId> exports_;
};

bool have_same_type(const Global& a, const Global& b) {
  if (a.space != b.space || !a.function != !b.function) return false;
  if (!a.function) return true;  // A variable is only an address.
  const Signature& first = a.function->signature;
  const Signature& second = b.function->signature;
  return first.result.type == second.result.type && first.variadic == second.variadic &&
         std::ranges::equal(first.parameters, second.parameters, {}, &Parameter::type,
                            &Parameter::type);
}

class Linker {
 public:
  Linker(Module& into, std::span<Library* const> libraries) : into_(into) {
    for (Library* library : libraries) {
      const size_t index = inputs_.size();
      const auto stand_in = [this, index](GlobalId id) { return reach(inputs_[index], id); };
      inputs_.push_back({library, {library->module(), into, stand_in}});
    }
    for (GlobalId id{0}; id.id < into.globals.size(); ++id.id) {
      names_[into.globals[id].name] = id;
      if (!is_definition(into.globals[id])) pending_.push_back({id});
    }
  }

  void run() {
    std::vector<GlobalId> linked;
    for (; !pending_.empty(); pending_.pop_front()) {
      Pending next = pending_.front();
      for (auto input = inputs_.begin(); !next.original && input != inputs_.end(); ++input)
        next = {next.copy, &*input, input->library->find(into_.globals[next.copy].name)};
      if (!next.original) continue;
      define(next);
      linked.push_back(next.copy);
    }
    for (const GlobalId id : linked) {
      Global& global = into_.globals[id];
      if (global.function ? global.function->is_kernel()
                          : !global.is_constant || global.externally_initialized)
        continue;
      global.linkage = Linkage::internal;
      global.visibility = Visibility::default_visibility;
      global.comdat.clear();
    }
  }

 private:
  struct Input {
    Library* library;
    GlobalCopier copier;
  };

  struct Pending {
    GlobalId copy;
    Input* input = nullptr;  // These two are known beforehand only for an internal global.
    GlobalId original;
  };

  void define(const Pending& pending) {
    auto& [library, copier] = *pending.input;
    const Global& declaration = into_.globals[pending.copy];
    check_triple(library->module(), declaration);
    try {
      library->load(pending.original);
    } catch (Error& error) {
      error.location = declaration.location;
      throw;
    }
    copier.set_location(declaration.location);
    Global definition = copier.header(library->module().globals[pending.original]);
    check_type(declaration, definition);
    definition.name = declaration.name;
    definition.is_used = declaration.is_used;
    into_.globals[pending.copy] = std::move(definition);
    copier.copy_definition(pending.original, pending.copy);
  }

  void check_triple(const Module& library, const Global& declaration) const {
    if (library.triple.empty() || into_.triple.empty()) return;
    if (library.is_for_host() == into_.is_for_host()) return;
    fail(declaration.location, "the library that defines '@{}' is for '{:.60}', not '{:.60}'",
         declaration.name, library.triple, into_.triple);
  }

  static void check_type(const Global& own, const Global& other) {
    if (have_same_type(own, other)) return;
    fail(own.location, "a library gives '@{}' another type or address space", own.name);
  }

  // What stands for a global that linked code names.
  GlobalId reach(Input& input, GlobalId original) {
    Global header = input.copier.header(input.library->module().globals[original]);
    const bool is_internal = header.linkage == Linkage::internal;
    if (const auto taken = names_.find(header.name); taken != names_.end()) {
      const GlobalId owner = taken->second;
      if (is_internal) {
        header.name = unused_name(header.name);
      } else if (into_.globals[owner].linkage == Linkage::internal) {
        names_[into_.globals[owner].name = unused_name(header.name)] = owner;
      } else {
        check_type(into_.globals[owner], header);
        return owner;
      }
    }
    const GlobalId copy =
        into_.globals.add(is_internal ? std::move(header) : as_declaration(std::move(header)));
    names_[into_.globals[copy].name] = copy;
    pending_.push_back(is_internal ? Pending{copy, &input, original} : Pending{copy});
    return copy;
  }

  std::string unused_name(const std::string& name) {
    for (;;) {
      std::string candidate = fmt::format("{}.{}", name, ++renamed_);
      if (!names_.contains(candidate)) return candidate;
    }
  }

  Module& into_;
  std::vector<Input> inputs_;
  std::unordered_map<std::string, GlobalId> names_;
  std::deque<Pending> pending_;
  unsigned renamed_ = 0;
};

}  // namespace

std::unique_ptr<Library> as_library(const Module& module) {
  return std::make_unique<WholeLibrary>(module);
}

void link(Module& into, std::span<Library* const> libraries) { Linker(into, libraries).run(); }

void link(Module& into, const Module& library) {
  WholeLibrary whole(library);
  Library* const libraries[] = {&whole};
  link(into, libraries);
}

Module extract(const Module& from, std::span<const GlobalId> roots,
               const std::function<bool(const Global&)>& keeps_definition) {
  Module result{.triple = from.triple,
                .triple_location = from.triple_location,
                .code_object_version = from.code_object_version};
  result.layout.set_data_layout(from.layout.data_layout(), {});
  std::deque<GlobalId> pending;
  GlobalCopier copier(from, result, [&](GlobalId original) {
    const Global& global = from.globals[original];
    if (!keeps_definition(global)) return result.globals.add(as_declaration(copier.header(global)));
    pending.push_back(original);
    return result.globals.add(copier.header(global));
  });
  for (const GlobalId root : roots) copier.global(root);
  for (; !pending.empty(); pending.pop_front())
    copier.copy_definition(pending.front(), copier.global(pending.front()));
  return result;
}

}  // namespace wk::ir
