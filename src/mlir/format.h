// An OpSyntax, taken apart for the parser and the printer.
#pragma once

#include <optional>
#include <vector>

#include "mlir/dialect.h"

namespace wk::mlir {

enum class Arity : uint8_t { one, optional, list };

// Removes the first word of `text`, and gives it.
std::string_view take_word(std::string_view& text);
// Removes the `?` or `*` that ends a word of OpSyntax::operands.
Arity take_arity(std::string_view& word);

struct Element {
  enum class Kind : uint8_t {
    literal,
    optional,  // index: how many of the following elements it holds.
    operands,  // index: the group.
    group_types,
    operand_types,
    result_types,
    signature,
    function,
    dictionary,
    keyword_dictionary,
    region,  // index: which.
    successor,
    directive,  // index: which.
    // The rest stand for the attribute `name`.
    symbol,
    type,
    attribute,
    integer,
    string,
    keyword,
    unit,
    flags,
  };

  Kind kind = Kind::literal;
  uint16_t index = 0;
  std::string_view word;
  std::string_view name;
};

struct Format {
  std::vector<Arity> groups;
  std::vector<Element> elements;
};

// Takes each row apart when it is first needed, since a file uses few of them.
class Formats {
 public:
  explicit Formats(const Dialect& dialect)
      : dialect_(dialect), formats_(dialect.operations().size()) {}

  const Format& operator[](uint16_t kind) {
    if (!formats_[kind]) formats_[kind] = compile(dialect_.operations()[kind]);
    return *formats_[kind];
  }

 private:
  Format compile(const OpSyntax& op) const;
  Element classify(std::string_view word) const;

  const Dialect& dialect_;
  std::vector<std::optional<Format>> formats_;
};

}  // namespace wk::mlir
