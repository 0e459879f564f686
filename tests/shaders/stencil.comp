#version 450
// A 3x3 blur with a halo in shared memory. grid: 32,32
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 8, local_size_y = 8) in;

shared float halo[10][10];
const mat3 WEIGHTS = mat3(1, 2, 1, 2, 4, 2, 1, 2, 1) / 16;
void main() {
  for (uint i = gl_LocalInvocationIndex; i < 100; i += 64) {
    ivec2 from = clamp(ivec2(gl_WorkGroupID.xy * 8 + uvec2(i % 10, i / 10)) - 1, 0, int(n) - 1);
    halo[i / 10][i % 10] = f[from.y * n + from.x];
  }
  barrier();
  float sum = 0;
  for (int y = 0; y < 3; ++y)
    for (int x = 0; x < 3; ++x) sum += WEIGHTS[y][x] * halo[gl_LocalInvocationID.y + y][LOCAL + x];
  rf[gl_GlobalInvocationID.y * n + ID] = sum;
}
