#version 450
// An inclusive scan by doubling, with two buffers.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 64) in;

shared uint sums[2][64];
void main() {
  uint side = 0;
  sums[0][LOCAL] = u[ID];
  for (uint gap = 1; gap < 64; gap *= 2, side ^= 1) {
    barrier();
    sums[side ^ 1][LOCAL] = sums[side][LOCAL] + (LOCAL >= gap ? sums[side][LOCAL - gap] : 0);
  }
  ru[ID] = sums[side][LOCAL];
}
