#include "engine/netcdf/result.h"

#include "base/file.h"
#include "engine/journal/parts.h"

#include "base/words.h"
#include "engine/netcdf/define.h"
#include <netcdf.h>
#include <string.h>
#include <sys/param.h>

enum { BLOCK = 65536 };

static int check(const Result *result, int status, Error *err) {
  return status ? error_set(err, "cannot read '%s': %s", result->path, nc_strerror(status)) : 0;
}

static const char *text_attribute(const Result *result, int variable, const char *name) {
  nc_type type;
  size_t length;
  if (nc_inq_att(result->id, variable, name, &type, &length))
    return NULL;
  char *text = ARENA_NEW(result->arena, char, length + 1), *string;
  if (type == NC_CHAR && nc_get_att_text(result->id, variable, name, text) == 0)
    return text;
  // As xarray saves text that is not ASCII.
  if (type != NC_STRING || length != 1 || nc_get_att_string(result->id, variable, name, &string))
    return NULL;
  text = arena_printf(result->arena, "%s", string ? string : "");
  nc_free_string(1, &string);
  return text;
}

const char *result_attribute(const Result *result, const char *name) {
  const char *text = text_attribute(result, NC_GLOBAL, name);
  return text ? text : "";
}

ResultVariable *result_find(const Result *result, const char *name) {
  const size_t v = name_index_find(&result->names, name);
  return v == NO_SUCH_NAME ? NULL : &result->variables[v];
}

size_t result_count_samples(const Result *result) {
  return result_find(result, "status")->lengths[result->ndimensions - 1];
}

static bool dimension_is(const Result *result, int dimension, const char *name) {
  int id;
  return nc_inq_dimid(result->id, name, &id) == 0 && id == dimension;
}

static void classify(const Result *result, ResultVariable *v, const int *dimensions,
                     const int *case_dimensions, const size_t *case_lengths) {
  const size_t n = result->ndimensions;
  const bool per_case =
      !v->is_text && v->rank >= n && memcmp(dimensions, case_dimensions, n * sizeof(int)) == 0;
  v->role = ROLE_OTHER;
  v->width = 1;
  if (v->key && v->rank == 0) {
    v->role = ROLE_FIXED;
  } else if (v->rank == 1 && (v->key || dimension_is(result, dimensions[0], v->name))) {
    v->stride = 1;
    for (size_t d = n; v->role != ROLE_LABEL && d-- > 0;)
      if (case_dimensions[v->dimension = d] == dimensions[0])
        v->role = ROLE_LABEL;
      else
        v->stride *= case_lengths[d];
  } else if (per_case && v->rank == n) {
    v->role = ROLE_CASE;
  } else if (per_case && v->rank == n + 1) {
    v->width = v->lengths[n];
    const bool is_frame = dimension_is(result, dimensions[n], "cell") ||
                          dimension_is(result, dimensions[n], "scene_obstacle");
    v->role = dimension_is(result, dimensions[n], "time")     ? ROLE_SERIES
              : dimension_is(result, dimensions[n], "impact") ? ROLE_IMPACT
              : is_frame                                      ? ROLE_FRAME
                                                              : ROLE_OTHER;
  } else if (per_case) {
    v->role = ROLE_FRAME;
    for (size_t d = n; d < v->rank; d++)
      v->width *= v->lengths[d];
  }
}

static int read_shape(int group, int id, size_t *rank, int *dimensions, size_t *lengths) {
  int count = 0, status = nc_inq_varndims(group, id, &count);
  if (status || count > MAX_RANK)
    return status ? status : NC_EMAXDIMS;
  *rank = (size_t)count;
  status = nc_inq_vardimid(group, id, dimensions);
  for (int d = 0; !status && d < count; d++)
    status = nc_inq_dimlen(group, dimensions[d], &lengths[d]);
  return status;
}

static void read_words(const Result *result, ResultVariable *v) {
  nc_type type = NC_NAT;
  nc_inq_vartype(result->id, v->id, &type);
  v->is_text = type == NC_STRING || type == NC_CHAR;
  if (type == NC_CHAR)
    v->text_width = v->rank ? v->lengths[--v->rank] : 1;
  v->is_mask = nc_inq_att(result->id, v->id, "flag_masks", NULL, NULL) == 0;
  for (const char *word = text_attribute(result, v->id, "flag_meanings"); word && *word;) {
    size_t length = strcspn(word, " ");
    *ARENA_PUSH(result->arena, v->words, v->nwords) = arena_text(result->arena, word, length);
    word += length + (word[length] != 0);
  }
}

