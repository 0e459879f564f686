wavekiln_component(USES interp sim)
