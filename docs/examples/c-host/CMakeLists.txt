cmake_minimum_required(VERSION 3.24)
project(Shrink LANGUAGES C)

find_package(Precast 0.1 REQUIRED)

add_executable(shrink shrink.c)
target_link_libraries(shrink PRIVATE Precast::Precast)
