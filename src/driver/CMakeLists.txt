wavekiln_component(USES device amdgpu/object llvm opt)
