wavekiln_component(USES device amdgpu/codegen llvm opt)
