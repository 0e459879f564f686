wavekiln_component(USES device launch)
