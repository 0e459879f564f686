#version 450
// Bit fields, carries and wide products.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 64) in;

void main() {
  uint a = u[ID], b = u[ID + 256], high, low;
  int offset = int(a % 17), count = int(b % 17), signed_high, signed_low;
  uint results[12];
  results[0] = bitfieldInsert(a, b, offset, count);
  results[1] = bitfieldExtract(int(a), offset, count);
  results[2] = bitCount(a) + 64 * findLSB(a & b & 0xf0u) + 4096 * findMSB(a >> offset) + findMSB(int(b));
  results[3] = uaddCarry(a, b, results[4]);
  results[5] = usubBorrow(a, b, results[6]);
  umulExtended(a, b, high, low);
  imulExtended(int(a), int(b), signed_high, signed_low);
  results[7] = high ^ low;
  results[8] = signed_high + signed_low;
  results[9] = int(a) / (count + 2) + abs(int(b)) % (offset + 1) + sign(int(a));
  results[10] = clamp(int(a), -1000, 1 << 30) >> offset;
  results[11] = bitfieldExtract(a, 0, 32 * int(b & 1));
  for (int i = 0; i < results.length(); ++i) ru[12 * ID + i] = results[i];
}