// Values are found by their place: the cases' dimensions, with `sample` last, then `parameter`,
// then any others.
static bool is_transposed(const Result *result, const ResultVariable *v, const int *dimensions,
                          const int *case_dimensions) {
  const size_t n = result->ndimensions;
  for (size_t d = 0, before = 0; d < v->rank; d++) {
    size_t place = 0;
    while (place < n && case_dimensions[place] != dimensions[d])
      place++;
    place += place == n && !dimension_is(result, dimensions[d], "parameter");
    if (place < before || (place + 1 < n && dimension_is(result, dimensions[d], "sample")))
      return true;
    before = place;
  }
  return false;
}

static int list_variables(Result *result, int status_id, const char **transposed) {
  int count = 0, case_dimensions[MAX_RANK], dimensions[MAX_RANK];
  size_t case_lengths[MAX_RANK];
  int status =
      read_shape(result->id, status_id, &result->ndimensions, case_dimensions, case_lengths);
  if (status || (status = nc_inq_nvars(result->id, &count)))
    return status;
  result->ncases = 1;
  for (size_t d = 0; d < result->ndimensions; d++)
    result->ncases *= case_lengths[d];
  for (int id = 0; id < count; id++) {
    ResultVariable *v = ARENA_PUSH(result->arena, result->variables, result->nvariables);
    char name[NC_MAX_NAME + 1];
    if ((status = nc_inq_varname(result->id, id, name)) ||
        (status = read_shape(result->id, id, &v->rank, dimensions, v->lengths)))
      return status;
    const char *units = text_attribute(result, id, "units");
    v->id = id;
    v->name = arena_printf(result->arena, "%s", name);
    name_index_set(&result->names, v->name, (size_t)id, result->arena);
    v->doc = text_attribute(result, id, "long_name");
    v->units = units ? units : "1";
    const char *comment = text_attribute(result, id, "comment");
    v->is_automatic = comment && strcmp(comment, AUTOMATIC_COMMENT) == 0 && v->rank;
    if (!v->is_automatic)
      v->key = text_attribute(result, id, "study_key");
    v->error_of = text_attribute(result, id, "error_of");
    read_words(result, v);
    classify(result, v, dimensions, case_dimensions, case_lengths);
    if (is_transposed(result, v, dimensions, case_dimensions))
      *transposed = v->name;
  }
  return 0;
}

static int inspect(Result *result, Error *err) {
  int version = 0, status_id;
  size_t length = 0;
  if (nc_inq_attlen(result->id, NC_GLOBAL, "layout_version", &length) || length != 1 ||
      nc_get_att_int(result->id, NC_GLOBAL, "layout_version", &version) ||
      nc_inq_varid(result->id, "status", &status_id))
    return error_set(err, "'%s' is not a result of gambol", result->path);
  if (version > LAYOUT_VERSION)
    return error_set(err, "'%s' has layout version %d, which needs a newer gambol", result->path,
                     version);
  const char *transposed = NULL;
  if (check(result, list_variables(result, status_id, &transposed), err))
    return -1;
  if (transposed)
    return error_set(err, "'%s' has been altered: its variable '%s' is transposed", result->path,
                     transposed);
  static const char *const needed[] = {"case", "reason", "warning", "time_reached"};
  for (size_t i = 0; i < sizeof needed / sizeof *needed; i++) {
    const ResultVariable *v = result_find(result, needed[i]);
    if (!v || v->rank != result->ndimensions)
      return error_set(err, "'%s' has been altered: its variable '%s' is missing or reshaped",
                       result->path, needed[i]);
  }
  return 0;
}

int result_open_in_mode(Result *result, const char *path, int mode, Arena *arena, Error *err) {
  *result = (Result){.path = path, .arena = arena};
  if (!file_exists(path) && file_exists(parts_of(path, arena).directory))
    return error_set(err, "'%s' is not written yet; `gambol gather` writes what is finished", path);
  if (!file_exists(path))
    return error_set(err, "cannot read '%s': No such file or directory", path);
  if (check(result, open_unlocked(nc_open, path, mode, &result->id), err))
    return -1;
  if (inspect(result, err) == 0)
    return 0;
  result_close(result);
  return -1;
}

int result_open(Result *result, const char *path, Arena *arena, Error *err) {
  return result_open_in_mode(result, path, NC_NOWRITE, arena, err);
}

void result_close(Result *result) {
  if (result->id)
    nc_close(result->id);
  result->id = 0;
}

