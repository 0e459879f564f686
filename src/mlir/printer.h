// Writes a Module as text. Names, aliases, locations and each operation's form stay as they were
// read. The public members serve a dialect's hooks.
#pragma once

#include <string>

#include "mlir/dialect.h"
#include "mlir/format.h"
#include "mlir/module.h"

namespace wk::mlir {

// `marks_type_aliases` writes `!name = type ...`, as MLIR did before LLVM 15.
std::string print(const Module& module, Dialect& dialect, bool marks_type_aliases = false);

class Printer {
 public:
  Printer(const Module& module, Dialect& dialect);

  void file(bool marks_type_aliases);

  Printer& operator<<(std::string_view words) {
    text += words;
    return *this;
  }
  Printer& operator<<(int64_t number) { return *this << std::to_string(number); }
  Printer& operator<<(Type type);
  Printer& operator<<(Attribute attribute);
  Printer& operator<<(const AttributeInfo& attribute);
  Printer& operator<<(Value value);
  Printer& operator<<(const Successor& successor);

  // Calls `write` with each of 0 to `count` - 1, with commas between.
  template <class Write>
  void list(size_t count, Write write) {
    for (size_t i = 0; i < count; ++i) {
      if (i != 0) text += ", ";
      write(i);
    }
  }
  template <class T>
  Printer& operator<<(std::span<T> items) {
    list(items.size(), [&](size_t i) { *this << items[i]; });
    return *this;
  }
  template <class Range>
  void types_of(const Range& values) {
    list(values.size(), [&](size_t i) { *this << module.type_of(values[i]); });
  }
  void string(std::string_view bytes);
  void name(std::string_view bytes);  // Quoted unless it is a word.
  void shape(std::span<const int64_t> extents);
  void signature(const OpInfo& op);
  // These two start with a space, if they write anything.
  void dictionary(const OpInfo& op, std::string_view before = " ");
  void region(Region region);

  const Module& module;
  std::string text;

 private:
  Printer& operator<<(const NamedAttribute& item);
  void spell(Type type);
  void entries(const OpInfo& op, Place place, std::string_view open, std::string_view close);
  template <class TypeAt>
  void arrow(size_t count, TypeAt type_at);
  void origin(Attribute origin);
  void new_line();
  void label(const BlockInfo& block);
  void operation(const OpInfo& op);
  void result_names(const OpInfo& op);
  void generic_form(const OpInfo& op);
  void custom_form(const OpInfo& op);
  bool is_present(const OpInfo& op, const Element& element) const;
  const AttributeInfo* attribute_of(const OpInfo& op, const Element& element) const;
  void write(const OpInfo& op, const Element& element);
  void write_attribute(const AttributeInfo& attribute, const Element& element);
  void function(const OpInfo& op);
  void space();

  Dialect& dialect_;
  Formats formats_;
  Table<Type, std::string_view> type_aliases_;
  Table<Attribute, std::string_view> attribute_aliases_;
  unsigned indent_ = 0;
};

}  // namespace wk::mlir
