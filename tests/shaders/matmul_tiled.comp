#version 450
// A matrix product through shared tiles. grid: 32,32
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 8, local_size_y = 8) in;

shared float a[8][8], b[8][8];
void main() {
  uvec2 at = gl_GlobalInvocationID.xy, own = gl_LocalInvocationID.xy;
  float sum = 0;
  for (uint k = 0; k < n; k += 8) {
    a[own.y][own.x] = f[at.y * n + k + own.x];
    b[own.y][own.x] = f[1024 + (k + own.y) * n + at.x];
    barrier();
    for (uint i = 0; i < 8; ++i) sum += a[own.y][i] * b[i][own.x];
    barrier();
  }
  rf[at.y * n + at.x] = sum;
}
