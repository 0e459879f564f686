# What `cmake --install` and CPack put in place. Nothing installed names its own prefix.
include(CMakePackageConfigHelpers)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Wavekiln)
set(generated ${PROJECT_BINARY_DIR}/install)

install(TARGETS wavekiln wavekiln_library EXPORT Wavekiln
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(PROGRAMS $<TARGET_FILE_DIR:wavekiln>/wavekiln-llc $<TARGET_FILE_DIR:wavekiln>/wavekiln-fortran
        TYPE BIN)
# The program finds it by this path from its own.
install(TARGETS wavekiln_runtime_library DESTINATION ${CMAKE_INSTALL_BINDIR}/../lib)
install(FILES include/wavekiln.h TYPE INCLUDE)
install(FILES docs/wavekiln.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/wavekiln
        PATTERN wavekiln.1 EXCLUDE PATTERN __pycache__ EXCLUDE)
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/wavekiln)

install(EXPORT Wavekiln NAMESPACE Wavekiln:: FILE WavekilnConfig.cmake DESTINATION ${config_folder})
write_basic_package_version_file(${generated}/WavekilnConfigVersion.cmake
                                 COMPATIBILITY SameMajorVersion)
install(FILES ${generated}/WavekilnConfigVersion.cmake DESTINATION ${config_folder})

file(RELATIVE_PATH include_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/wavekiln.pc.in ${generated}/wavekiln.pc @ONLY)
install(FILES ${generated}/wavekiln.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB TGZ)
  set(CPACK_PACKAGE_NAME wavekiln)
  set(CPACK_PACKAGE_CONTACT "The Wavekiln project")
  set(CPACK_PACKAGE_DESCRIPTION
      "Wavekiln writes AMDGPU code objects and Vulkan SPIR-V, and runs them with or without a GPU.")
  set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION devel)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "flang-22, libvulkan1, rocm-device-libs")
  include(CPack)
endif()
