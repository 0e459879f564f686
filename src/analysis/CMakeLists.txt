wavekiln_component(HOT USES ir)
