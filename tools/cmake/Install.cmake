# What `cmake --install` and `cpack` deliver. No installed file names the prefix, so it can move.
include(CMakePackageConfigHelpers)

set(installed PrecastStatic)
foreach(target Precast precast-opt precast-run precast-translate precast-tune)
  if(TARGET ${target})
    set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH ${LLVM_LIBRARY_DIR})
    list(APPEND installed ${target})
  endif()
endforeach()
if(TARGET precast-run)
  # For a oneDNN or a LAPACK outside the system's folders.
  set_property(TARGET precast-run precast-tune PROPERTY INSTALL_RPATH_USE_LINK_PATH ON)
endif()
install(TARGETS ${installed} EXPORT Precast INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/precast TYPE INCLUDE)
install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/precast)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Precast)
set(generated ${PROJECT_BINARY_DIR}/package)
configure_file(tools/cmake/PrecastConfig.cmake.in ${generated}/PrecastConfig.cmake @ONLY)
write_basic_package_version_file(${generated}/PrecastConfigVersion.cmake
  COMPATIBILITY SameMajorVersion)
install(EXPORT Precast NAMESPACE Precast:: FILE PrecastTargets.cmake DESTINATION ${package_dir})
install(FILES ${generated}/PrecastConfig.cmake ${generated}/PrecastConfigVersion.cmake
  tools/cmake/Mlir.cmake DESTINATION ${package_dir})

if(TARGET Precast)
  file(RELATIVE_PATH pc_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
  file(RELATIVE_PATH pc_includes ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  set(pc_mlir_includes ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS})
  list(REMOVE_DUPLICATES pc_mlir_includes)
  list(TRANSFORM pc_mlir_includes PREPEND -I)
  list(JOIN pc_mlir_includes " " pc_mlir_includes)
  list(TRANSFORM PRECAST_MLIR_C_API REPLACE "^.*/lib([^/.]+)[^/]*$" "-l\\1" OUTPUT_VARIABLE pc_c_api)
  list(JOIN pc_c_api " " pc_c_api)
  configure_file(tools/cmake/precast.pc.in ${generated}/precast.pc @ONLY)
  install(FILES ${generated}/precast.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_NAME precast)
  set(CPACK_PACKAGE_CONTACT "The Precast project")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "A plugin for mlir-opt, a C library and tools that fold constants and batch norms\nand move models to narrower types.")
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # dpkg-shlibdeps can miss this one, which it reaches through a link in the -dev package.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS libllvm22)
  # Stock mlir-opt, and what building a host needs.
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "mlir-22-tools, libmlir-22-dev, llvm-22-dev")
  include(CPack)
endif()
