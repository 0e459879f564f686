#version 450
// The trigonometric, hyperbolic and exponential functions.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 64) in;

void main() {
  float x = f[ID], y = f[ID + 256];
  put4(4 * ID, vec4(sin(3 * x), cos(3 * x), tan(x), degrees(x)));
  put4(4 * ID + 1, vec4(asin(x), acos(x), atan(5 * x), atan(y, x)));
  put4(4 * ID + 2, vec4(sinh(x), cosh(x), asinh(x) + acosh(2 + x), atanh(0.9 * x)));
  put4(4 * ID + 3, vec4(exp2(4 * x), log(2 + x), log2(2 + y), sqrt(2 + x)));
}
