#version 450
// A 64-point Fourier transform of each group.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 64) in;

shared vec2 points[64];
void main() {
  points[bitfieldReverse(LOCAL) >> 26] = vec2(f[2 * ID], f[2 * ID + 1]);
  for (uint span = 1; span < 64; span *= 2) {
    barrier();
    float angle = -radians(180.0) * (LOCAL % span) / span;
    vec2 turned = mat2(cos(angle), sin(angle), -sin(angle), cos(angle)) * points[LOCAL | span];
    vec2 next = points[LOCAL & ~span] + ((LOCAL & span) != 0 ? -turned : turned);
    barrier();
    points[LOCAL] = next;
  }
  rf[2 * ID] = points[LOCAL].x;
  rf[2 * ID + 1] = points[LOCAL].y;
}
