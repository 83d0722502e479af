// Writes records to a result file, a window of cases at a time.
#pragma once

#include "engine/netcdf/survey.h"

typedef struct Window Window;

// Puts the records of the cases first .. first + count - 1 into the window, in any order. A case
// that gets none is pending.
typedef int FillWindow(void *context, Window *window, size_t first, size_t count, Error *err);

void window_put_result(Window *window, size_t number, const Record *record, int attempts);

// Writes `temporary`, then renames it to `path`. After a failure `path` is as it was, and the
// process must end without running exit handlers: HDF5's crash on a file that could not be closed.
int gather_write(const Survey *survey, FillWindow *fill, void *context, const char *temporary,
                 const char *path, Error *err);
