wavekiln_component(USES mlir spirv/format)
