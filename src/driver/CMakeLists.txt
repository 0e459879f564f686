wavekiln_component(USES ir target)
