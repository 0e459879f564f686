wavekiln_component(USES support)
