# The programs behind docs/figures.md. scripts/figures builds and runs them.
foreach(name IN ITEMS regions trace)
    add_executable(figure_${name} ${name}.c)
    percycle_own_code(figure_${name})
    target_link_libraries(figure_${name} PRIVATE percycle::percycle -pthread)
endforeach()

percycle_add_opencl_program(figure_tracking tracking.c)

find_library(PERCYCLE_PAPI_LIBRARY papi)
if(PERCYCLE_PAPI_LIBRARY)
    add_executable(figure_papi papi.c)
    percycle_own_code(figure_papi)
    target_link_libraries(figure_papi PRIVATE percycle::percycle ${PERCYCLE_PAPI_LIBRARY})
endif()

enable_language(CXX)
find_package(benchmark QUIET)
if(benchmark_FOUND)
    add_executable(figure_google_benchmark google_benchmark.cpp)
    percycle_own_code(figure_google_benchmark)
    target_link_libraries(figure_google_benchmark PRIVATE percycle_kernels benchmark::benchmark_main)
endif()

find_library(PERCYCLE_openblas_LIBRARY openblas)
if(PERCYCLE_openblas_LIBRARY)
    percycle_add_bench(figure_sgemm sgemm.c)
    percycle_own_code(figure_sgemm)
    target_link_libraries(figure_sgemm PRIVATE percycle_kernels ${PERCYCLE_openblas_LIBRARY} m)
endif()

# One binary for each amount of planted work, in percent. The first is copied to make a build's twin.
foreach(extra IN ITEMS 0 1 2 3 20 100)
    percycle_add_bench(figure_gate_${extra} gate.c)
    percycle_own_code(figure_gate_${extra})
    target_compile_definitions(figure_gate_${extra} PRIVATE EXTRA_PERCENT=${extra})
    target_link_libraries(figure_gate_${extra} PRIVATE percycle_kernels m)
endforeach()
