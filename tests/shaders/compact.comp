#version 450
// Stream compaction with ballots.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 64) in;

shared uint counts[64];
void main() {
  bool keeps = f[ID] > 0;
  uvec4 kept = subgroupBallot(keeps);
  if (subgroupElect()) counts[gl_SubgroupID] = subgroupBallotBitCount(kept);
  barrier();
  uint place = subgroupBallotExclusiveBitCount(kept);
  for (uint i = 0; i < gl_SubgroupID; ++i) place += counts[i];
  if (subgroupInverseBallot(kept)) ru[GROUP * 64 + place] = u[ID];
  ru[256 + ID] = uint(subgroupAll(keeps) == (subgroupBallotBitCount(kept) == gl_SubgroupSize)) +
                 2 * uint(subgroupAny(keeps) == (kept != uvec4(0))) + 4 * uint(subgroupAllEqual(GROUP)) +
                 8 * uint(subgroupBallotBitExtract(gl_SubgroupEqMask, gl_SubgroupInvocationID)) +
                 16 * (subgroupBallotFindMSB(gl_SubgroupLeMask) - gl_SubgroupInvocationID);
}
