#version 450
// Dot products of signed bytes.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 64) in;

layout(binding = 1) readonly buffer Bytes { i8vec4 bytes[]; };
void main() {
  int sum = 0;
  for (uint i = 0; i < 8; ++i) {
    ivec4 p = ivec4(bytes[ID * 8 + i]) * ivec4(unpack8(int(u[3000 + i])));
    sum += p.x + p.y + p.z + p.w;
  }
  ru[ID] = uint(sum);
  rf[ID] = sum * scale;
}
