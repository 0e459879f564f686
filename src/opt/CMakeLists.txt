wavekiln_component(USES legalize)
