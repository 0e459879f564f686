#version 450
// Products, inverses and both layouts of matrices in a buffer.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 64) in;

struct Pair { mat3 columns; mat2x4 wide; };
layout(binding = 0, row_major) readonly buffer Rows { Pair by_row[]; };
layout(binding = 0) readonly buffer Columns { mat4 by_column[]; };
void main() {
  mat4 m = by_column[ID % 200] + mat4(5);
  Pair pair = by_row[ID % 100];
  vec4 v = floats4(ID);
  put4(4 * ID, inverse(m) * v + v * transpose(m));
  put4(4 * ID + 1, vec4(pair.columns * v.xyz, determinant(pair.columns) + determinant(m) / 100));
  put4(4 * ID + 2, (m * pair.wide)[1] + by_row[ID % 100].wide[ID % 2] + outerProduct(v, v.xy)[1]);
  put4(4 * ID + 3, vec4(inverse(mat2(m))[0], matrixCompMult(m, m)[2].yw));
}
