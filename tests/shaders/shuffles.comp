#version 450
// Exchanges among neighbouring lanes.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 64) in;

void main() {
  uint x = u[ID], lane = gl_SubgroupInvocationID;
  float sum = f[ID];
  for (uint mask = 1; mask < 4; mask *= 2) sum += subgroupShuffleXor(sum, mask);
  rf[ID] = sum;
  uint up = subgroupShuffleUp(x, 1), down = subgroupShuffleDown(x, 2);
  ru[4 * ID] = lane % 4 > 0 ? up : down;
  ru[4 * ID + 1] = subgroupShuffle(x, (lane & ~3u) + x % 4);
  ru[4 * ID + 2] = subgroupQuadSwapDiagonal(x) ^ subgroupQuadBroadcast(x, 1);
  ru[4 * ID + 3] = subgroupBroadcast(lane, 3) + subgroupBroadcastFirst(GROUP);
}
