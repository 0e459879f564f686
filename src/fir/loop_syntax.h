// The directives for the heads of loops, which define the arguments of their bodies.
#pragma once

#include "mlir/dialect.h"

namespace wk::fir {

// `%i = %lower`
void parse_induction(mlir::Parser& parser);
void print_induction(mlir::Printer& out, const mlir::OpInfo& op);
// `%go = %initial`
void parse_go_on(mlir::Parser& parser);
void print_go_on(mlir::Printer& out, const mlir::OpInfo& op);
// `reduce(#fir.reduce_attr<add> -> %sum : type, ...)`
void parse_reductions(mlir::Parser& parser);
void print_reductions(mlir::Printer& out, const mlir::OpInfo& op);
// `iter_args(%x = %initial, ...) -> (types)`
void parse_carried(mlir::Parser& parser);
void print_carried(mlir::Printer& out, const mlir::OpInfo& op);
// `-> (types)`
void parse_results(mlir::Parser& parser);
void print_results(mlir::Printer& out, const mlir::OpInfo& op);
// `(%i, %j)`
void parse_indices(mlir::Parser& parser);
void print_indices(mlir::Printer& out, const mlir::OpInfo& op);
// `local(@recipe %x -> %own, ... : types) reduce(byref @recipe #operator %y -> %own, ... : types)`
void parse_localities(mlir::Parser& parser);
void print_localities(mlir::Printer& out, const mlir::OpInfo& op);

}  // namespace wk::fir
