// FIR, in one of its versions, for the parser and the printer.
#pragma once

#include <tsl/robin_map.h>

#include "fir/directives.h"
#include "fir/type_syntax.h"
#include "support/source.h"

namespace wk::fir {

// By the first word that only one version has. A file with none is taken to be current.
Version detect_version(const Source& source);

// It reads the operations of both versions. Its own decides only where a spelling has two meanings.
class Dialect final : public mlir::Dialect {
 public:
  explicit Dialect(Version version);

  std::span<const mlir::OpSyntax> operations() const override { return operations_; }
  std::optional<uint16_t> find_operation(std::string_view name) const override;
  std::span<const mlir::Directive> directives() const override { return kDirectives; }
  void complete(mlir::Parser& parser) override;
  Type parse_type(mlir::Parser& parser, std::string_view name) override {
    return types_.parse(parser, name);
  }
  mlir::Attribute parse_attribute(mlir::Parser& parser, std::string_view name) override;
  void print_type(mlir::Printer& printer, Type type) override { types_.print(printer, type); }

 private:
  std::vector<mlir::OpSyntax> operations_;
  tsl::robin_map<std::string_view, uint16_t> kinds_;
  TypeSyntax types_;
};

}  // namespace wk::fir
