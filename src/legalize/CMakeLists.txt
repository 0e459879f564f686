wavekiln_component(HOT USES analysis target)
