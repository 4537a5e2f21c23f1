add_executable(precast-translate precast-translate.c)
target_link_libraries(precast-translate PRIVATE PrecastTranslate PrecastApi)

add_executable(precast-run precast-run.c)
target_link_libraries(precast-run PRIVATE PrecastRunner)

add_executable(precast-opt precast-opt.c)
target_link_libraries(precast-opt PRIVATE PrecastTranslate PrecastApi)
