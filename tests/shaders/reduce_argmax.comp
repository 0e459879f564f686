#version 450
// The largest element and its place, as a structure.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 64) in;

struct Best { float value; uint place; bool is_negative; };
shared Best best[64];
Best better(Best a, Best b) { return b.value > a.value ? b : a; }
void main() {
  Best mine = Best(-2.0, 0, true);
  for (uint i = ID; i < f.length(); i += 256) mine = better(mine, Best(f[i], i, f[i] < 0));
  best[LOCAL] = mine;
  for (uint span = 32; span > 0; span /= 2) {
    barrier();
    if (LOCAL < span) best[LOCAL] = better(best[LOCAL], best[LOCAL + span]);
  }
  if (LOCAL == 0) { rf[GROUP] = best[0].value; ru[GROUP] = 2 * best[0].place + uint(best[0].is_negative); }
}
