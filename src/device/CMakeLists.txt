wavekiln_component(USES interp sim spirv/import)
