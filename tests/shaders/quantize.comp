#version 450
// Rounds blocks of floats to bytes, and stores single bytes.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 64) in;

layout(binding = 3) buffer Bytes { int8_t bytes[]; };
void main() {
  float most = 0;
  for (uint i = 0; i < 15; ++i) most = max(most, abs(f[15 * ID + i]));
  int exponent;
  frexp(most, exponent);
  for (uint i = 0; i < 15; ++i) bytes[15 * ID + i] = int8_t(clamp(roundEven(ldexp(f[15 * ID + i], 7 - exponent)), -127, 127));
  rf[ID] = most;
}
