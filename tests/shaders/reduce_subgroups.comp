#version 450
// Reductions among the lanes that take a branch.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 64) in;

void main() {
  if (u[ID] % 3 == 0) return;
  uint sum = subgroupAdd(u[ID]), most = subgroupMax(u[ID]), bits = subgroupXor(u[ID]);
  int least = subgroupMin(int(u[ID]));
  uint product = subgroupMul(u[ID] | 1) & 2;
  if (subgroupElect()) {
    atomicAdd(ru[0], sum);
    atomicMax(ru[1], most);
    atomicXor(ru[2], bits);
    atomicMax(ru[3], ~(uint(least) ^ 0x80000000u));
    atomicXor(ru[4], product);
  }
}
