// What tells the cases of a result file apart: their numbers, and the varied parameters as text.
#pragma once

#include "engine/report/summary.h"

// Gives a label's word, or the shortest decimal that reads back exactly.
int label_read(const Result *result, ResultVariable *label, size_t number, const char **text,
               Error *err);

// "c1 = 8000, drive = rigid", for the parameters that keep a value for `stride` cases or more.
// With a stride of 1 that takes in the samples' draws.
int labels_describe(const Result *result, size_t number, size_t stride, const char **text,
                    Error *err);

// Adds the cell `where` to a row of a summary: the values that the lists have in this case. The
// text is as " with c1 = 8000", and empty if there are no lists.
int labels_place(const Result *result, size_t number, SummaryCell *row, const char **text,
                 Error *err);

// A case's row is its number, except in a result that was sliced or sorted in xarray.
int case_in_row(const Result *result, size_t row, size_t *number, Error *err);
int row_of_case(const Result *result, size_t number, size_t *row, Error *err);
