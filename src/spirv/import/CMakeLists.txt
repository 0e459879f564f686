wavekiln_component(USES ir spirv/format)
