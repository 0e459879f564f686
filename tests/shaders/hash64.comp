#version 450
// 64-bit and 16-bit integers.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 64) in;

void main() {
  uint64_t state = packUint2x32(uvec2(u[ID], u[ID + 1]));
  for (uint i = 0; i < n / 8; ++i) {
    state = (state ^ state >> 29) * 0x9e3779b97f4a7c15ul + state % (1000003ul + i);
  }
  uvec2 halves = unpackUint2x32(state);
  i16vec2 shorts = unpack16(int(halves.x));
  ru[2 * ID] = halves.x + uint(int64_t(state) / -7l >> 40);
  ru[2 * ID + 1] = halves.y ^ uint(pack32(max(shorts, shorts.yx * 3s) >> 2s));
}
