#version 450
// A bitonic sort of each group.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 64) in;

shared uint keys[64];
void order(inout uint a, inout uint b) { uint least = min(a, b); b = max(a, b); a = least; }
void main() {
  keys[LOCAL] = u[ID];
  for (uint size = 2; size <= 64; size *= 2)
    for (uint gap = size / 2; gap > 0; gap /= 2) {
      barrier();
      uint other = LOCAL ^ gap;
      if (other < LOCAL) continue;
      if ((LOCAL & size) == 0) order(keys[LOCAL], keys[other]); else order(keys[other], keys[LOCAL]);
    }
  barrier();
  ru[ID] = keys[LOCAL];
}
