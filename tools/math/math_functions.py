"""The functions of the math library: their shapes, where to sample them, and their error bounds."""

from dataclasses import dataclass

# The ranges that an argument is drawn from, evenly. ANY draws its bits instead.
ANY = (0.0, 0.0)
Ranges = tuple[tuple[float, float], ...]
USUAL: Ranges = (ANY, (-1.0, 1.0), (-10.0, 10.0))
GROWTH: Ranges = (*USUAL, (-110.0, 110.0), (-750.0, 750.0))
ANGLES: Ranges = (*USUAL, (-1e5, 1e5), (-2e9, 2e9))
NEAR_ONE: Ranges = (*USUAL, (0.5, 2.0), (0.999, 1.001))
WAVES: Ranges = (*USUAL, (0.0, 100.0))
SMALL: Ranges = ((-1.0, 1.0), (-4.0, 4.0))


@dataclass(frozen=True)
class Function:
    name: str
    # A letter for the result, then for each parameter: r real, c complex, z complex as two reals,
    # i i32, l i64, and s for a source file and line.
    shape: str
    bound: float  # In ulps. With 0, the host's own function of this name must give the same bits.
    ranges: Ranges = USUAL
    single_name: str = ""  # For f32, unless it is the name and an f.
    reference: str = ""  # In C on _Float128, from a and b, unless libm has the function.
    # In C: the error counts in the ulps of this where it is larger than the result r.
    floor: str = "0"
    integers: tuple[int, int] = (-1200, 1200)
    finite_only: bool = False

    def name_for(self, bits: int) -> str:
        return self.name if bits == 64 else self.single_name or self.name + "f"


def flang(stem: str, shape: str, suffix: str = "") -> Function:
    return Function(f"_FortranA{stem}8{suffix}", shape, 0, ANGLES, f"_FortranA{stem}4{suffix}")


def amplitude(x: str, order: str) -> str:
    """Of a Bessel function, where it oscillates."""
    return f"fabsf128({x}) > abs({order}) + 0.5 ? 0.8 / sqrtf128(fabsf128({x})) : 0"


ERFC_SCALED = (
    "a < -26.628 ? (sizeof(T) == 4 ? FLT_MAX : DBL_MAX) : a < 100 ? expf128(a * a) * erfcf128(a)"
    " : (1 - (1 - (1.5 - (3.75 - 13.125 / a / a) / a / a) / a / a) / a / a / 2)"
    " / a / sqrtf128(M_PIf128)"
)
NORM = "cabsf128(r)"

FUNCTIONS = [
    *(Function(name, "rr", 1.5, GROWTH) for name in ("exp", "exp2")),
    *(Function(name, "rr", 1, GROWTH) for name in ("exp10", "sinh", "cosh")),
    *(Function(name, "rr", 1.5, GROWTH) for name in ("expm1", "tanh")),
    *(Function(name, "rr", 2.5, NEAR_ONE) for name in ("log", "log2")),
    *(Function(name, "rr", 1, NEAR_ONE) for name in ("log10", "log1p", "cbrt")),
    Function("pow", "rrr", 1.5, (*NEAR_ONE, (-1000.0, 1000.0))),
    Function("hypot", "rrr", 1),
    *(Function(name, "rr", 1, ANGLES) for name in ("sin", "cos")),
    Function("tan", "rr", 1.5, ANGLES),
    *(Function(name, "rr", 1, NEAR_ONE) for name in ("asin", "acos", "atan")),
    Function("atan2", "rrr", 1.5),
    *(Function(name, "rr", 1, NEAR_ONE) for name in ("asinh", "acosh", "atanh")),
    Function("erf", "rr", 1.5),
    Function("erfc", "rr", 2, (*USUAL, (0.0, 28.0))),
    Function(
        "_FortranAErfcScaled8",
        "rr",
        2.5,
        (*USUAL, (-30.0, 30.0)),
        "_FortranAErfcScaled4",
        ERFC_SCALED,
    ),
    Function("tgamma", "rr", 1.5, (*NEAR_ONE, (-190.0, 180.0))),
    Function("lgamma", "rr", 1, (*NEAR_ONE, (0.0, 3.0), (-200.0, 200.0)), floor="a < 0"),
    *(
        Function(name, "rr", 1.5, WAVES, floor=amplitude("a", name[1]))
        for name in ("j0", "j1", "y0", "y1")
    ),
    *(
        Function(name, "rir", 32, WAVES, floor=amplitude("b", "a"), integers=(-50, 50))
        for name in ("jn", "yn")
    ),
    *(Function(name, "rrr", 0, ANGLES) for name in ("fmod", "remainder", "nextafter")),
    Function("__powidf2", "rri", 0, NEAR_ONE, "__powisf2", integers=(-70, 70)),
    flang("ModReal", "rrrs"),
    flang("ModuloReal", "rrrs"),
    flang("Exponent", "ir", "_4"),
    flang("Exponent", "lr", "_8"),
    *(flang(stem, "rr") for stem in ("Fraction", "Spacing", "RRSpacing")),
    *(flang(stem, "rrl") for stem in ("Scale", "SetExponent")),
    Function("cabs", "rc", 1),
    Function("csqrt", "cc", 2),
    Function("clog", "cc", 1.5, NEAR_ONE),
    *(Function(name, "cc", 3, GROWTH) for name in ("cexp", "csin", "ccos", "csinh", "ccosh")),
    *(Function(name, "cc", 6, GROWTH) for name in ("ctan", "ctanh")),
    *(
        Function(name, "cc", 4, NEAR_ONE)
        for name in ("casin", "cacos", "casinh", "cacosh", "catan", "catanh")
    ),
    Function("__muldc3", "czz", 2, USUAL[1:], "__mulsc3", "a * b", NORM),
    Function("__divdc3", "czz", 1, USUAL, "__divsc3", "a / b", NORM),
    Function("cpow", "ccc", 40, SMALL, floor=NORM, finite_only=True),
    *(
        Function(
            f"_FortranAzpow{kind}",
            f"cc{letter}",
            32,
            SMALL,
            f"_FortranAcpow{kind}",
            "cpowf128(a, b)",
            NORM,
            (-10, 10),
            finite_only=True,
        )
        for kind, letter in (("i", "i"), ("k", "l"))
    ),
]
