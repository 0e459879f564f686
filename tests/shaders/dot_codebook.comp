#version 450
// Weights of four bits that index a table of constants.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 64) in;

const int TABLE[16] = int[](-120, -99, -80, -61, -47, -33, -20, -9, 2, 14, 27, 40, 55, 72, 91, 115);
void main() {
  vec2 sum = vec2(0);
  for (int i = 0; i < 32; i += 4) {
    ivec2 codes = ivec2(bitfieldExtract(u[2 * ID], i, 4), bitfieldExtract(u[2 * ID + 1], i, 4));
    sum += vec2(TABLE[codes.x], TABLE[codes.y]) * vec2(f[i], f[i + 1]);
  }
  rf[ID] = sum.x - sum.y;
}
