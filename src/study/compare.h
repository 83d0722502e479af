// Whether the stored cases of one study are cases of another.
#pragma once

#include "study/study.h"

// A hash of all that affects results, but for what may grow: lists, and the number of samples.
uint64_t study_fingerprint(const Study *study);

// Fails, naming the key, unless the cases that both have give the same results.
int study_check_agrees(const Study *earlier, const Study *later, Place *place, Error *err);
// Likewise, and unless `later` has every case of `earlier`.
int study_check_extends(const Study *earlier, const Study *later, Place *place, Error *err);

// Fails if a file that is named in `stored`, a study_inputs_text, now has another content.
int study_check_inputs(const Study *study, const char *stored, Place *place, Error *err);

// Outputs that only `derived` formulas brought in stay stored when those formulas change.
void study_keep_outputs(Study *study, const Study *earlier, Arena *arena);
