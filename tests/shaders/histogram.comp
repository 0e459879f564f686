#version 450
// Shared counters that are added to global ones.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 64) in;

shared uint bins[64];
void main() {
  bins[LOCAL] = 0;
  barrier();
  for (uint i = ID; i < 4096; i += 256) atomicAdd(bins[u[i] >> 26], 1);
  barrier();
  atomicAdd(ru[LOCAL], bins[LOCAL]);
  for (uint seen = 0, old; (old = atomicCompSwap(ru[64], seen, seen + u[ID])) != seen;) seen = old;
}
