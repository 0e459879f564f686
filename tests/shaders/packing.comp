#version 450
// Packs and unpacks normalized integers and halves.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 64) in;

void main() {
  vec4 v = round(floats4(ID) * 80) / 64 + 1.0 / 1024;
  ru[8 * ID] = packUnorm4x8(v);
  ru[8 * ID + 1] = packSnorm4x8(v);
  ru[8 * ID + 2] = packUnorm2x16(v.xy) & 0xfff0fff0u;
  ru[8 * ID + 3] = packSnorm2x16(v.zw) & 0xff00ff00u;
  ru[8 * ID + 4] = packHalf2x16(v.xw);
  ru[8 * ID + 5] = unpackDouble2x32(double(v.x)).y;
  put4(2 * ID, unpackUnorm4x8(u[ID]) + unpackSnorm4x8(u[ID + 256]));
  put4(2 * ID + 1, vec4(unpackSnorm2x16(u[ID]) + unpackUnorm2x16(~u[ID]), unpackHalf2x16(u[ID] & 0xbfffbfffu)));
}
