wavekiln_component(USES legalize amdgpu/object)
