#version 450
// Each work-item keeps a 4x4 block of the product. grid: 8,8
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 8, local_size_y = 8) in;

shared float a[32 * 8], b[8 * 32];
void main() {
  float c[4][4];
  for (int i = 0; i < 16; ++i) c[i / 4][i % 4] = 0;
  uvec2 own = gl_LocalInvocationID.xy;
  for (uint start = 0; start < n; start += 8) {
    for (uint i = gl_LocalInvocationIndex; i < 256; i += 64) {
      a[i] = f[i / 8 * n + start + i % 8];
      b[i] = f[2048 + (start + i / 32) * n + i % 32];
    }
    barrier();
    for (int k = 0; k < 8; ++k)
      for (int i = 0; i < 4; ++i)
        for (int j = 0; j < 4; ++j)
          c[i][j] = fma(a[(own.y * 4 + i) * 8 + k], b[k * 32 + own.x * 4 + j], c[i][j]);
    barrier();
  }
  for (int i = 0; i < 4; ++i)
    for (int j = 0; j < 4; ++j) rf[(own.y * 4 + i) * n + own.x * 4 + j] = c[i][j] * scale;
}
