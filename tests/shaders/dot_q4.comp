#version 450
// Blocks of 32 four-bit weights with a half for a scale.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 64) in;

struct Block { uint16_t scale; uint8_t nibbles[16]; };
layout(binding = 1) readonly buffer Blocks { Block blocks[]; };
void main() {
  float d = float(uint16BitsToFloat16((blocks[ID].scale & 0x3ffus) | 0x3800us)), sum = 0;
  for (uint i = 0; i < 16; ++i) {
    uint pair = uint(blocks[ID].nibbles[i]);
    sum += (float(pair & 15) - 8) * f[i] + (float(pair >> 4) - 8) * f[i + 16];
  }
  rf[ID] = sum * d;
}
