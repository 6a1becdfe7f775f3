# The programs behind docs/figures.md. scripts/figures builds and runs them.
add_executable(figure_regions regions.c)
percycle_own_code(figure_regions)
target_link_libraries(figure_regions PRIVATE percycle::percycle -pthread)

enable_language(CXX)
find_package(benchmark QUIET)
if(benchmark_FOUND)
    add_executable(figure_google_benchmark google_benchmark.cpp)
    percycle_own_code(figure_google_benchmark)
    target_link_libraries(figure_google_benchmark PRIVATE percycle_kernels benchmark::benchmark_main)
endif()
