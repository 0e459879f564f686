#version 450
// An exclusive scan up and down a tree, sized by a specialization constant.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 64, local_size_x_id = 0) in;

layout(constant_id = 1) const uint PER_ITEM = 2;
const uint SIZE = PER_ITEM * gl_WorkGroupSize.x;
shared uint tree[SIZE];
void main() {
  for (uint i = 0; i < PER_ITEM; ++i) tree[PER_ITEM * LOCAL + i] = u[PER_ITEM * ID + i] & 255;
  for (uint gap = 1; gap < SIZE; gap *= 2) {
    barrier();
    for (uint i = 2 * gap * (LOCAL + 1) - 1; i < SIZE; i += 2 * gap * gl_WorkGroupSize.x) tree[i] += tree[i - gap];
  }
  barrier();
  if (LOCAL == 0) tree[SIZE - 1] = 0;
  for (uint gap = SIZE / 2; gap > 0; gap /= 2) {
    barrier();
    for (uint i = 2 * gap * (LOCAL + 1) - 1; i < SIZE; i += 2 * gap * gl_WorkGroupSize.x) {
      uint left = tree[i - gap];
      tree[i - gap] = tree[i];
      tree[i] += left;
    }
  }
  barrier();
  for (uint i = 0; i < PER_ITEM; ++i) ru[PER_ITEM * ID + i] = tree[PER_ITEM * LOCAL + i];
}
