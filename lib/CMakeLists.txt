# Each folder is one static library, and uses only those named after it.
function(precast_layer name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.c ${name}/*.cpp)
  add_library(Precast${name} STATIC ${sources})
  target_include_directories(Precast${name} PUBLIC . ../include)
  target_link_libraries(Precast${name} PUBLIC ${ARGN})
endfunction()

precast_layer(Support m)
precast_layer(Numeric PrecastSupport)
precast_layer(Formats PrecastNumeric)
precast_layer(Bridge PrecastSupport PrecastMlir)
precast_layer(IR PrecastBridge PrecastNumeric)
precast_layer(Dialects PrecastIR)
precast_layer(Analysis PrecastDialects)
precast_layer(Transforms PrecastAnalysis)
precast_layer(Translate PrecastIR PrecastFormats)
precast_layer(Runner $<TARGET_FILE:MLIRCAPIQuant> PrecastTranslate PrecastTransforms)

add_library(Precast SHARED Plugin.cpp $<TARGET_OBJECTS:PrecastTransforms>)
target_include_directories(Precast PUBLIC ../include)
target_link_libraries(Precast PRIVATE PrecastAnalysis)
target_link_options(Precast PRIVATE LINKER:--exclude-libs,ALL
  $<$<NOT:$<BOOL:${PRECAST_SANITIZERS}>>:LINKER:-z,defs>)
