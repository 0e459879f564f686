wavekiln_component(USES target)