// Gives the `size` texts of a box, whether they are stored as strings or as characters.
static int read_box_of_texts(int group, const ResultVariable *v, const size_t *start,
                             const size_t *count, size_t size, Arena *arena, const char **texts) {
  SCOPED Arena scratch = {0};
  int status;
  if (v->text_width) {
    size_t from[MAX_RANK] = {0}, lengths[MAX_RANK];
    memcpy(from, start, v->rank * sizeof *from);
    memcpy(lengths, count, v->rank * sizeof *lengths);
    lengths[v->rank] = v->text_width;
    char *text = arena_alloc(&scratch, size, v->text_width);
    status = nc_get_vara_text(group, v->id, from, lengths, text);
    for (size_t i = 0; i < size; i++, text += v->text_width)
      texts[i] = arena_text(arena, text, strnlen(text, v->text_width));
  } else {
    char **strings = ARENA_NEW(&scratch, char *, size);
    status = nc_get_vara_string(group, v->id, start, count, strings);
    for (size_t i = 0; i < size; i++)
      texts[i] = arena_printf(arena, "%s", strings[i] ? strings[i] : "");
    nc_free_string(size, strings);
  }
  return status;
}

static int load_cache(const Result *result, ResultVariable *v, size_t index) {
  const size_t length = v->rank ? v->lengths[0] : 1, capacity = MIN(length, BLOCK);
  if (!v->cache)
    v->cache = ARENA_NEW(result->arena, double, capacity);
  v->cache_start = index / BLOCK * BLOCK;
  v->cache_count = MIN(length - v->cache_start, capacity);
  if (!v->is_text)
    return nc_get_vara_double(result->id, v->id, &v->cache_start, &v->cache_count, v->cache);
  SCOPED Arena scratch = {0};
  const char **words = ARENA_NEW(&scratch, const char *, v->cache_count);
  const int status = read_box_of_texts(result->id, v, &v->cache_start, &v->cache_count,
                                       v->cache_count, &scratch, words);
  for (size_t i = 0; !status && i < v->cache_count; i++)
    v->cache[i] = (double)word_find_or_add(words[i], &v->words, &v->nwords, result->arena);
  return status;
}

int result_read(const Result *result, ResultVariable *v, size_t first, size_t count, double *values,
                Error *err) {
  int status = 0;
  if (v->role != ROLE_FIXED && v->role != ROLE_LABEL)
    return result_read_some_times(result, v, first, count, 0, v->width, values, err);
  for (size_t i = 0; !status && i < count; i++) {
    size_t index = v->rank ? (first + i) / v->stride % v->lengths[0] : 0;
    if (index < v->cache_start || index >= v->cache_start + v->cache_count)
      status = load_cache(result, v, index);
    values[i] = v->cache[index - v->cache_start];
  }
  return check(result, status, err);
}

int result_read_some_times(const Result *result, const ResultVariable *v, size_t first,
                           size_t count, size_t first_time, size_t ntimes, double *values,
                           Error *err) {
  int status = 0;
  for (Slabs s = {v->lengths, result->ndimensions, v->rank, first, .end = first + count};
       !status && slabs_next(&s);) {
    if (v->role == ROLE_SERIES) {
      s.start[v->rank - 1] = first_time;
      s.count[v->rank - 1] = ntimes;
    }
    status = nc_get_vara_double(result->id, v->id, s.start, s.count,
                                values + (s.first - first) * ntimes);
  }
  return check(result, status, err);
}

static int check_size(const Result *result, const ResultVariable *v, size_t count, Error *err) {
  size_t size = 1;
  for (size_t d = 0; d < v->rank; d++)
    size *= v->lengths[d];
  if (size != count)
    return error_set(err, "'%s' has been altered: its variable '%s' is reshaped", result->path,
                     v->name);
  return 0;
}

int result_read_texts(const Result *result, const ResultVariable *v, size_t count,
                      const char ***texts, Error *err) {
  if (check_size(result, v, count, err))
    return -1;
  *texts = ARENA_NEW(result->arena, const char *, count);
  const size_t origin[MAX_RANK] = {0};
  return check(result,
               read_box_of_texts(result->id, v, origin, v->lengths, count, result->arena, *texts),
               err);
}

int result_read_whole(const Result *result, const ResultVariable *v, size_t count, double **values,
                      Error *err) {
  if (check_size(result, v, count, err))
    return -1;
  *values = ARENA_NEW(result->arena, double, count);
  return check(result, nc_get_var_double(result->id, v->id, *values), err);
}

static const ResultVariable *need(const Result *result, const char *name, Error *err) {
  const ResultVariable *v = result_find(result, name);
  if (!v)
    error_write(err, "'%s' has been altered: its variable '%s' is missing", result->path, name);
  return v;
}

