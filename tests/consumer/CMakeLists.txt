# A user's project. It takes percycle from a git repository if PERCYCLE_URL is set, and as installed if not.
cmake_minimum_required(VERSION 3.21)
project(consumer C CXX)

if(PERCYCLE_URL)
    include(FetchContent)
    FetchContent_Declare(percycle GIT_REPOSITORY ${PERCYCLE_URL} GIT_TAG main)
    FetchContent_MakeAvailable(percycle)
else()
    find_package(percycle 0.1 REQUIRED)
endif()

add_executable(regions regions.c)
target_link_libraries(regions PRIVATE percycle::percycle)

add_executable(regions_static regions.c)
target_link_libraries(regions_static PRIVATE percycle::static)

percycle_add_bench(bench_sort sort.cpp)
target_compile_options(bench_sort PRIVATE -fno-strict-aliasing)

add_executable(gpu_program gpu_program.c)
percycle_add_gpu_program(gpu_program kernels fill.cl TARGETS gfx90a)
