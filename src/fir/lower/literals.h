// Turns attributes into constants. Failures here have no location.
#pragma once

#include "fir/view.h"
#include "ir/body.h"
#include "ir/layout.h"

namespace wk::fir {

class Literals {
 public:
  Literals(const View& view, const ir::Layout& layout, ir::Body& body)
      : view_(view), layout_(layout), body_(body) {}

  // From a number, `#fir.real<...>`, a string, a list or a dense literal. A single scalar in a
  // dense literal stands for all.
  ir::Value constant(const AttributeInfo& literal, ir::Type type);
  // Cut or padded with blanks to the type's length.
  ir::Value string(const AttributeInfo& literal, ir::Type type);

 private:
  ir::Type leaf_of(ir::Type type) const;
  std::string bytes_of(const AttributeInfo& literal, ir::Type leaf) const;
  std::string scalar_bytes(std::string_view text, ir::Type type) const;
  ir::Value from_bytes(std::string_view bytes, ir::Type type);

  const View& view_;
  const ir::Layout& layout_;
  ir::Body& body_;
};

}  // namespace wk::fir