int result_read_named(const Result *result, const char *name, size_t count, double **values,
                      Error *err) {
  const ResultVariable *v = need(result, name, err);
  return v ? result_read_whole(result, v, count, values, err) : -1;
}

int result_read_named_texts(const Result *result, const char *name, size_t count,
                            const char ***texts, Error *err) {
  const ResultVariable *v = need(result, name, err);
  return v ? result_read_texts(result, v, count, texts, err) : -1;
}

int result_read_coordinate(const Result *result, const char *name, const char ***texts,
                           size_t *count, Error *err) {
  const ResultVariable *v = need(result, name, err);
  return v ? result_read_texts(result, v, *count = v->rank ? v->lengths[0] : 1, texts, err) : -1;
}

int result_read_for_list(const Result *result, const ResultVariable *v, size_t list, size_t count,
                         double *values, Error *err) {
  const ResultVariable *status = need(result, "status", err);
  if (!status)
    return -1;
  const size_t *lengths = status->lengths, rank = result->ndimensions - 1;
  if (check_size(result, v, result->ncases / lengths[rank] * count, err))
    return -1;
  if (v->rank < rank || memcmp(v->lengths, lengths, rank * sizeof *lengths) != 0)
    return check(result, NC_EEDGE, err);
  Slabs s = {v->lengths, rank, v->rank, list, .end = list + 1};
  slabs_next(&s);
  return check(result, nc_get_vara_double(result->id, v->id, s.start, s.count, values), err);
}

int result_read_words(const Result *result, ResultVariable *v, Error *err) {
  return check(result, v->is_text && v->rank <= 1 ? load_cache(result, v, 0) : NC_EBADTYPE, err);
}

int result_read_times(const Result *result, Arena *arena, const double **times, size_t *count,
                      Error *err) {
  const ResultVariable *v = result_find(result, "time");
  double *values = ARENA_NEW(arena, double, *count = !v ? 0 : v->rank ? v->lengths[0] : 1);
  *times = values;
  return v ? check(result, nc_get_var_double(result->id, v->id, values), err) : 0;
}

// Replaces a reason that was cut. The group is in the order of the cases. xarray does not save it,
// so a slice has only the cut reasons.
static int read_long_reason(const Result *result, double number, Arena *arena,
                            const char **reason) {
  int group, numbers, dimensions[MAX_RANK];
  ResultVariable text = {0};
  if (nc_inq_grp_ncid(result->id, LONG_REASONS, &group) || nc_inq_varid(group, "case", &numbers) ||
      nc_inq_varid(group, "reason", &text.id) ||
      read_shape(group, text.id, &text.rank, dimensions, text.lengths) || text.rank != 2)
    return 0;
  text.text_width = text.lengths[--text.rank];
  for (size_t low = 0, high = text.lengths[0]; low < high;) {
    const size_t middle = (low + high) / 2;
    double found = 0;
    const int status = nc_get_var1_double(group, numbers, &middle, &found);
    if (status)
      return status;
    if (found == number)
      return read_box_of_texts(group, &text, &middle, &(size_t){1}, 1, arena, reason);
    if (found < number)
      low = middle + 1;
    else
      high = middle;
  }
  return 0;
}

int result_read_reason(const Result *result, size_t number, Arena *arena, const char **reason,
                       Error *err) {
  const ResultVariable *v = result_find(result, "reason");
  Slabs s = {v->lengths, result->ndimensions, v->rank, number, .end = number + 1};
  slabs_next(&s);
  if (check(result, read_box_of_texts(result->id, v, s.start, s.count, 1, arena, reason), err))
    return -1;
  if (!strstr(*reason, CUT_MARK))
    return 0;
  double own = 0;
  if (result_read(result, result_find(result, "case"), number, 1, &own, err))
    return -1;
  return check(result, read_long_reason(result, own, arena, reason), err);
}

int result_count_statuses(const Result *result, size_t counts[NSTATUSES], Error *err) {
  double *statuses = ARENA_NEW(result->arena, double, BLOCK);
  memset(counts, 0, NSTATUSES * sizeof *counts);
  for (size_t first = 0; first < result->ncases; first += BLOCK) {
    size_t count = MIN(result->ncases - first, BLOCK);
    if (result_read(result, result_find(result, "status"), first, count, statuses, err))
      return -1;
    for (size_t i = 0; i < count; i++) {
      if (!(statuses[i] >= 0 && statuses[i] < NSTATUSES))
        return error_set(err, "'%s' has been altered: %g is not a status", result->path,
                         statuses[i]);
      counts[(size_t)statuses[i]]++;
    }
  }
  return 0;
}
