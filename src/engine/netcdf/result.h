// Reads a result file, by case number.
#pragma once

#include "base/arena.h"
#include "base/name_index.h"
#include "engine/netcdf/schema.h"
#include "engine/netcdf/slab.h"

typedef enum {
  ROLE_FIXED,  // a parameter that is the same in all cases
  ROLE_LABEL,  // a varied parameter, or the number of the sample
  ROLE_CASE,   // a value per case
  ROLE_SERIES, // per case and time
  ROLE_IMPACT, // per case and impact
  ROLE_FRAME,  // per case, with more dimensions of its own
  ROLE_OTHER,  // the times, the reasons and other text
} Role;

typedef struct {
  const char *name, *units;
  const char *doc;      // NULL if it has none
  const char *key;      // NULL unless it is a parameter that is fixed, or that the study varies
  const char *error_of; // NULL unless it is the error of that output
  bool is_automatic;    // Whether it is a parameter that was worked out in each case.
  Role role;
  size_t width; // The number of values in each case.

  // Text is read as indices into these. They name the values of flags, and the bits of a mask.
  const char **words;
  bool is_text, is_mask;
  size_t nwords;

  int id;
  size_t rank, lengths[MAX_RANK];
  // For text that is stored as characters, the length of the dimension that `rank` leaves out; else
  // 0.
  size_t text_width;
  // For a label: which of the cases' dimensions it lies on, and the cases per step along that.
  size_t dimension, stride;
  double *cache; // For a label: a stretch of its values.
  size_t cache_start, cache_count;
} ResultVariable;

// Whether it is a parameter that the study varies. Searches beside a list do so case by case.
static inline bool result_is_varied(const ResultVariable *v) {
  return v->key && (v->role == ROLE_LABEL || v->role == ROLE_CASE);
}

struct Result {
  const char *path;
  int id;
  Arena *arena;
  size_t ncases, ndimensions;
  ResultVariable *variables; // They are in the order of the file.
  size_t nvariables;
  NameIndex names; // It finds the variables by name.
};

// Fails on anything but a result file that this version can read.
int result_open(Result *result, const char *path, Arena *arena, Error *err);
// The same, in a mode of nc_open.
int result_open_in_mode(Result *result, const char *path, int mode, Arena *arena, Error *err);
void result_close(Result *result); // It does nothing to a result that is not open.
// A local result that is declared `CLOSING Result result = {0}` is closed when its block is left.
#define CLOSING __attribute__((cleanup(result_close)))

const char *result_attribute(const Result *result, const char *name); // "" if there is none
ResultVariable *result_find(const Result *result, const char *name);
// The length of the last dimension of the cases, which is `sample` unless the design is a grid. The
// result must have a dimension.
size_t result_count_samples(const Result *result);
// Names something that a user has added to the file, as in "the variable 'ratio'"; NULL if nothing.
const char *result_find_addition(const Result *result);

// Gives [count][width] values, for any role but ROLE_OTHER.
int result_read(const Result *result, ResultVariable *variable, size_t first, size_t count,
                double *values, Error *err);
// Gives [count][ntimes] values of a series, from the time `first_time` on, or those of a scalar.
int result_read_some_times(const Result *result, const ResultVariable *variable, size_t first,
                           size_t count, size_t first_time, size_t ntimes, double *values,
                           Error *err);
// The `count` values that a variable of amend.h has for one combination of the lists' values.
int result_read_for_list(const Result *result, const ResultVariable *variable, size_t list,
                         size_t count, double *values, Error *err);
// All values of any variable, which must have `count`; and the words of a coordinate of text.
int result_read_whole(const Result *result, const ResultVariable *variable, size_t count,
                      double **values, Error *err);
int result_read_words(const Result *result, ResultVariable *variable, Error *err);
int result_read_texts(const Result *result, const ResultVariable *variable, size_t count,
                      const char ***texts, Error *err);
// The same by name, of variables that a method has written. They fail if one is missing.
int result_read_named(const Result *result, const char *name, size_t count, double **values,
                      Error *err);
int result_read_named_texts(const Result *result, const char *name, size_t count,
                            const char ***texts, Error *err);
int result_read_coordinate(const Result *result, const char *name, const char ***texts,
                           size_t *count, Error *err);
// The count is 0 if the file has no times.
int result_read_times(const Result *result, Arena *arena, const double **times, size_t *count,
                      Error *err);
// The text is in the given arena.
int result_read_reason(const Result *result, size_t number, Arena *arena, const char **reason,
                       Error *err);
int result_count_statuses(const Result *result, size_t counts[NSTATUSES], Error *err);
