#version 450
// Normalizes a row and applies GELU.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 64) in;

shared vec2 moments[64];
void main() {
  vec4 x = floats4(ID);
  vec2 sums = subgroupAdd(vec2(dot(x, vec4(1)), dot(x, x)));
  if (subgroupElect()) moments[gl_SubgroupID] = sums;
  barrier();
  sums = vec2(0);
  for (uint i = 0; i < gl_NumSubgroups; ++i) sums += moments[i] / 256;
  x = (x - sums.x) * inversesqrt(sums.y - sums.x * sums.x + 1e-5);
  put4(ID, 0.5 * x * (1 + tanh(0.7978846 * (x + 0.044715 * x * x * x))));
}
