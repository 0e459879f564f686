#!/usr/bin/python3
"""Writes src/mathlib/coefficients.h. It needs python3-mpmath.

Each polynomial interpolates its function at Chebyshev's nodes, which is within a bit or two of the
best, and has the fewest terms that meet its bound on the absolute error.
"""

import subprocess
from pathlib import Path
from typing import Callable

import mpmath as mp

OUTPUT = Path(__file__).resolve().parents[2] / "src/mathlib/coefficients.h"
Function = Callable[[mp.mpf], mp.mpf]
mp.mp.prec = 400

HEADER = """// Written by tools/math/generate_coefficients.py.
// A polynomial's lowest term comes first.
#pragma once

#include <cstdint>
#include <span>

namespace wk::mathlib {

// The sum of the three.
struct Constant {
  double high;
  double middle;
  double low;
};

struct Polynomial {
  std::span<const double> f32;
  std::span<const double> f64;
};
"""


def fit(function: Function, start: mp.mpf, end: mp.mpf, bits: int) -> list[mp.mpf]:
    # The ends are uneven, so that no node falls on a removable singularity in the middle.
    interval = [mp.mpf(start), end * (1 + mp.mpf(2) ** -40)]
    count = 2
    while True:
        terms = mp.chebyfit(function, interval, count)
        samples = [interval[0] + (end - start) * mp.mpf(2 * i + 1) / 2000 for i in (0, 500, 999)]
        if all(abs(mp.polyval(terms, x) - function(x)) < mp.ldexp(1, -bits) for x in samples):
            return list(reversed(terms))
        count += 1


def literal(number: mp.mpf, bits: int = 53) -> str:
    with mp.workprec(bits):
        digits, exponent = float(+number).hex().split("p")
    return f"{digits.rstrip('0').rstrip('.')}p{exponent}"


def parts(number: mp.mpf, count: int) -> str:
    words = []
    for _ in range(count):
        words.append(literal(number))
        number -= float.fromhex(words[-1])
    return "{" + ", ".join(words) + "}"


def constant(name: str, number: mp.mpf) -> str:
    return f"inline constexpr Constant k{name}{parts(+number, 3)};"


def polynomial(
    name: str,
    meaning: str,
    function: Function,
    start: mp.mpf,
    end: mp.mpf,
    f64_bits: int,
    f32_bits: int = 0,
) -> str:
    lines = [f"\n// {meaning}"]
    for suffix, precision, bits in (("F32", 24, f32_bits), ("F64", 53, f64_bits)):
        if bits:
            terms = ", ".join(literal(t, precision) for t in fit(function, start, end, bits))
            lines.append(f"inline constexpr double k{name}{suffix}[] = {{{terms}}};")
    single = f"k{name}F32" if f32_bits else "{}"
    return "\n".join([*lines, f"inline constexpr Polynomial k{name}{{{single}, k{name}F64}};"])


def wide_series(name: str, meaning: str, function: Function) -> str:
    terms = ", ".join(parts(t, 2) for t in fit(of_square(function), 0, 64, 64))
    return (
        f"\n// {meaning}, in x^2\ninline constexpr Constant k{name}Terms[] = {{{terms}}};\n"
        f"inline constexpr std::span<const Constant> k{name} = k{name}Terms;"
    )


def of_square(function: Function) -> Function:
    return lambda square: function(mp.sqrt(square))


def flattened_erfc(t: mp.mpf) -> mp.mpf:
    x = 4 * (1 + t) / (1 - t)
    return (1 + 2 * x) * mp.exp(x * x) * mp.erfc(x) - 1


def stirling(inverse: mp.mpf) -> mp.mpf:
    x = 1 / inverse
    series = mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2
    return (series * x - mp.mpf(1) / 12) * x * x


def lgamma_near(zero: int) -> list[str]:
    slope = mp.digamma(zero)
    return [
        polynomial(
            f"LgammaAt{zero}",
            f"(lgamma({zero} + x) / x - slope) / x",
            lambda x: (mp.loggamma(zero + x) / x - slope) / x,
            -0.125,
            0.125,
            55,
        ),
        constant(f"LgammaSlopeAt{zero}", slope),
    ]


