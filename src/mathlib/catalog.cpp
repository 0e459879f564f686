#include "mathlib/catalog.h"

#include "mathlib/complex.h"
#include "mathlib/exact.h"
#include "mathlib/exponential.h"
#include "mathlib/special.h"
#include "mathlib/trigonometric.h"

namespace wk::mathlib {
namespace {

using ir::Op;

template <class Result, class Only>
Exprs call(Result (*function)(Only), const Exprs& arguments) {
  return fields_of(function(record_of<Only>(arguments)));
}

template <class Result, class First, class Second>
Exprs call(Result (*function)(First, Second), const Exprs& arguments) {
  const std::span rest = std::span(arguments).subspan(kFieldCount<First>);
  return fields_of(function(record_of<First>(arguments), record_of<Second>(rest)));
}

template <auto kFunction>
Exprs with(const Exprs& arguments) {
  return call(kFunction, arguments);
}

template <Op kOp>
Exprs operation(const Exprs& arguments) {
  return {arguments[0].writer->emit(kOp, arguments[0].type(), arguments)};
}

template <Op kOp>
Expr to_long(Expr x) {
  return apply(kOp, x).to(ir::kI64);
}

template <unsigned kBits>
Expr exponent_as(Expr x) {
  return exponent(x, ir::Type::integer(kBits));
}

constexpr bool kInDouble = true;

constexpr Entry kEntries[] = {
    {"exp", "rr", with<exp>},
    {"exp2", "rr", with<exp2>},
    {"exp10", "rr", with<exp10>},
    {"expm1", "rr", with<expm1>},
    {"log", "rr", with<log>},
    {"log2", "rr", with<log2>},
    {"log10", "rr", with<log10>},
    {"log1p", "rr", with<log1p>},
    {"pow", "rrr", with<pow>},
    {"cbrt", "rr", with<cbrt>},
    {"hypot", "rrr", with<hypot>},
    {"sin", "rr", with<sin>},
    {"cos", "rr", with<cos>},
    {"tan", "rr", with<tan>},
    {"asin", "rr", with<asin>},
    {"acos", "rr", with<acos>},
    {"atan", "rr", with<atan>},
    {"atan2", "rrr", with<atan2>},
    {"sinh", "rr", with<sinh>},
    {"cosh", "rr", with<cosh>},
    {"tanh", "rr", with<tanh>},
    {"asinh", "rr", with<asinh>},
    {"acosh", "rr", with<acosh>},
    {"atanh", "rr", with<atanh>},
    {"erf", "rr", with<erf>},
    {"erfc", "rr", with<erfc>},
    {"tgamma", "rr", with<tgamma>, {}, kInDouble},
    {"lgamma", "rr", with<lgamma>, {}, kInDouble},
    {"j0", "rr", with<j0>, {}, kInDouble},
    {"j1", "rr", with<j1>, {}, kInDouble},
    {"y0", "rr", with<y0>, {}, kInDouble},
    {"y1", "rr", with<y1>, {}, kInDouble},
    {"jn", "rir", with<jn>, {}, kInDouble},
    {"yn", "rir", with<yn>, {}, kInDouble},

    {"fmod", "rrr", with<fmod>},
    {"remainder", "rrr", with<remainder>},
    {"nextafter", "rrr", with<nextafter>},
    {"lround", "lr", with<to_long<Op::round>>},
    {"llround", "lr", with<to_long<Op::round>>},
    {"lrint", "lr", with<to_long<Op::rint>>},
    {"llrint", "lr", with<to_long<Op::rint>>},
    {"sqrt", "rr", operation<Op::sqrt>},
    {"fabs", "rr", operation<Op::fabs>},
    {"floor", "rr", operation<Op::floor>},
    {"ceil", "rr", operation<Op::ceil>},
    {"trunc", "rr", operation<Op::ftrunc>},
    {"round", "rr", operation<Op::round>},
    {"rint", "rr", operation<Op::rint>},
    {"nearbyint", "rr", operation<Op::rint>},
    {"copysign", "rrr", operation<Op::copysign>},
    {"fmin", "rrr", operation<Op::minnum>},
    {"fmax", "rrr", operation<Op::maxnum>},
    {"fma", "rrrr", operation<Op::fma>},
    {"ldexp", "rri", operation<Op::ldexp>},
    {"scalbn", "rri", operation<Op::ldexp>},

    {"cabs", "rc", with<cabs>},
    {"carg", "rc", with<carg>},
    {"csqrt", "cc", with<csqrt>},
    {"cexp", "cc", with<cexp>},
    {"clog", "cc", with<clog>},
    {"cpow", "ccc", with<cpow>, {}, kInDouble},
    {"csin", "cc", with<csin>},
    {"ccos", "cc", with<ccos>},
    {"ctan", "cc", with<ctan>},
    {"csinh", "cc", with<csinh>},
    {"ccosh", "cc", with<ccosh>},
    {"ctanh", "cc", with<ctanh>},
    {"casin", "cc", with<casin>, {}, kInDouble},
    {"cacos", "cc", with<cacos>, {}, kInDouble},
    {"catan", "cc", with<catan>, {}, kInDouble},
    {"casinh", "cc", with<casinh>, {}, kInDouble},
    {"cacosh", "cc", with<cacosh>, {}, kInDouble},
    {"catanh", "cc", with<catanh>, {}, kInDouble},

    {"__muldc3", "crrrr", with<cmul>, "__mulsc3"},
    {"__divdc3", "crrrr", with<cdiv>, "__divsc3"},
    {"__powidf2", "rri", with<powi>, "__powisf2"},

    {"_FortranAzpowi", "cci", with<cpowi>, "_FortranAcpowi"},
    {"_FortranAzpowk", "ccl", with<cpowi>, "_FortranAcpowk"},
    {"_FortranAModReal8", "rrrpi", with<mod>, "_FortranAModReal4"},
    {"_FortranAModuloReal8", "rrrpi", with<modulo>, "_FortranAModuloReal4"},
    {"_FortranAExponent8_4", "ir", with<exponent_as<32>>, "_FortranAExponent4_4"},
    {"_FortranAExponent8_8", "lr", with<exponent_as<64>>, "_FortranAExponent4_8"},
    {"_FortranAFraction8", "rr", with<fraction>, "_FortranAFraction4"},
    {"_FortranAScale8", "rrl", with<scale>, "_FortranAScale4"},
    {"_FortranASetExponent8", "rrl", with<set_exponent>, "_FortranASetExponent4"},
    {"_FortranASpacing8", "rr", with<spacing>, "_FortranASpacing4"},
    {"_FortranARRSpacing8", "rr", with<rrspacing>, "_FortranARRSpacing4"},
    {"_FortranAErfcScaled8", "rr", with<erfc_scaled>, "_FortranAErfcScaled4"},
    // Flang's inline NEAREST raises IEEE flags, which a kernel does not have, and checks S.
    {"_FortranAMapException", "ii", [](const Exprs& flags) { return flags; }},
    {"_FortranAferaiseexcept", "vi", [](const Exprs&) { return Exprs{}; }},
    {"_FortranAReportFatalUserError", "vppi",
     [](const Exprs& line) {
       line[0].writer->emit(Op::trap, ir::kVoid, {});
       return Exprs{};
     }},
};

}  // namespace

Exprs Entry::operator()(Exprs arguments, ir::Type real) const {
  const auto convert = [](Exprs& numbers, ir::Type type) {
    for (Expr& number : numbers) {
      if (number.type().is_float()) number = number.to(type);
    }
  };
  convert(arguments, needs_double || real == ir::kF64 ? ir::kF64 : ir::kF32);
  Exprs results = write(arguments);
  convert(results, real);
  return results;
}

std::optional<Match> find_entry(std::string_view name) {
  const std::string_view stem = name.ends_with('f') ? name.substr(0, name.size() - 1) : "";
  for (const Entry& entry : kEntries) {
    if (name == entry.name) return Match{entry, ir::kF64};
    if (entry.single_name.empty() ? stem == entry.name : name == entry.single_name)
      return Match{entry, ir::kF32};
  }
  return std::nullopt;
}

}  // namespace wk::mathlib
