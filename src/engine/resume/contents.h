// The layout of a study's result file.
#pragma once

#include "engine/netcdf/schema.h"
#include "study/study.h"

// A schema with only the dimensions and the parameters.
Schema schema_of_labels(const Study *study, Arena *arena);
// The schema of a study's listed cases. schema_add_provenance adds its attributes.
Schema schema_of(const Study *study, Arena *arena);

// Where a result came from.
typedef struct {
  const char *study;     // The resolved study.
  const char *directory; // The absolute path of the study's folder.
  const char *inputs;    // The hashes of its input files.
  const char *command;
  int revision; // The revision of the model that solved the cases.
} Provenance;

void schema_add_provenance(Schema *schema, const Study *study, Provenance from, Arena *arena);
void schema_add_attribute(Schema *schema, const char *name, const char *text, Arena *arena);

const Method *method_of_result(const Result *result);
