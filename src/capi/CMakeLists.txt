set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

add_library(wavekiln_library SHARED capi.cpp)
set_target_properties(wavekiln_library PROPERTIES OUTPUT_NAME wavekiln LINK_DEPENDS ${exports})
target_include_directories(wavekiln_library PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(wavekiln_library PRIVATE WAVEKILN_VERSION="${PROJECT_VERSION}")
target_link_libraries(wavekiln_library PRIVATE wavekiln_driver)
# With its own hidden libstdc++, it loads into a process that has any other.
target_link_options(wavekiln_library PRIVATE -static-libstdc++ LINKER:--gc-sections
                    LINKER:--no-undefined LINKER:--version-script=${exports})
