/* `ab` and `compare` share these flags, their output and their exit status. */
#ifndef PERCYCLE_HARNESS_CLI_GATE_H
#define PERCYCLE_HARNESS_CLI_GATE_H

#include "harness/options/output_options.h"
#include "results/formats/comparison/formats.h"

struct gate {
    const char *name;
    struct comparison comparison;
    struct output_options output;
};

/* Returns false without memory. The caller frees `comparison.store` afterwards. */
bool percycle_gate_init(struct gate *gate, const char *name, double threshold);

bool percycle_take_threshold(void *threshold, const char *value, struct problem *problem);
bool percycle_take_metric(void *metric, const char *value, struct problem *problem);

#define PERCYCLE_GATE_FLAGS(gate, usual_threshold)                                                                     \
    {"threshold", "SHARE", "The smallest change that counts (default " usual_threshold ")", percycle_take_threshold,   \
     &(gate)->comparison.threshold},                                                                                   \
        {"metric", "NAME", "cycles, ns or instructions (default: cycles where both sides have them)",                  \
         percycle_take_metric, &(gate)->comparison.metric},                                                            \
        {"strict", NULL, "Exit with 1 for `changed` and `inconclusive` rows too", percycle_take_switch,                \
         &(gate)->comparison.is_strict},                                                                               \
        {"format", "NAME", "The format of stdout: table, md, csv, json, junit or html", percycle_take_format,          \
         &(gate)->output},                                                                                             \
    {                                                                                                                  \
        "out", "FILE", "Also write to FILE: .txt, .md, .csv, .json, .html or .xml", percycle_take_out, &(gate)->output \
    }

/* Writes the comparison of `old` and `new`, and returns the exit status. */
int percycle_gate_finish(struct gate *gate, const struct result *old, const struct result *new);

#endif
