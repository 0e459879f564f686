wavekiln_component(USES amdgpu/object)
# Without errno and traps, loops over lanes become vector instructions.
target_compile_options(wavekiln_sim PRIVATE $<$<CONFIG:Release>:-O3> -fno-math-errno -fno-trapping-math)
