#version 450
// A transpose through a padded tile. grid: 64,64
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 8, local_size_y = 8) in;

shared uint tile[8][9];
void main() {
  uvec2 own = gl_LocalInvocationID.xy, group = gl_WorkGroupID.xy;
  uint width = gl_NumWorkGroups.x * 8;
  tile[own.y][own.x] = u[gl_GlobalInvocationID.y * width + ID];
  barrier();
  ru[(group.x * 8 + own.y) * width + group.y * 8 + own.x] = tile[own.x][own.y];
}
