"""What a case may ask of the harness: added work, placed buffers, prepared inputs, latency, and OpenMP's CPUs."""

import json
import os
import re
import unittest
from pathlib import Path

from support import CPUS, LINK, PERCYCLE, QUICK, STRICT, Case, main, notes_of, parse_json, program, rows_by_id

KERNELS = program("kernel_bench")
HUGE_PAGES = Path("/sys/kernel/mm/transparent_hugepage/enabled")


def work_per_call(row):
    return [row[key] / row["calls"] if key in row else None for key in ("bytes_read", "ops", "bytes_written")]


class AddedWork(Case):
    def test_work_that_is_added_in_or_around_the_loop_counts(self):
        rows = self.bench(KERNELS, "--filter", "^work_", *QUICK)
        self.assertEqual(work_per_call(rows["work_around"]), [6, 12, 7])
        self.assertEqual(work_per_call(rows["work_inside"]), [0, 5, 7])
        self.assertEqual(rows["work_inside"]["metrics"], {"depth": 4})
        self.assertIn("outside the loop is left out", notes_of(rows["work_inside"]))
        self.assertEqual(work_per_call(rows["work_and_regions"]), [0, 3, 0])
        self.assertNotIn("work", rows["work_and_regions"]["note_kinds"])
        self.assertEqual(work_per_call(rows["work_and_regions > inner"]), [0, 100, 0])
        self.assertEqual(work_per_call(rows["work_of_a_thread"]), [0, 3, 0])
        self.assertEqual(work_per_call(rows["work_negative"]), [2, None, 0])
        self.assertAlmostEqual(work_per_call(rows["work_varies"])[1], 1003, delta=3)

    @unittest.skipIf(len(CPUS) < 2, "needs two CPUs")
    def test_each_copy_of_the_body_adds_its_own(self):
        rows = self.bench(KERNELS, "--filter", "work_(around|inside)", "--threads", "2", *QUICK)
        self.assertEqual([work_per_call(row) for row in rows.values()], [[6, 12, 7], [0, 5, 7]])

    def test_a_mean_of_other_calls_is_no_change_of_work(self):
        self.bench(KERNELS, "--filter", "work_varies", "--rounds", "3")
        row = self.result["rows"][0]
        for name, factor, is_changed in (("old", 1, False), ("near", 1.001, False), ("far", 2, True)):
            row["ops"] = round(row["ops"] * factor)
            (self.folder / f"{name}.json").write_text(json.dumps(self.result))
            done = self.run_program(PERCYCLE, "compare", "old.json", f"{name}.json", "--format=json", status=None)
            self.assertEqual(rows_by_id(parse_json(done.stdout))["work_varies"]["verdict"] == "changed", is_changed)

    def test_a_row_that_rests_on_one_process_says_so(self):
        for rounds in (1, 2):
            row = self.bench(KERNELS, "--filter", "^plain", "--rounds", str(rounds), "--budget", "10ms")["plain"]
            self.assertEqual("rests on one process" in notes_of(row), rounds == 1)


class Buffers(Case):
    def aligned(self, axes, status=0):
        return list(self.bench(KERNELS, "--filter", "aligned", "--axis", axes, *QUICK, status=status).values())

    def test_they_start_on_different_lines_and_the_same_ones_in_every_process(self):
        row = self.bench(KERNELS, "--filter", "staggered", *QUICK)["staggered"]
        self.assertEqual(re.findall(r"starts at (\d+)", notes_of(row)), ["1216"])

    def test_an_alignment_and_an_offset_are_kept(self):
        rows = self.aligned("alignment=8,256,4Ki,4Mi offset=0,7")
        self.assertEqual([row["calls"] > 0 for row in rows], [True] * 8)

    def test_a_bad_placement_fails_and_pages_that_do_not_exist_skip(self):
        for axes in ("alignment=0,48", "offset=4096", "page=5000"):
            for row in self.aligned(axes, status=3):
                self.assertIn("power of two", row["error"])
        self.assertEqual(["pages" in row["skipped"] for row in self.aligned("page=512,8Mi")], [True, True])

    @unittest.skipUnless(
        HUGE_PAGES.exists() and "[never]" not in HUGE_PAGES.read_text() and os.sysconf("SC_PAGESIZE") == 4096,
        "needs transparent huge pages",
    )
    def test_a_row_says_when_it_ran_on_huge_pages(self):
        rows = self.aligned("page=0,4Ki,2Mi")
        self.assertEqual(["huge-pages" in row["note_kinds"] for row in rows], [True, False, True])

    def test_cold_takes_memory_that_the_case_names(self):
        rows = self.bench(KERNELS, "--filter", "named_memory|^plain", "--cold", *QUICK)
        self.assertEqual(["nothing to evict" in notes_of(row) for row in rows.values()], [False, True])


