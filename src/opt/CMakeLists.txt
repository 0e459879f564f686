wavekiln_component(USES analysis target)
