
add_executable(precast-translate precast-translate.c)
target_link_libraries(precast-translate PRIVATE PrecastTranslate)
