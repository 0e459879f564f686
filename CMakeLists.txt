cmake_minimum_required(VERSION 3.25)
project(Wavekiln VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "A fast GPU compiler for LLVM IR, SPIR-V and Fortran")

option(WAVEKILN_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(WAVEKILN_INSTALL "Add the rules that install and package" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
elseif(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  # Inside a project that names no build type, a compiler is still no use unoptimized.
  add_compile_options(-O2)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

# Folding and simulation must round exactly as written, so nothing is contracted.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off)
# The opcode tables are built at compile time.
add_compile_options($<$<CXX_COMPILER_ID:Clang>:-fconstexpr-steps=100000000>)

include(GNUInstallDirs)
include(cmake/Component.cmake)

# Every folder under src/ with a CMakeLists.txt is a component.
file(GLOB_RECURSE component_lists CONFIGURE_DEPENDS src/CMakeLists.txt)
foreach(list_file IN LISTS component_lists)
  cmake_path(GET list_file PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

add_subdirectory(python)

if(WAVEKILN_INSTALL)
  include(cmake/Install.cmake)
endif()
if(WAVEKILN_TESTS)
  add_subdirectory(tests)
  add_subdirectory(tools/fuzz/differential EXCLUDE_FROM_ALL)
  add_subdirectory(tools/fuzz/readers)
endif()
