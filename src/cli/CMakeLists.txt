add_executable(wavekiln main.cpp command_line.cpp heap.cpp llc_flags.cpp)
add_executable(Wavekiln::wavekiln ALIAS wavekiln)
target_include_directories(wavekiln PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(wavekiln PRIVATE WAVEKILN_VERSION="${PROJECT_VERSION}")
target_link_libraries(wavekiln PRIVATE wavekiln_driver wavekiln_fortran)
add_dependencies(wavekiln wavekiln_runtime_library)
# Loading libstdc++ and applying relocations would take longer than most compilations.
target_link_options(wavekiln PRIVATE -static-libstdc++ -static-libgcc -no-pie LINKER:--gc-sections)
# The parser runs once and is slow to optimize.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O1)
# The linker writes in small pieces, which the page cache keeps, and each run then maps, one by one.
# A copy is written in large ones, and starts a fifth sooner.
set(program $<TARGET_FILE:wavekiln>)
add_custom_command(TARGET wavekiln POST_BUILD COMMAND cp --reflink=never ${program} ${program}.copy
                   COMMAND ${CMAKE_COMMAND} -E rename ${program}.copy ${program})
foreach(command llc fortran)
  add_custom_command(TARGET wavekiln POST_BUILD COMMAND ${CMAKE_COMMAND} -E create_symlink wavekiln
                     $<TARGET_FILE_DIR:wavekiln>/wavekiln-${command})
endforeach()
