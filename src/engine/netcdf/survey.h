// What must be known of all the records before the file can be laid out.
#pragma once

#include "base/arena.h"
#include "engine/netcdf/schema.h"

typedef struct {
  const Schema *schema;
  Record largest; // It has the largest value of each count in a header.
  size_t nsolved; // The number of records that have values.
  double impacts, nodes, triangles, reason_bytes; // These are summed over the records.
  // Per result field that is automatic: whether cases differ in it, and its value if not.
  bool *differs;
  double *value;
} Survey;

Survey survey_create(const Schema *schema, Arena *arena);
void survey_add(Survey *survey, const Record *result);

// A parameter that the model worked out alike in all cases is stored once, like a fixed one.
static inline bool survey_is_fixed(const Survey *survey, size_t field) {
  return survey->schema->result.items[field].automatic && !survey->differs[field];
}

// The mean number of a field's items, in the cases that have values.
double survey_mean_items(const Survey *survey, const Field *field);
double survey_mean_length(const Survey *survey, const Field *field);
bool survey_is_mostly_padding(const Survey *survey, const Field *field);

// The bytes that each case has for its reason. A longer reason is cut, and stored whole elsewhere.
size_t survey_reason_width(const Survey *survey);
