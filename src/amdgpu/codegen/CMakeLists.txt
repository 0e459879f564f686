wavekiln_component(HOT USES legalize amdgpu/object)
