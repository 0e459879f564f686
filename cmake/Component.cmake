# wavekiln_component([HOT] [USES folder...])
#
# Makes the current folder under src/ a static library: amdgpu/isa becomes wavekiln_amdgpu_isa.
# A component sees only its own headers and those of the folders that it uses, so an include
# against the architecture fails to compile. A HOT one is where compile time goes, and gets -O3.
function(wavekiln_component)
  cmake_parse_arguments(PARSE_ARGV 0 ARG "HOT" "" "USES")
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_SOURCE_DIR})
  string(REPLACE "/" "_" name "wavekiln/${folder}")

  set(view ${PROJECT_BINARY_DIR}/include/${name})
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY ${view}/${parent})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${view}/${folder} SYMBOLIC)

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${view})
  if(ARG_HOT)
    target_compile_options(${name} PRIVATE $<$<CONFIG:Release>:-O3>)
  endif()
  list(TRANSFORM ARG_USES REPLACE "/" "_")
  list(TRANSFORM ARG_USES PREPEND wavekiln_)
  target_link_libraries(${name} PUBLIC ${ARG_USES})
  set_property(GLOBAL APPEND PROPERTY WAVEKILN_COMPONENTS ${name})
endfunction()
