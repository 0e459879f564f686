#include "mathlib/expr.h"

#include "ir/fold_float.h"

namespace wk::mathlib {
namespace {

using ir::BlockId;
using ir::Op;
using ir::Predicate;
using ir::Type;

// A name that no source language can give.
constexpr std::string_view kPrefix = "wavekiln.math.";

std::pair<Expr, Expr> resolve(const Operand& a, const Operand& b) {
  return {a.beside(b.expr), b.beside(a.expr)};
}

Expr binary(Op on_floats, Op on_integers, const Operand& a, const Operand& b) {
  const auto [x, y] = resolve(a, b);
  return apply(x.type().is_float() ? on_floats : on_integers, x, {y});
}

Expr compare(Predicate on_floats, Predicate on_integers, const Operand& a, const Operand& b) {
  const auto [x, y] = resolve(a, b);
  const bool is_float = x.type().is_float();
  return x.writer->emit(is_float ? Op::fcmp : Op::icmp, ir::kI1, {x, y},
                        static_cast<uint64_t>(is_float ? on_floats : on_integers));
}

}  // namespace

Type Expr::type() const { return writer->builder.body().type(value); }

Expr Expr::constant(Type type, double number) const {
  const uint64_t bits = type.is_float() ? ir::float_bits(type, number)
                                        : static_cast<int64_t>(number) & low_bits(type.width());
  return writer->wrap(writer->builder.body().constant(type, bits));
}

Expr Expr::with_bits(uint64_t bits) const {
  return writer->wrap(writer->builder.body().constant(type(), bits));
}

Expr Expr::as(Type other) const { return writer->emit(Op::bitcast, other, {*this}); }

Expr Expr::to(Type other) const {
  const Type own = type();
  if (own == other) return *this;
  const bool grows = other.width() > own.width();
  Op op = own.is_float() ? Op::fptosi_sat : Op::sitofp;
  if (own.is_float() && other.is_float()) op = grows ? Op::fpext : Op::fptrunc;
  if (own.is_integer() && other.is_integer())
    op = !grows ? Op::trunc : own == ir::kI1 ? Op::zext : Op::sext;
  return writer->emit(op, other, {*this});
}

Expr Writer::emit(Op op, Type type, ir::List<Expr> operands, uint64_t imm) {
  std::vector<ir::Value> values;
  for (const Expr& operand : operands) values.push_back(operand.value);
  return wrap(builder.emit(op, type, values, imm));
}

Type Library::define(ir::Function& function, const Definition& definition, Location location) {
  ir::Body& body = function.body = {};
  Writer writer{*this, ir::Builder(body)};
  Exprs parameters;
  for (const ir::Parameter& parameter : function.signature.parameters)
    parameters.push_back(writer.wrap(body.add_argument(parameter.type, location)));
  writer.builder.set_location(location);
  writer.builder.move_to_end(body.add_block());
  Exprs results = definition(writer, parameters);
  if (results.size() > 1) {
    std::vector<Type> types;
    for (const Expr& result : results) types.push_back(result.type());
    results = {writer.emit(Op::build, module.layout.structure(types), results)};
  }
  writer.emit(Op::ret, ir::kVoid, results);
  return results.empty() ? ir::kVoid : results[0].type();
}

Exprs Library::call(std::string_view name, const Exprs& arguments, const Definition& definition) {
  Writer& writer = *arguments[0].writer;
  const std::string full_name = fmt::format("{}{}.f{}", kPrefix, name, arguments[0].type().width());
  if (!globals_.contains(full_name)) {
    auto function = std::make_unique<ir::Function>();
    for (const Expr& argument : arguments)
      function->signature.parameters.push_back({argument.type()});
    const Location location = writer.builder.location();
    function->signature.result.type = define(*function, definition, location);
    globals_[full_name] = module.globals.add({.name = full_name,
                                              .location = location,
                                              .linkage = ir::Linkage::internal,
                                              .function = std::move(function)});
  }
  const ir::GlobalId id = globals_[full_name];
  const Type type =
      module.signatures.emplace_back(module.globals[id].function->signature).result.type;
  Exprs operands{
      writer.wrap(writer.builder.body().global_address(Type::pointer(AddressSpace::flat), id))};
  operands.insert(operands.end(), arguments.begin(), arguments.end());
  const Expr result = writer.emit(Op::call, type, operands, module.signatures.size() - 1);
  if (!type.is_aggregate()) return {result};
  Exprs fields;
  for (uint64_t i = 0; i < module.layout.member_count(type); ++i)
    fields.push_back(writer.emit(Op::extractvalue, module.layout.member(type, i), {result}, i));
  return fields;
}

Expr Library::table(Writer& writer, std::string_view name, std::span<const uint64_t> words) {
  const std::string full_name = fmt::format("{}{}", kPrefix, name);
  if (!globals_.contains(full_name)) {
    const Type type = module.layout.array(ir::kI64, words.size());
    globals_[full_name] = module.globals.add(
        {.name = full_name,
         .linkage = ir::Linkage::internal,
         .space = AddressSpace::constant,
         .type = type,
         .initializer = module.constants.data(
             type, {reinterpret_cast<const uint8_t*>(words.data()), words.size_bytes()}),
         .is_constant = true});
  }
  return writer.wrap(writer.builder.body().global_address(Type::pointer(AddressSpace::constant),
                                                          globals_[full_name]));
}

Expr apply(Op op, Expr first, ir::List<Operand> rest) {
  Exprs operands{first};
  for (const Operand& operand : rest) operands.push_back(operand.beside(first));
  return first.writer->emit(op, first.type(), operands);
}

Expr operator+(Operand a, Operand b) { return binary(Op::fadd, Op::add, a, b); }
Expr operator-(Operand a, Operand b) { return binary(Op::fsub, Op::sub, a, b); }
Expr operator*(Operand a, Operand b) { return binary(Op::fmul, Op::mul, a, b); }
Expr operator/(Operand a, Operand b) { return binary(Op::fdiv, Op::sdiv, a, b); }
Expr operator&(Operand a, Operand b) { return binary({}, Op::bit_and, a, b); }
Expr operator|(Operand a, Operand b) { return binary({}, Op::bit_or, a, b); }
Expr operator^(Operand a, Operand b) { return binary({}, Op::bit_xor, a, b); }
Expr operator<<(Operand a, Operand b) { return binary({}, Op::shl, a, b); }
Expr operator>>(Operand a, Operand b) { return binary({}, Op::lshr, a, b); }
Expr operator-(Expr x) { return x.type().is_float() ? apply(Op::fneg, x) : 0 - x; }
Expr operator!(Expr condition) { return condition ^ 1; }
Expr operator==(Operand a, Operand b) { return compare(Predicate::f_oeq, Predicate::eq, a, b); }
Expr operator!=(Operand a, Operand b) { return compare(Predicate::f_une, Predicate::ne, a, b); }
Expr operator<(Operand a, Operand b) { return compare(Predicate::f_olt, Predicate::slt, a, b); }
Expr operator<=(Operand a, Operand b) { return compare(Predicate::f_ole, Predicate::sle, a, b); }
Expr is_below_unsigned(Expr a, Expr b) { return compare({}, Predicate::ult, a, b); }

Expr select(Expr condition, Operand a, Operand b) {
  const auto [x, y] = resolve(a, b);
  return condition.writer->emit(Op::select, x.type(), {condition, x, y});
}

void trap_if(Expr condition) {
  const auto trap = [&] {
    condition.writer->emit(Op::trap, ir::kVoid, {});
    return Exprs{};
  };
  branch_on_fields(condition, trap, [] { return Exprs{}; });
}

Exprs branch_on_fields(Expr condition, const std::function<Exprs()>& then,
                       const std::function<Exprs()>& otherwise) {
  ir::Builder& builder = condition.writer->builder;
  ir::Body& body = builder.body();
  std::array arms{body.add_block(), body.add_block()};
  const BlockId join = body.add_block();
  builder.cond_br(condition.value, arms[0], arms[1]);
  std::array<Exprs, 2> results;
  for (const size_t arm : {0, 1}) {
    builder.move_to_end(arms[arm]);
    results[arm] = arm == 0 ? then() : otherwise();
    arms[arm] = builder.block();
    builder.br(join);
  }
  builder.move_to_end(join);
  for (size_t i = 0; i < results[0].size(); ++i) {
    Expr& field = results[0][i];
    field.value =
        builder.emit_with_blocks(Op::phi, field.type(), {field.value, results[1][i].value}, arms);
  }
  return results[0];
}

Exprs loop_on_fields(const Exprs& start, const std::function<Expr(const Exprs&)>& goes_on,
                     const std::function<Exprs(const Exprs&)>& step) {
  Writer& writer = *start[0].writer;
  ir::Builder& builder = writer.builder;
  ir::Body& body = builder.body();
  const BlockId before = builder.block();
  const BlockId header = body.add_block();
  const BlockId inside = body.add_block();
  const BlockId after = body.add_block();
  builder.br(header);
  builder.move_to_end(header);
  Exprs state;
  for (const Expr& field : start)
    state.push_back(writer.emit(Op::phi, field.type(), {field, field}));
  builder.cond_br(goes_on(state).value, inside, after);
  builder.move_to_end(inside);
  const Exprs next = step(state);
  for (size_t i = 0; i < state.size(); ++i) {
    body.operands(state[i].value)[1] = next[i].value;
    body.set_blocks(state[i].value, {before, builder.block()});
  }
  builder.br(header);
  builder.move_to_end(after);
  return state;
}

}  // namespace wk::mathlib
