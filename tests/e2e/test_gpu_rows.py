"""GPU rows in every format, and through a merge."""

from stored import StoredCase, region_row, timed_row
from support import main, notes_of, parse_json


def gpu_row(name, cycles, calls=1, /, **keys):
    work = {"bytes_read": 3000 * calls, "ops": 8000 * calls, "bytes_written": 1000 * calls}
    device = {"kind": "gpu", "clock": "gpu-nominal", "device": "Card", "queue_ns_per_call": 70}
    return timed_row(name, cycles, calls, **{**device, **work, **keys})


def tracked_row(name, cycles, calls=1, /, **keys):
    totals = {"cycles": cycles * calls, "min_cycles": cycles, "max_cycles": cycles}
    return gpu_row(name, cycles, calls, tracked=True, **totals, **keys)


class Formats(StoredCase):
    def setUp(self):
        super().setUp()
        unclocked = {"id": "other", "kind": "gpu", "device": "Chip", "calls": 1, "ns_per_call": 5}
        self.store("a.json", tracked_row("launch", 2000, 4), region_row("host", 100), unclocked)

    def test_a_gpu_figure_never_stands_under_a_heading_of_the_cpu(self):
        cells = self.cells("a.json")
        self.assertEqual(cells["host"]["%Total"], "100.0%")
        self.assertEqual(set(cells["launch"]) & set(cells["host"]), {"Calls"})
        headings = ("Device ns/call", "Queue ns/call", "GB/s", "Gop/s", "Nom. cycles/call", "Ops/nom. cycle")
        shown = [cells["launch"][each] for each in headings]
        self.assertEqual(shown, ["1000", "70.00", "4.00", "8.00", "2000", "4.00"])
        self.assertEqual(cells["other"], {"Calls": "1", "Device ns/call": "5.00"})
        self.assertRegex(self.written("table", "a.json"), r"(?s)host.*Device: Card.*launch.*Device: Chip.*rated clock")

    def test_json_and_csv_have_the_device_and_its_rates(self):
        row, records = self.report("a.json")["launch"], self.records("a.json")
        for key, value in {"device": "Card", "queue_ns_per_call": 70, "gb_per_s": 4, "gop_per_s": 8}.items():
            self.assertEqual((row[key], records["launch"][key], records["host"][key]), (value, str(value), ""))

    def test_google_benchmarks_format_calls_the_cycles_nominal(self):
        row = parse_json(self.written("gbench", "a.json"))["benchmarks"][0]
        keys = ("label", "queue_ns", "nominal_cycles", "bytes_per_second", "items_per_second", "cycles")
        self.assertEqual([row.get(key) for key in keys], ["Card", 70, 2000, 4e9, 8e9, None])


class Merging(StoredCase):
    def merged(self, *rows, status=0):
        files = [self.store(f"{index}.json", row) for index, row in enumerate(rows)]
        row = self.report(*files, status=status)["k"]
        backwards = self.report(*reversed(files), status=status)["k"]
        for key in ("error",) if status else ("kind", "device", "ns_per_call", "queue_ns_per_call"):
            self.assertEqual(row[key], backwards[key])
        return row

    def test_a_case_keeps_its_median(self):
        row = self.merged(gpu_row("k", 20), gpu_row("k", 40), gpu_row("k", 900, 50))
        self.assertEqual((row["ns_per_call"], row["cycles_per_call"]), (20, 40))

    def test_tracked_launches_keep_their_mean(self):
        row = self.merged(tracked_row("k", 20), tracked_row("k", 100, 3, queue_ns_per_call=30))
        keys = ("ns_per_call", "queue_ns_per_call", "cycles", "min_cycles", "max_cycles")
        self.assertEqual([row[key] for key in keys], [40, 40, 320, 20, 100])

    def test_a_run_without_a_device_takes_nothing_away(self):
        self.assertEqual(self.merged(gpu_row("k", 20), {"id": "k", "skipped": "no device"})["kind"], "gpu")

    def test_different_devices_are_noticed(self):
        row = self.merged(gpu_row("k", 20), gpu_row("k", 20, device="Chip"))
        self.assertIn("different devices", notes_of(row))

    def test_device_time_is_never_added_to_a_cpu_row(self):
        self.assertIn("cannot be merged", self.merged(tracked_row("k", 20), region_row("k", 20), status=3)["error"])


if __name__ == "__main__":
    main()
