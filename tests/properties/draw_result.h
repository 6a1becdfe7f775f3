/* Results that use every field of the model, with texts and numbers that are awkward to write. */
#ifndef TESTS_PROPERTIES_DRAW_RESULT_H
#define TESTS_PROPERTIES_DRAW_RESULT_H

#include "results/model/result.h"

/* Returns a new result. Those of one `program` have rows of the same IDs and sorts, though each `run` lacks some and
 * has its own figures.
 */
struct result *draw_result(uint64_t program, uint64_t run);

#endif
