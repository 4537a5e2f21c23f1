add_library(PrecastTools STATIC common/LoadModel.c common/StatusLine.c common/ToolContext.c)
target_include_directories(PrecastTools PUBLIC .)
target_link_libraries(PrecastTools PUBLIC PrecastTranslate PrecastApi)

add_executable(precast-translate precast-translate.c)
target_link_libraries(precast-translate PRIVATE PrecastTools)

file(GLOB run_sources CONFIGURE_DEPENDS precast-run/*.c)
add_executable(precast-run ${run_sources})
target_link_libraries(precast-run PRIVATE PrecastMeasure PrecastTools)

add_executable(precast-opt precast-opt.c)
target_link_libraries(precast-opt PRIVATE PrecastTools)
