wavekiln_component(USES interp)
