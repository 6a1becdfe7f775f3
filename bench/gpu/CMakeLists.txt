percycle_add_bundled_bench(bench_gpu gpu.c)
percycle_add_gpu_program(bench_gpu gpu_kernels ${PROJECT_SOURCE_DIR}/kernels/gpu/kernels.cl)
