// The values that a case of a result file has for the varied parameters, as text.
#pragma once

#include "gather/result.h"

// A word, or the shortest decimal that reads back exactly.
int label_read(const Result *result, ResultVariable *label, size_t number, const char **text,
               Error *err);

// "c1 = 8000, drive = rigid", for the parameters that keep a value for `stride` cases or more.
// With a stride of 1 that takes in the samples' draws, so numbers are cut to six digits.
int labels_describe(const Result *result, size_t number, size_t stride, const char **text,
                    Error *err);
