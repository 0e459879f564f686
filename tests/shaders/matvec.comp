#version 450
// A matrix times a vector, a group for each row, with a second view of one buffer.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 64) in;

layout(binding = 0) readonly buffer Quads { vec4 quads[]; };
shared float parts[64];
void main() {
  float sum = 0;
  for (uint k = LOCAL; k < 192; k += 64) sum += dot(quads[GROUP * 192 + k], quads[800 + k]);
  parts[LOCAL] = sum;
  for (uint span = 32; span > 0; span >>= 1) {
    barrier();
    if (LOCAL < span) parts[LOCAL] += parts[LOCAL + span];
  }
  if (LOCAL == 0) rf[GROUP] = parts[0];
}
