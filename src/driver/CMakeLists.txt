wavekiln_component(USES device amdgpu/codegen fir llvm mathlib opt spirv/codegen spirv/text)
