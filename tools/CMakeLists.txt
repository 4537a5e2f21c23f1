
add_executable(precast-translate precast-translate.c)
target_link_libraries(precast-translate PRIVATE PrecastTranslate)

add_executable(precast-run precast-run.c)
target_link_libraries(precast-run PRIVATE PrecastRunner)
