/* bench_sgemm's cases beside OpenBLAS's on one thread, in one binary so that their rounds alternate. */
#include "bench/sgemm.h"

#include <cblas.h>

#define SIZES "n=256,512,1024"

static void sgemm_openblas(const struct sgemm_problem *problem) {
    int m = (int)problem->m, n = (int)problem->n, k = (int)problem->k;
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, k, 1, problem->a, k, problem->b, n, 0, problem->c, n);
}

BENCH(sgemm, SIZES, "by=percycle,openblas") {
    bool is_ours = percycle_arg_text(bench, "by")[0] == 'p';
    openblas_set_num_threads(1);
    percycle_note(bench, "%s", is_ours ? isa_name(isa_best()) : openblas_get_config());
    measure_sgemm(bench, is_ours ? sgemm_variants[isa_best()] : sgemm_openblas, is_ours ? "bundled" : "OpenBLAS");
}
