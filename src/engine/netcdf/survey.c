#include "engine/netcdf/survey.h"

#include "base/arrays.h"

#include <math.h>
#include <sys/param.h>

// xarray holds all the reasons at the width of the longest. They may take this much, and a multiple
// of their own bytes; each has room for a line.
enum { REASON_BUDGET = 32 << 20, REASON_SLACK = 4, REASON_LINE = 80 };

Survey survey_create(const Schema *schema, Arena *arena) {
  Survey survey = {.schema = schema,
                   .largest = {.reason_length = 1,
                               .nimpacts = 1,
                               .nnodes = 1,
                               .ntriangles = 1}, // To NetCDF, a length of 0 means unlimited.
                   .differs = ARENA_NEW(arena, bool, schema->result.count),
                   .value = array_of_nans(arena, schema->result.count)};
  survey.largest.reason_length += (uint32_t)schema->least_reason_length;

  return survey;
}

void survey_add(Survey *survey, const Record *result) {
  survey->largest.reason_length = MAX(survey->largest.reason_length, result->reason_length);
  survey->largest.nimpacts = MAX(survey->largest.nimpacts, result->nimpacts);
  survey->largest.nnodes = MAX(survey->largest.nnodes, result->nnodes);
  survey->largest.ntriangles = MAX(survey->largest.ntriangles, result->ntriangles);
  survey->nsolved += result->nvalues > 0;
  survey->impacts += result->nimpacts;
  survey->nodes += result->nnodes;
  survey->triangles += result->ntriangles;
  survey->reason_bytes += result->reason_length;
  const Schema *schema = survey->schema;
  const double *values = record_values(result);
  for (size_t f = 0; result->nvalues && f < schema->result.count; f++) {
    const Field *field = &schema->result.items[f];
    if (field->automatic && !isnan(*values)) {
      survey->differs[f] |= !isnan(survey->value[f]) && survey->value[f] != *values;
      survey->value[f] = *values;
    }
    values += field_length(field, schema->ntimes, result);
  }
}

double survey_mean_items(const Survey *survey, const Field *field) {
  if (field->nitems)
    return (double)field->nitems;
  if (field->extent == PER_CASE || field->extent == PER_TIME || !survey->nsolved)
    return 1;
  const double sum = field->extent == PER_IMPACT  ? survey->impacts
                     : is_per_node(field->extent) ? survey->nodes
                                                  : survey->triangles;
  return sum / (double)survey->nsolved;
}

double survey_mean_length(const Survey *survey, const Field *field) {
  const Grid grid = field_grid(field, survey->schema->ntimes, &survey->largest);
  return (double)(grid.ntimes * grid.ncomponents) * survey_mean_items(survey, field);
}

bool survey_is_mostly_padding(const Survey *survey, const Field *field) {
  return 2 * survey_mean_length(survey, field) <
         (double)field_length(field, survey->schema->ntimes, &survey->largest);
}

size_t survey_reason_width(const Survey *survey) {
  const double room =
      (REASON_BUDGET + REASON_SLACK * survey->reason_bytes) / (double)survey->schema->ncases;
  return (size_t)fmin(survey->largest.reason_length, fmax(REASON_LINE, room));
}
