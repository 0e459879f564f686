# build/python holds the package as the wheel does, so it also serves as a PYTHONPATH.
set(package ${PROJECT_BINARY_DIR}/python/wavekiln)
file(MAKE_DIRECTORY ${package})
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/wavekiln
     wavekiln/*.py wavekiln/py.typed)
foreach(name IN LISTS files)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/wavekiln/${name} ${package}/${name} SYMBOLIC)
endforeach()
file(CREATE_LINK ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libwavekiln.so ${package}/libwavekiln.so SYMBOLIC)
configure_file(METADATA.in METADATA @ONLY)
