#version 450
// Gravity among 256 bodies.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 64) in;

shared vec4 bodies[64];
void main() {
  vec3 self = floats4(ID).xyz, pull = vec3(0);
  for (uint tile = 0; tile < 256; tile += 64) {
    bodies[LOCAL] = floats4(tile + LOCAL);
    barrier();
    for (uint i = 0; i < 64; ++i) {
      vec3 d = bodies[i].xyz - self;
      pull += d * abs(bodies[i].w) * pow(dot(d, d) + 0.1, -1.5);
    }
    barrier();
  }
  put4(ID, vec4(pull, length(pull)) / 64);
}
