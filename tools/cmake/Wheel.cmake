# What the wheel holds beside its Python: one program, with MLIR linked into it and no symbol
# exported, and the shared libraries that a Linux system need not have.

# MLIR's targets would bring libMLIR.so and libLLVM.so, so its archives are named as files. The
# linker keeps only the parts that are used.
file(GLOB archives ${LLVM_LIBRARY_DIR}/libMLIR*.a ${LLVM_LIBRARY_DIR}/libLLVM*.a)
if(NOT EXISTS ${LLVM_LIBRARY_DIR}/libMLIRIR.a OR NOT EXISTS ${LLVM_LIBRARY_DIR}/libLLVMCore.a)
  message(FATAL_ERROR "The wheel needs MLIR 22 and LLVM as static libraries, and "
    "${LLVM_LIBRARY_DIR} lacks them. Debian has them in libmlir-22-dev and llvm-22-dev.")
endif()
list(JOIN archives "," archives)
# The libraries for compression go by the names that need no -dev package.
set_property(TARGET PrecastMlir PROPERTY INTERFACE_LINK_LIBRARIES $<LINK_GROUP:RESCAN,${archives}>
  $<$<BOOL:${LLVM_ENABLE_ZLIB}>:-l:libz.so.1> $<$<BOOL:${LLVM_ENABLE_ZSTD}>:-l:libzstd.so.1> stdc++ m)

# Unlike the newer kind of search path, this one also serves the libraries' own dependencies.
target_link_options(precast-tools PRIVATE
  LINKER:--gc-sections,--as-needed,--exclude-libs,ALL,--disable-new-dtags)
set_property(TARGET precast-tools PROPERTY INSTALL_RPATH $ORIGIN)
install(TARGETS precast-tools DESTINATION precast/bin)

# A wheel holds no links, so each library is copied under the name by which it is asked for. Those
# that are left out are part of every manylinux platform.
install(CODE [[
  file(GET_RUNTIME_DEPENDENCIES EXECUTABLES $<TARGET_FILE:precast-tools>
    RESOLVED_DEPENDENCIES_VAR libraries
    PRE_EXCLUDE_REGEXES [=[^(ld-linux.*|lib(c|m|mvec|dl|pthread|rt|gcc_s|stdc\+\+|z))\.so]=])
  foreach(library IN LISTS libraries)
    cmake_path(GET library FILENAME name)
    file(COPY_FILE ${library} ${CMAKE_INSTALL_PREFIX}/precast/bin/${name})
  endforeach()
]])
