#version 450
// A softmax of each group of 64.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 64) in;

shared float cells[64];
float across_group(float x, bool adds) {
  barrier();
  cells[LOCAL] = x;
  for (uint span = 32; span > 0; span /= 2) {
    barrier();
    if (LOCAL < span) cells[LOCAL] = adds ? cells[LOCAL] + cells[LOCAL + span] : max(cells[LOCAL], cells[LOCAL + span]);
  }
  barrier();
  return cells[0];
}
void main() {
  float e = exp(8 * f[ID] - across_group(8 * f[ID], false));
  rf[ID] = e / across_group(e, true);
}
