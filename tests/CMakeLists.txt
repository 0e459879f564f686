find_package(GTest QUIET)
if(NOT GTest_FOUND)
  message(STATUS "GoogleTest is missing, so there is no target unit_tests")
  return()
endif()

get_property(components GLOBAL PROPERTY WAVEKILN_COMPONENTS)
file(GLOB_RECURSE unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit_tests EXCLUDE_FROM_ALL ${unit_sources})
target_compile_options(unit_tests PRIVATE -O0)
target_link_libraries(unit_tests PRIVATE ${components} GTest::gmock_main)

# A libamdhip64 backed by the simulator, with the interface of ROCm 6 and 7, and with that of 5.
function(add_hip_library name folder)
  add_library(${name} SHARED hip/hip_on_simulator.cpp)
  set_target_properties(${name} PROPERTIES OUTPUT_NAME amdhip64 LIBRARY_OUTPUT_DIRECTORY
                                           ${PROJECT_BINARY_DIR}/lib/${folder})
  target_link_libraries(${name} PRIVATE wavekiln_device)
  # Callers know only its C ABI, as with the real one, and name its types in their own way.
  target_compile_options(${name} PRIVATE $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=function>)
  target_link_options(${name} PRIVATE LINKER:--no-undefined LINKER:--exclude-libs,ALL)
endfunction()
add_hip_library(hip_on_simulator test)
add_hip_library(hip5_on_simulator test/rocm5)
target_compile_definitions(hip5_on_simulator PRIVATE ROCM_5)

add_dependencies(unit_tests hip_on_simulator)
target_compile_definitions(unit_tests PRIVATE HIP_ON_SIMULATOR="$<TARGET_FILE:hip_on_simulator>")
