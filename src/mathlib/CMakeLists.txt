wavekiln_component(USES ir)
