wavekiln_component(USES legalize spirv/format)
