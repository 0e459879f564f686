// Every shader reads 4,096 floats from -1 to 1 and as many random words, and writes as many of each.
// Words must agree exactly between devices, and floats to a few digits. No result may depend on the
// size of a subgroup. The grid is 256 work-items unless a comment gives another.
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require

layout(binding = 0) readonly buffer Floats { float f[]; };
layout(binding = 1) readonly buffer Words { uint u[]; };
layout(binding = 2) buffer FloatResults { float rf[]; };
layout(binding = 3) buffer WordResults { uint ru[]; };
layout(push_constant) uniform Push { uint n; float scale; };  // 32 and 1.5

#define ID gl_GlobalInvocationID.x
#define LOCAL gl_LocalInvocationID.x
#define GROUP gl_WorkGroupID.x

vec4 floats4(uint i) { return vec4(f[4 * i], f[4 * i + 1], f[4 * i + 2], f[4 * i + 3]); }
void put4(uint i, vec4 v) { for (uint k = 0; k < 4; ++k) rf[4 * i + k] = v[k]; }
