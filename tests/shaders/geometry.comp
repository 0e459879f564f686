#version 450
// The geometric and common functions.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 64) in;

void main() {
  vec3 a = normalize(floats4(ID).xyz), b = normalize(floats4(ID + 256).xyz);
  vec4 v = 4 * floats4(ID + 512), whole;
  put4(4 * ID, vec4(cross(a, b) + reflect(a, b), distance(a, b)));
  put4(4 * ID + 1, vec4(refract(a, b, 0.6) + faceforward(a, b, v.xyz), smoothstep(-1, 2, v.x)));
  put4(4 * ID + 2, mix(sign(v), fract(v), 0.25) + step(0.5, v) + mod(v, 0.75) + floor(v) + ceil(v.wzyx));
  vec4 rest = modf(v, whole);
  put4(4 * ID + 3, mix(rest, whole + trunc(v.yzwx), lessThan(v, v.wxyz)));
}
