wavekiln_component(USES device amdgpu/codegen fir llvm opt spirv/codegen spirv/text)
