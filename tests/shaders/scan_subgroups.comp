#version 450
// A scan within subgroups, then across them.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 64) in;

shared uint totals[64];
void main() {
  uint before = subgroupExclusiveAdd(u[ID]), through = subgroupInclusiveAdd(u[ID]);
  if (gl_SubgroupInvocationID == gl_SubgroupSize - 1) totals[gl_SubgroupID] = through;
  barrier();
  for (uint i = 0; i < gl_SubgroupID; ++i) before += totals[i];
  ru[ID] = before;
}
