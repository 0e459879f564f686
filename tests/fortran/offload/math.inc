y(1:12) = [sin(9*x), cos(9*x), tan(x), asin(x), acos(x), atan(x), atan2(x, 1 - 2*x), sinh(x), &
           cosh(x), tanh(x), asinh(x), acosh(1 + x)]
y(13:24) = [atanh(x), exp(x), log(x), log10(x), sqrt(x), x**x, x**int(9*x), hypot(x, 2*x), &
            erf(x), erfc(x), erfc_scaled(x), gamma(x)]
y(25:34) = [log_gamma(x), bessel_j0(x), bessel_y1(x), mod(7*x, 1 + x/9), modulo(-7*x, 1 + x/9), &
            anint(9*x) + nint(9*x) + floor(9*x), sign(x, 1 - 2*x) + dim(x, x*x), &
            fraction(x) + exponent(x), scale(x, 3), spacing(x) + nearest(x, x)]
