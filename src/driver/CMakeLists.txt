wavekiln_component(USES llvm target)
