wavekiln_component(USES amdgpu/object llvm)
