set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

add_library(wavekiln_library SHARED capi.cpp)
set_target_properties(wavekiln_library PROPERTIES OUTPUT_NAME wavekiln EXPORT_NAME library
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                      LINK_DEPENDS ${exports})
add_library(Wavekiln::library ALIAS wavekiln_library)
target_include_directories(wavekiln_library PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_definitions(wavekiln_library PRIVATE WAVEKILN_VERSION="${PROJECT_VERSION}")
target_link_libraries(wavekiln_library PRIVATE wavekiln_driver)
# With its own hidden libstdc++, it loads into a process that has any other.
target_link_options(wavekiln_library PRIVATE -static-libstdc++ LINKER:--gc-sections
                    LINKER:--no-undefined LINKER:--version-script=${exports})
