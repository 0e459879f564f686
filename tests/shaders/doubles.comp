#version 450
// Newton's iteration in f64.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 64) in;

void main() {
  double target = 2.0lf + f[ID], root = 1;
  for (int i = 0; i < 8; ++i) root = (root + target / root) / 2;
  dvec2 pair = dvec2(root, sqrt(target));
  rf[ID] = float(length(pair) + floor(pair.x * 4));
  ru[ID] = uint(root * 1e6lf) + uint(abs(pair.x - pair.y) < 1e-7lf);
}
