// Reads types. A typed pointer becomes an opaque one, and a named type becomes its shape.
#pragma once

#include "llvm/name_table.h"
#include "llvm/rules.h"

namespace wk::llvm {

class TypeReader {
 public:
  TypeReader(Cursor& in, ir::Layout& layout) : in_(in), layout_(layout), named_(in) {}
  // It knows the names that `other` has read.
  TypeReader(Cursor& in, const TypeReader& other)
      : in_(in), layout_(other.layout_), named_(other.named_) {}

  // Also void and kOpaqueType. Of a function type it reads the result, and stops at the parameters.
  ir::Type any_type();
  ir::Type value_type();
  ir::Type result_type();   // Also void.
  ir::Type pointee_type();  // What the typed pointer that comes next points to.
  // "addrspace(N)", if that comes next.
  bool accept_address_space(AddressSpace& space);

  // At "%name = type". The body is read when it is first needed, since it may use later names.
  void read_definition();
  // Reads the bodies that nothing has needed, for their errors.
  void finish();

 private:
  struct NamedType {
    Location body;
    ir::Type type;  // Void until the body has been read.
  };

  ir::Type base_type();
  ir::Type read_integer();
  ir::Type read_vector();
  ir::Type read_array();
  ir::Type read_structure(bool packed);
  ir::Type member_type();
  ir::Type named_type();
  ir::Type resolve(const Name& name);
  bool at_suffix() const;

  Cursor& in_;
  ir::Layout& layout_;
  NameTable<NamedType> named_;
  std::vector<Name> defined_;
  unsigned depth_ = 0;
};

}  // namespace wk::llvm
