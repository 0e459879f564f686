#version 450
// A little interpreter: a switch with fall-through inside loops that break and continue.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 64) in;

void main() {
  uint value = ID, steps = 0;
  do {
    uint code = u[(ID + steps * 7) % 4096];
    switch (code % 7) {
      case 0: value += code;
      case 1: value ^= value >> 3; break;
      case 2: if ((value & 1) == 0) continue; value *= 3; break;
      case 5:
        while (true) { value = (value >> 1) + 1; if (value < 1000 || value % 5 == 0) break; }
        break;
      case 6: if (steps > 20) { ru[ID] = ~value; return; }
      default: value -= steps;
    }
    value += 1;
  } while (++steps < n);
  ru[ID] = value;
}