def bessel(n: int) -> list[str]:
    def wave(x: mp.mpf) -> mp.mpc:
        turn = mp.expj((2 * n + 1) * mp.pi / 4 - x)
        return mp.mpc(mp.besselj(n, x), mp.bessely(n, x)) * turn * mp.sqrt(mp.pi * x / 2)

    def regular(x: mp.mpf) -> mp.mpf:
        singular = 2 / mp.pi * (mp.log(x) * mp.besselj(n, x) - n / x)
        return (mp.bessely(n, x) - singular) / x**n

    over = " / x" * n
    return [
        wide_series(f"BesselJ{n}", f"J{n}(x){over}", lambda x: mp.besselj(n, x) / x**n),
        wide_series(f"BesselY{n}", f"Y{n}(x){over} without its singular terms", regular),
        polynomial(
            f"Modulus{n}",
            "(modulus * sqrt(pi x / 2) - 1) x^2, in 1 / x^2",
            of_square(lambda u: (abs(wave(1 / u)) - 1) / u**2),
            0,
            1 / 64,
            52,
        ),
        polynomial(
            f"Phase{n}",
            "The phase beyond its term in 1 / x, times x^3, in 1 / x^2",
            of_square(lambda u: (mp.arg(wave(1 / u)) / u - (4 * n - 1) / 8) / u**2),
            0,
            1 / 64,
            52,
        ),
    ]


def two_over_pi() -> str:
    with mp.workprec(1400):
        words = [int(mp.ldexp(2 / mp.pi, 64 * i)) % 2**64 for i in range(20)]
    return (
        "\n// 2 / pi in fixed point, from a word of zeros before the point.\n"
        f"inline constexpr uint64_t kTwoOverPiBits[] = {{{', '.join(map(hex, words))}}};"
    )


def main() -> None:
    quarter = 0.8**2
    lines = [
        HEADER,
        constant("Ln2", mp.ln2),
        constant("Ln10", mp.ln10),
        constant("Log2E", 1 / mp.ln2),
        constant("Log10E", 1 / mp.ln10),
        constant("HalfPi", mp.pi / 2),
        constant("HalfLogTwoPi", mp.log(2 * mp.pi) / 2),
        constant("TwoThirds", mp.mpf(2) / 3),
        constant("Twelfth", mp.mpf(1) / 12),
        polynomial(
            "Exp",
            "(e^x - 1 - x) / x^2",
            lambda x: (mp.expm1(x) - x) / x**2,
            -0.347,
            0.347,
            55,
            26,
        ),
        polynomial(
            "Log",
            "(2 atanh(x) - 2x - 2/3 x^3) / x^5, in x^2",
            of_square(lambda x: (2 * mp.atanh(x) - 2 * x - 2 * x**3 / 3) / x**5),
            0,
            0.0295,
            55,
            23,
        ),
        polynomial(
            "Sin",
            "(sin(x) - x) / x^3, in x^2",
            of_square(lambda x: (mp.sin(x) - x) / x**3),
            0,
            quarter,
            56,
            27,
        ),
        polynomial(
            "Cos",
            "(cos(x) - 1 + x^2 / 2) / x^4, in x^2",
            of_square(lambda x: (mp.cos(x) - 1 + x * x / 2) / x**4),
            0,
            quarter,
            56,
            27,
        ),
        polynomial(
            "Atan",
            "(atan(x) - x) / x^3, in x^2",
            of_square(lambda x: (mp.atan(x) - x) / x**3),
            0,
            0.1716,
            54,
            25,
        ),
        polynomial(
            "Erf", "erf(x) / x - 1, in x^2", of_square(lambda x: mp.erf(x) / x - 1), 0, 1, 56, 27
        ),
        polynomial(
            "ErfcScaled",
            "(1 + 2x) e^(x^2) erfc(x) - 1, in (x - 4) / (x + 4)",
            flattened_erfc,
            -1,
            1,
            56,
            27,
        ),
        polynomial(
            "Stirling",
            "Stirling's series beyond 1 / 12x, times x^3, in 1 / x^2",
            of_square(stirling),
            0,
            1 / 64,
            56,
        ),
        *lgamma_near(1),
        *lgamma_near(2),
        *bessel(0),
        *bessel(1),
        two_over_pi(),
        "\n}  // namespace wk::mathlib\n",
    ]
    OUTPUT.write_text("\n".join(lines))
    subprocess.run(["/usr/lib/llvm-22/bin/clang-format", "-i", OUTPUT], check=True)


if __name__ == "__main__":
    main()
