// Moves definitions between modules. Only what is reached is copied, in time linear in its size.
#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "ir/module.h"

namespace wk::ir {

// A module that may read each definition only when it is asked for.
class Library {
 public:
  virtual ~Library() = default;

  virtual const Module& module() const = 0;
  // The definition of that name, unless it is internal.
  virtual GlobalId find(std::string_view name) = 0;
  // Puts the body or the initializer in place. It may add globals to the module.
  virtual void load(GlobalId global) = 0;
};

// `module` must outlive the result.
std::unique_ptr<Library> as_library(const Module& module);

// Gives `into` the definitions of what it declares, and of all that those reach. The first library
// that defines a name supplies it, and a name that none defines stays a declaration.
//
// Linked functions and constants become internal, so that those which are inlined leave no trace.
// Linked code takes the location of the declaration that brought it in. Internal names change if
// they clash. Fails if a definition's type, or a type's layout, differs between the modules.
void link(Module& into, std::span<Library* const> libraries);
void link(Module& into, const Module& library);

// A module for the same target with the roots, which come first and in order, and all that they
// reach. A global that does not keep its definition becomes an external declaration of its name.
Module extract(const Module& from, std::span<const GlobalId> roots,
               const std::function<bool(const Global&)>& keeps_definition);

}  // namespace wk::ir
