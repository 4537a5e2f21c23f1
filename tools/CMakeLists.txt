add_executable(precast-translate precast-translate.c)
target_link_libraries(precast-translate PRIVATE PrecastTranslate PrecastApi)

file(GLOB run_sources CONFIGURE_DEPENDS precast-run/*.c)
add_executable(precast-run ${run_sources})
target_link_libraries(precast-run PRIVATE PrecastMeasure PrecastTranslate)

add_executable(precast-opt precast-opt.c)
target_link_libraries(precast-opt PRIVATE PrecastTranslate PrecastApi)
