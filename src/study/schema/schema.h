// The JSON Schema of a study (draft 7), with which editors complete and check one.
//
// It is made from the tables that the reader uses, and accepts every study that the reader does.
// What depends on files, on formulas or on other values is left to `gambol check`.
#pragma once

#include <jansson.h>

json_t *study_json_schema(void);