class Inputs(Case):
    def test_data_that_drifts_is_marked_until_it_is_restored(self):
        rows = self.bench(KERNELS, "--filter", "in_place", *QUICK)
        marked = {
            name: re.search(r"ran into (\w+), .* percycle_restore", notes_of(row))[1]
            for name, row in rows.items()
            if "drifting-data" in row["note_kinds"]
        }
        self.assertEqual(
            marked,
            {
                "in_place/to=nan/restores=0": "NaN",
                "in_place/to=infinity/restores=0": "infinity",
                "in_place/to=denormal/restores=0": "denormals",
            },
        )

    def test_ab_shows_a_drift_that_both_sides_have(self):
        command = [PERCYCLE, "ab", KERNELS, KERNELS, "--filter=to=nan/", "--rounds=1", "--format=json"]
        rows = parse_json(self.run_program(*command, status=None).stdout)["rows"]
        counts = {row["id"][-1]: row["note_kinds"].count("drifting-data") for row in rows}
        self.assertEqual(counts, {"0": 1, "1": 0})

    def test_each_call_gets_the_next_input_and_the_restored_data(self):
        rows = self.bench(KERNELS, "--filter", "rotates", *QUICK, status=3)
        self.assertGreater(rows["rotates"]["calls"], 3)
        self.assertIn("overwrite its pool", rows["rotates_in_its_pool"]["error"])


class Latency(Case):
    def test_a_chain_feeds_its_result_back_only_for_the_latency(self):
        rows = self.bench(KERNELS, "--filter", "^chain", *QUICK, status=3)
        self.assertEqual(rows["chain/timing=throughput"]["metrics"], {"last_result": 6})
        self.assertEqual(rows["chain/timing=latency"]["metrics"], {"last_result": -1})
        self.assertEqual(work_per_call(rows["chain/timing=latency"]), [0, 2, 0])
        self.assertIn("timing=throughput,latency", rows["chain_without_axis"]["error"])

    def test_the_flag_gives_any_case_both_rows(self):
        rows = self.bench(KERNELS, "--filter", "^plain|^rotates/|^chain", "--latency", *QUICK)
        self.assertEqual(len(rows), 8)
        self.assertEqual(rows["plain/timing=throughput"]["metrics"], {"has_overlapped": 1})
        self.assertEqual(rows["plain/timing=latency"]["metrics"], {"has_overlapped": 0})
        self.assertIn("only a latency", rows["rotates/timing=throughput"]["skipped"])
        listed = self.run_program(KERNELS, "--list", "--filter=^plain", "--latency", "--axis", "timing=latency")
        self.assertEqual(listed.stdout, "plain/timing=latency\n")


@unittest.skipIf(len(CPUS) < 2, "needs two CPUs")
class OpenMp(Case):
    SOURCE = """
        #include <omp.h>
        #include <percycle.h>
        #include <sched.h>
        static int cpus_at_load;
        static int cpus(void) { cpu_set_t set; sched_getaffinity(0, sizeof set, &set); return CPU_COUNT(&set); }
        __attribute__((constructor)) static void load(void) { cpus_at_load = omp_get_num_procs(); }
        static int count(void) {
            int threads = 0;
            #pragma omp parallel reduction(+: threads)
            threads++;
            return threads;
        }
        BENCH(team) {
            percycle_uses_threads(bench, 2);
            percycle_metric("cpus_at_load", cpus_at_load);
            PROFILE_LOOP(percycle_check(bench, count() == 2, "alone"));
        }
        BENCH(single) { percycle_metric("cpus", cpus()); PROFILE_LOOP(PERCYCLE_KEEP(bench)); }
        """

    def test_its_runtime_loads_with_the_declared_cpus_and_its_variables_take_none_away(self):
        (self.folder / "code.c").write_text(self.SOURCE + "\n")
        self.run_program("gcc", *STRICT, "-D_GNU_SOURCE", "-fopenmp", "code.c", "-lpercycle-main", *LINK)
        for variables in ({}, {"OMP_PROC_BIND": "true"}, {"OMP_PLACES": "cores"}):
            with self.subTest(variables):
                rows = self.bench("./a.out", *QUICK, "--cpu", str(CPUS[-1]), **variables)
                self.assertEqual(rows["team"]["metrics"], {"cpus_at_load": 2})
                self.assertEqual(rows["single"]["metrics"], {"cpus": 1})
                rows = self.bench("./a.out", *QUICK, "--filter=single", "--threads=2", **variables)
                self.assertEqual(rows["single/threads=2"]["metrics"], {"cpus": 1})
        self.assertIn("OMP_PLACES", self.bench("./a.out", *QUICK, OMP_PLACES=f"{{{CPUS[0]}}}")["team"]["skipped"])


if __name__ == "__main__":
    main()
