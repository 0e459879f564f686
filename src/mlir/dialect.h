// What a dialect tells the parser and the printer: a table of operations, and its own types.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "mlir/module.h"

namespace wk::mlir {

class Parser;
class Printer;

// `operands` has a word for each group of operands, which ends in `?` if the group is optional and
// in `*` if it is a list. The rest of the word is the dialect's to read.
//
// `syntax` is the custom form after the name, as words with spaces between:
//
//   $0               the operands of group 0      type$0         their types
//   operand-types    the types of all groups      result-types   those of the results
//   signature        `(types) -> types`           function       the same, with names and
//   attributes attr-dict        an optional dictionary       attributes     the same, after that
//   keyword region           the next region              successor      a block and its arguments
//   @name  !name     a symbol, a type             #name  =name   any attribute, a bare integer
//   "name  ~name     a string, a bare word        word?name      a keyword that sets a unit
//   word<>name       `word<flags>`, if present    &name          a Directive
//   (? ... )?        optional: read if its first word matches, and printed if it holds anything
//
// `name` is the attribute's in the generic form. Any other word stands for itself.
struct OpSyntax {
  std::string_view name;
  std::string_view operands;
  std::string_view syntax;
  bool is_isolated = false;  // Its regions use no value from outside.
};

// A part of a custom form that the words above cannot say.
struct Directive {
  std::string_view name;
  void (*parse)(Parser&);
  void (*print)(Printer&, const OpInfo&);
};

class Dialect {
 public:
  virtual ~Dialect() = default;

  // An operation's kind is its row. The table lists `builtin.module` too, if files may have one.
  virtual std::span<const OpSyntax> operations() const = 0;
  virtual std::optional<uint16_t> find_operation(std::string_view name) const = 0;
  virtual std::span<const Directive> directives() const { return {}; }

  // Ends a custom form: adds the result types that the text leaves out to the parser's draft.
  virtual void complete(Parser& /*parser*/) {}

  // These two are called after `!name` and `#name`. If they read nothing and return none, the text
  // is kept as it is.
  virtual Type parse_type(Parser& parser, std::string_view name) = 0;
  virtual Attribute parse_attribute(Parser& /*parser*/, std::string_view /*name*/) { return {}; }
  virtual void print_type(Printer& printer, Type type) = 0;
};

}  // namespace wk::mlir
