wavekiln_component(USES fir launch llvm mathlib opt)
