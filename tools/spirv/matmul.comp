#version 450
// examples/matmul.ll, step for step.
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) restrict readonly buffer A { float a[]; };
layout(binding = 1) restrict readonly buffer B { float b[]; };
layout(binding = 2) restrict buffer C { float c[]; };
layout(push_constant) uniform Push { uint n; };
shared float a_tile[16][16], b_tile[16][16];

void main() {
  uint x = gl_LocalInvocationID.x, y = gl_LocalInvocationID.y;
  uint column = gl_GlobalInvocationID.x, row = gl_GlobalInvocationID.y;
  float sum = 0;
  for (uint tile = 0; tile < n; tile += 16) {
    a_tile[y][x] = a[row * n + tile + x];
    b_tile[y][x] = b[(tile + y) * n + column];
    barrier();
    for (uint k = 0; k < 16; ++k) sum = fma(a_tile[y][k], b_tile[k][x], sum);
    barrier();
  }
  c[row * n + column] = sum;
}
