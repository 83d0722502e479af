#include "engine/netcdf/amend.h"

#include "engine/netcdf/define.h"

#include <math.h>
#include <netcdf.h>
#include <string.h>

static int check(const NcFile *file, const Result *result, Error *err) {
  if (!file->status)
    return 0;
  return error_set(err, "cannot write '%s': %s", result->path, nc_explain(file));
}

static NcVariable define(NcFile *file, const Field *field, const Dimension *dimensions, size_t rank,
                         const double *values) {
  const NcVariable variable = define_known(file, field, dimensions, rank, values);
  if (field->type == VALUE_REAL)
    NC_TRY(file,
           nc_put_att_double(file->id, variable.id, "_FillValue", NC_DOUBLE, 1, &(double){NAN}));
  return variable;
}

static const size_t origin[MAX_RANK];

int amend_add_plain(const Result *result, const Field *field, const Dimension *dimensions,
                    size_t rank, const double *values, Error *err) {
  NcFile file = {result->id, .arena = result->arena};
  const NcVariable variable = define(&file, field, dimensions, rank, values);
  put_values(&file, &variable, field, origin, variable.lengths, values);
  return check(&file, result, err);
}

int amend_define(const Result *result, const Amendment *list, size_t count, Error *err) {
  NcFile file = {result->id, .arena = result->arena};
  const ResultVariable *status = result_find(result, "status");
  Dimension dimensions[MAX_RANK];
  char names[MAX_RANK][NC_MAX_NAME + 1] = {0};
  int ids[MAX_RANK] = {0};
  size_t rank = 0;
  NC_TRY(&file, nc_inq_vardimid(file.id, status->id, ids));
  for (; rank + 1 < status->rank; rank++) {
    NC_TRY(&file, nc_inq_dimname(file.id, ids[rank], names[rank]));
    dimensions[rank] = (Dimension){names[rank], status->lengths[rank]};
  }
  for (size_t i = 0; i < count; i++) {
    for (size_t d = 0; d < list[i].nown; d++)
      dimensions[rank + d] = list[i].own[d];
    if (!result_find(result, list[i].field.name))
      define(&file, &list[i].field, dimensions, rank + list[i].nown, list[i].values);
  }
  return check(&file, result, err);
}

int amend_write(const Result *result, const Amendment *list, size_t count, size_t first,
                size_t nlists, Error *err) {
  NcFile file = {result->id, .arena = result->arena};
  const size_t rank = result->ndimensions - 1;
  for (const Amendment *a = list; a < list + count; a++) {
    if (result_find(result, a->field.name))
      continue;
    NcVariable variable = {.rank = rank + a->nown};
    size_t width = 1;
    memcpy(variable.lengths, result_find(result, "status")->lengths, rank * sizeof(size_t));
    for (size_t d = 0; d < a->nown; d++)
      width *= variable.lengths[rank + d] = a->own[d].length;
    NC_TRY(&file, nc_inq_varid(file.id, a->field.name, &variable.id));
    for (Slabs s = {variable.lengths, rank, variable.rank, first, .end = first + nlists};
         slabs_next(&s);)
      put_values(&file, &variable, &a->field, s.start, s.count,
                 a->values + (s.first - first) * width);
  }
  return check(&file, result, err);
}

int amend_add(const Result *result, const Amendment *list, size_t count, Error *err) {
  const size_t nsamples = result_count_samples(result);
  return amend_define(result, list, count, err)
             ? -1
             : amend_write(result, list, count, 0, result->ncases / nsamples, err);
}

int amend_add_words(const Result *result, const Field *field, Error *err) {
  NcFile file = {result->id, .arena = result->arena};
  const int id =
      define_variable(&file, field, NC_STRING, &(Dimension){field->name, field->nwords}, 1).id;
  NC_TRY(&file, nc_put_var_string(file.id, id, (const char **)field->words));
  return check(&file, result, err);
}

// NetCDF would take the root's dimension of that name, if the group had none.
static void define_dimension(NcFile *file, NameIndex *defined, const Dimension *dimension) {
  if (name_index_find(defined, dimension->name) != NO_SUCH_NAME)
    return;
  name_index_set(defined, dimension->name, 0, file->arena);
  NC_TRY(file, nc_def_dim(file->id, dimension->name, dimension->length, &(int){0}));
}

int amend_add_group(const Result *result, const char *name, const Amendment *list, size_t count,
                    Error *err) {
  NcFile file = {.arena = result->arena};
  NameIndex defined = {0};
  NcVariable *variables = ARENA_NEW(file.arena, NcVariable, count);
  NC_TRY(&file, nc_def_grp(result->id, name, &file.id));
  for (size_t i = 0; i < count; i++) {
    for (size_t d = 0; d < list[i].nown; d++)
      define_dimension(&file, &defined, &list[i].own[d]);
    variables[i] = define_known(&file, &list[i].field, list[i].own, list[i].nown, list[i].values);
  }
  for (size_t i = 0; i < count; i++)
    put_values(&file, &variables[i], &list[i].field, origin, variables[i].lengths, list[i].values);
  return check(&file, result, err);
}
