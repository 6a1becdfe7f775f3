"""Child rows keep their share of a case, however fast the passes that recorded them were."""

from support import Case, main, notes_of, program


class ChildRows(Case):
    def test_they_are_scaled_to_the_case_in_both_directions(self):
        rows = self.bench(program("scripted_bench"), "--in-process", "--filter", "^recorded/")
        for percent, note in ((70, "scaled up"), (100, "^$"), (130, "scaled down")):
            case, child = rows[f"recorded/percent={percent}"], rows[f"recorded/percent={percent} > most"]
            self.assertAlmostEqual(case["cycles_per_call"], 300000, delta=600)
            self.assertAlmostEqual(child["cycles_per_call"], 270000, delta=600)
            self.assertRegex(notes_of(case), note)

    def test_their_time_is_the_same_share_as_their_cycles(self):
        rows = self.bench(program("scripted_bench"), "--in-process", "--filter", "^recorded_faster")
        for figure in ("cycles_per_call", "ns_per_call"):
            share = rows["recorded_faster > most"][figure] / rows["recorded_faster"][figure]
            self.assertAlmostEqual(share, 0.9, delta=0.01, msg=figure)


if __name__ == "__main__":
    main()
