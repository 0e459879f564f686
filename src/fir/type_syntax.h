// Reads and writes FIR's types, and checks what each may hold.
#pragma once

#include <vector>

#include "fir/ops.h"
#include "fir/types.h"
#include "mlir/parser.h"
#include "mlir/printer.h"

namespace wk::fir {

class TypeSyntax {
 public:
  explicit TypeSyntax(Version version) : version_(version) {}

  // After `!name`. None if the type is not FIR's.
  Type parse(mlir::Parser& parser, std::string_view name);
  void print(mlir::Printer& out, Type type);

 private:
  struct Record {
    std::vector<std::string_view> bodies;  // As the source has written them.
    uint32_t printed_in = 0;               // The last outermost record that showed its body.
  };

  Type parse_record(mlir::Parser& parser);
  void parse_body(mlir::Parser& parser, Type type);
  void print_record(mlir::Printer& out, Type type);
  Record& record(Type type);

  Version version_;
  std::vector<Record> records_;  // By type.
  uint32_t outermost_ = 0;
  unsigned depth_ = 0;
};

}  // namespace wk::fir
