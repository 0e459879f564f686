#version 450
// One query for each work-item, with a running softmax.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 64) in;

void main() {
  vec4 query = floats4(ID), mixed = vec4(0);
  float most = -1e30, total = 0;
  for (uint key = 0; key <= ID % n; ++key) {
    float score = dot(query, floats4(512 + key)) * scale, next = max(most, score);
    float fade = exp(most - next), weight = exp(score - next);
    mixed = mixed * fade + weight * floats4(768 + key);
    total = total * fade + weight;
    most = next;
  }
  put4(ID, mixed / total);
}
