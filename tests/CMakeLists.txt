find_package(GTest REQUIRED)

get_property(components GLOBAL PROPERTY WAVEKILN_COMPONENTS)
file(GLOB_RECURSE unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit_tests EXCLUDE_FROM_ALL ${unit_sources})
target_compile_options(unit_tests PRIVATE -O0)
target_link_libraries(unit_tests PRIVATE ${components} GTest::gmock_main)
