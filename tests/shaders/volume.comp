#version 450
// Three dimensions of ids. grid: 8,6,4
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 4, local_size_y = 3, local_size_z = 2) in;

void main() {
  uvec3 size = gl_NumWorkGroups * gl_WorkGroupSize, at = gl_GlobalInvocationID;
  bvec3 is_edge = bvec3(uvec3(equal(at, uvec3(0))) | uvec3(equal(at + 1, size)));
  ru[(at.z * size.y + at.y) * size.x + at.x] = gl_LocalInvocationIndex + 100 * gl_WorkGroupID[at.x % 3] +
      1000 * uint(any(is_edge)) + 2000 * uint(all(is_edge)) + 4000 * uint(is_edge[at.y % 3]);
}
