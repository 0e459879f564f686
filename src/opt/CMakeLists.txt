wavekiln_component(HOT USES legalize)
