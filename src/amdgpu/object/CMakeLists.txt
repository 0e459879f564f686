wavekiln_component(USES amdgpu/isa)
