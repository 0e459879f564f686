# libwavekiln_runtime.a, which `wavekiln fortran` links into programs. The runtime and all that it
# uses, the C++ library too, are linked into one object ahead of time. Only its entries stay visible,
# so it goes beside any other C++ code, and a program links faster.
set(script ${CMAKE_CURRENT_SOURCE_DIR}/sections.ld)
add_executable(wavekiln_runtime_core $<TARGET_OBJECTS:wavekiln_runtime>)
set_target_properties(wavekiln_runtime_core PROPERTIES SUFFIX .o LINKER_LANGUAGE CXX
                      POSITION_INDEPENDENT_CODE OFF RUNTIME_OUTPUT_DIRECTORY . LINK_DEPENDS ${script})
target_link_libraries(wavekiln_runtime_core PRIVATE wavekiln_runtime)
target_link_options(wavekiln_runtime_core PRIVATE -r -nostdlib LINKER:-T,${script}
                    LINKER:--force-group-allocation LINKER:--gc-sections LINKER:--gc-keep-exported
                    LINKER:--undefined=wavekiln_launch)
string(APPEND CMAKE_CXX_STANDARD_LIBRARIES " -l:libstdc++.a")

# A unique symbol can be made local only once it is weak. ASan needs its one flag for a program.
set(core ${CMAKE_CURRENT_BINARY_DIR}/runtime.o)
add_custom_command(
  OUTPUT ${core} DEPENDS wavekiln_runtime_core VERBATIM
  COMMAND ${CMAKE_OBJCOPY} --wildcard --weaken-symbol=_Z* $<TARGET_FILE:wavekiln_runtime_core> ${core}
  COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=wavekiln_* --strip-unneeded
          --keep-global-symbol=___asan_* --redefine-sym free=wavekiln_free_untracked ${core})

add_library(wavekiln_runtime_library STATIC wrappers.cpp ${core})
set_target_properties(wavekiln_runtime_library PROPERTIES OUTPUT_NAME wavekiln_runtime
                      ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
# The program has no C++ library for it.
target_compile_options(wavekiln_runtime_library PRIVATE -fno-exceptions)
