#version 450
// Products of halves, summed as floats. grid: 32,32
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 8, local_size_y = 8) in;

layout(binding = 1) readonly buffer Shorts { uint16_t shorts[]; };
float16_t element(uint i) { return float16_t(int(shorts[i] % 17us) - 8) * 0.25hf; }
void main() {
  uvec2 at = gl_GlobalInvocationID.xy;
  float sum = 0;
  for (uint k = 0; k < n; k += 2) {
    f16vec2 row = f16vec2(element(at.y * n + k), element(at.y * n + k + 1));
    sum += float(dot(row, f16vec2(element(k * n + at.x), element((k + 1) * n + at.x))));
  }
  rf[at.y * n + at.x] = sum;
}
