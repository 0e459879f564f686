"""The 8-bit floats, as tables from their definitions."""

import numpy as np


def float8_values(kind, target):
    """The number that each of the 256 bytes stands for."""
    fraction_bits = {"fp8": 3, "bf8": 2}[kind]
    is_fnuz = target == "gfx942"
    byte = np.arange(256)
    exponent, fraction = (byte & 127) >> fraction_bits, byte % 2**fraction_bits / 2**fraction_bits
    bias = 2 ** (6 - fraction_bits) - 1 + is_fnuz
    values = ((exponent > 0) + fraction) * 2.0 ** (np.maximum(exponent, 1) - bias)
    if is_fnuz:
        values[128] = np.nan
    elif kind == "fp8":
        values[[127, 255]] = np.nan
    else:
        values[exponent == 31] = np.where(fraction[exponent == 31] == 0, np.inf, np.nan)
    return np.where(byte < 128, values, -values)
