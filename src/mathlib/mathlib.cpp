#include "mathlib/mathlib.h"

#include <algorithm>

#include "ir/each_function.h"
#include "ir/fold_float.h"
#include "mathlib/catalog.h"

namespace wk::mathlib {
namespace {

using ir::GlobalId;
using ir::Op;
using ir::Type;
using ir::Value;

constexpr std::string_view kIntrinsicPrefix = "llvm.";

// On x86-64 a complex f32 is a vector. One of f64 is two parameters, or a structure as a result.
bool has_signature(const Match& match, const ir::Signature& signature, ir::Layout& layout) {
  const Type real = match.real;
  std::vector<Type> types;
  for (const char letter : match.entry.shape) {
    if (letter == 'c' && real == ir::kF32) {
      types.push_back(Type::vector(real, 2));
    } else if (letter == 'c' && types.empty()) {
      types.push_back(layout.structure(std::array{real, real}));
    } else if (letter == 'c' || letter == 'r') {
      types.insert(types.end(), letter == 'c' ? 2 : 1, real);
    } else if (letter == 'p') {
      types.push_back(Type::pointer(AddressSpace::flat));
    } else {
      types.push_back(letter == 'v' ? ir::kVoid : letter == 'l' ? ir::kI64 : ir::kI32);
    }
  }
  return !signature.variadic && signature.result.type == types[0] &&
         std::ranges::equal(signature.parameters, std::span(types).subspan(1), {},
                            &ir::Parameter::type);
}

Expr lane_of(Expr x, unsigned lane) {
  if (!x.type().is_vector()) return x;
  return x.writer->emit(Op::extractelement, x.type().element(), {x, x.constant(ir::kI32, lane)});
}

bool is_math(Op op) { return op == Op::frem || (op >= Op::exp && op <= Op::cos); }

enum class Extent : uint8_t { intrinsics, missing_operations, everything };

class Supplier {
 public:
  Supplier(ir::Module& module, Extent extent)
      : module_(module), library_(module), extent_(extent), roles_(module.globals.size()) {}

  void run() {
    const auto found =
        ir::find_operations(module_, [](Op op) { return is_math(op) || op == Op::call; });
    for (GlobalId id{0}; id.id < roles_.size(); ++id.id) {
      if (!module_.globals[id].function || module_.globals[id].function->is_defined()) continue;
      if (module_.globals[id].name.starts_with(kIntrinsicPrefix)) {
        roles_[id].intrinsic = entry_of_intrinsic(module_.globals[id]);
      } else if (extent_ == Extent::everything) {
        define(id);
      }
    }
    for (GlobalId id{0}; id.id < found.size(); ++id.id) {
      if (!found[id].empty()) rewrite(module_.globals[id].function->body, found[id]);
    }
  }

 private:
  struct Role {
    const Entry* intrinsic = nullptr;
    bool ignores_pointers = false;
  };

  // Of "llvm.tan.f64" and the like, which are calls in the IR.
  static const Entry* entry_of_intrinsic(const ir::Global& global) {
    const std::string_view name = std::string_view(global.name).substr(kIntrinsicPrefix.size());
    const std::optional<Match> match = find_entry(name.substr(0, name.find('.')));
    if (!match) return nullptr;
    const ir::Signature& signature = global.function->signature;
    const Type type = signature.result.type;
    const size_t count = signature.parameters.size();
    const bool fits =
        type.is_float() && type.width() <= 64 &&
        match->entry.shape == std::string(count + 1, 'r') &&
        std::cmp_equal(std::ranges::count(signature.parameters, type, &ir::Parameter::type), count);
    return fits ? &match->entry : nullptr;
  }

  void define(GlobalId id) {
    ir::Function& function = *module_.globals[id].function;
    const std::optional<Match> match = find_entry(module_.globals[id].name);
    if (!match || !has_signature(*match, function.signature, module_.layout)) return;
    const auto definition = [&](Writer& writer, const Exprs& parameters) {
      Exprs arguments;
      for (const Expr& parameter : parameters) {
        for (unsigned lane = 0; lane < parameter.type().lanes() && !parameter.type().is_pointer();
             ++lane)
          arguments.push_back(lane_of(parameter, lane));
      }
      const Exprs results = match->entry(arguments, match->real);
      const Type type = function.signature.result.type;
      return type.is_vector() ? Exprs{writer.emit(Op::build, type, results)} : results;
    };
    library_.define(function, definition, module_.globals[id].location);
    module_.globals[id].linkage = ir::Linkage::internal;
    module_.globals[id].visibility = ir::Visibility::default_visibility;
    roles_[id].ignores_pointers = true;
  }

