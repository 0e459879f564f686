#version 450
// Multiplies each element of a buffer by a push constant.
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { float values[]; };
layout(push_constant) uniform Settings { float factor; };

void main() { values[gl_GlobalInvocationID.x] *= factor; }
