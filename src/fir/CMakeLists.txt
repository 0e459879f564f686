wavekiln_component(USES ir mlir)
