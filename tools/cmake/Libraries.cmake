# The two libraries that hosts link. Only the functions of include/precast are visible in them.

# The layers' functions have plain names that a host may have too. So the archive holds one object,
# linked from the layers, in which they are local.
set(layers Transforms Analysis Rewrite Dialects IR Bridge Numeric Support)
list(TRANSFORM layers PREPEND Precast)
list(TRANSFORM layers REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE layer_files)
set(object ${CMAKE_CURRENT_BINARY_DIR}/Precast.o)
# With Clang, CMAKE_LINKER may be an LLD too old for these flags.
execute_process(COMMAND ${CMAKE_C_COMPILER} -print-prog-name=ld
  OUTPUT_VARIABLE linker OUTPUT_STRIP_TRAILING_WHITESPACE)
add_custom_command(OUTPUT ${object}
  COMMAND ${linker} -r --force-group-allocation -o ${object}
    --whole-archive $<TARGET_FILE:PrecastApi> --no-whole-archive ${layer_files}
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${object}
  DEPENDS PrecastApi ${layers} VERBATIM)
add_library(PrecastStatic STATIC ${object})
set_target_properties(PrecastStatic PROPERTIES LINKER_LANGUAGE C OUTPUT_NAME PrecastStatic
  EXPORT_NAME Static)
target_include_directories(PrecastStatic INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(PrecastStatic INTERFACE PrecastMlirStatic)
add_library(Precast::Static ALIAS PrecastStatic)

if(NOT TARGET MLIR)
  return()
endif()

set(exports ${PROJECT_SOURCE_DIR}/tools/cmake/exports.map)
add_library(Precast SHARED Plugin.cpp)
set_target_properties(Precast PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
  LINK_DEPENDS ${exports})
target_include_directories(Precast PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(Precast PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,PrecastApi> PUBLIC PrecastMlir)
target_link_options(Precast PRIVATE "LINKER:--version-script=${exports}")
# Clang leaves a sanitizer's runtime to the program.
if(NOT PRECAST_SANITIZERS)
  target_link_options(Precast PRIVATE LINKER:-z,defs)
endif()
add_library(Precast::Precast ALIAS Precast)
