wavekiln_component()
