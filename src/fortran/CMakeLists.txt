wavekiln_component(USES driver offload)