  // The name of the function that must stand in for the operation, if any.
  std::string_view replacement_of(const ir::Body& body, Value v) const {
    const Op op = body.op(v);
    const Type real = body.type(v).element();
    if (real.width() > 64 || extent_ == Extent::intrinsics) return {};
    const bool is_thorough = extent_ == Extent::everything;
    const bool is_inaccurate = is_thorough && !body.flags(v).has(ir::Flag::afn);
    if (op == Op::frem) return is_thorough ? "fmod" : "";
    if (real != ir::kF64 && !is_inaccurate) return {};
    if (op == Op::powi) return body.op(body.operand(v, 1)) == Op::constant ? "" : "__powidf2";
    const bool is_native = op == Op::exp || op == Op::exp2 || op == Op::log || op == Op::log2;
    if (is_native && real != ir::kF64) return {};
    return ir::name_of(op).substr(kIntrinsicPrefix.size());
  }

  void rewrite(ir::Body& body, std::span<const Value> operations) {
    bool changed = false;
    for (const Value v : operations) {
      if (!body.block_of(v)) continue;
      const Entry* entry = nullptr;
      if (is_math(body.op(v))) {
        const std::string_view name = replacement_of(body, v);
        if (!name.empty()) entry = &find_entry(name)->entry;
      } else if (body.op(body.operand(v, 0)) == Op::global_address) {
        const Role& role = roles_[body.global(body.operand(v, 0))];
        if (role.ignores_pointers) drop_pointers(body, v);
        entry = role.intrinsic;
      }
      if (entry != nullptr) replace(body, v, *entry);
      changed |= entry != nullptr;
    }
    if (changed) body.resolve_replacements();
  }

  static void drop_pointers(ir::Body& body, Value call) {
    for (Value& argument : body.operands(call).subspan(1)) {
      if (body.type(argument).is_pointer()) argument = body.zero(body.type(argument));
    }
  }

  void replace(ir::Body& body, Value v, const Entry& entry) {
    Writer writer{library_, ir::Builder(body)};
    writer.builder.move_before(v);
    const Type type = body.type(v);
    const Type real = type.element() == ir::kF64 ? ir::kF64 : ir::kF32;
    const std::span<const Value> operands =
        body.operands(v).subspan(body.op(v) == Op::call ? 1 : 0);
    if (body.op(v) == Op::pow && body.op(operands[1]) == Op::constant &&
        ir::float_value(type, body.imm(operands[1])) == 2) {
      const Expr base = writer.wrap(body.resolved(operands[0]));
      return body.replace(v, (base * base).value);
    }
    Exprs lanes;
    for (unsigned lane = 0; lane < type.lanes(); ++lane) {
      Exprs arguments;
      for (const Value operand : operands) {
        const Expr argument = lane_of(writer.wrap(body.resolved(operand)), lane);
        arguments.push_back(argument.to(argument.type().is_float() ? real : ir::kI32));
      }
      const Exprs result = library_.call(entry.name, arguments, [&](Writer&, const Exprs& numbers) {
        return entry(numbers, real);
      });
      lanes.push_back(result[0].to(type.element()));
    }
    body.replace(v, type.is_vector() ? writer.emit(Op::build, type, lanes).value : lanes[0].value);
  }

  ir::Module& module_;
  Library library_;
  Extent extent_;
  Table<GlobalId, Role> roles_;  // Of the module's own globals.
};

}  // namespace

void supply(ir::Module& module) { Supplier(module, Extent::everything).run(); }
void supply_missing_operations(ir::Module& module) {
  Supplier(module, Extent::missing_operations).run();
}
void supply_intrinsics(ir::Module& module) { Supplier(module, Extent::intrinsics).run(); }

}  // namespace wk::mathlib
