#include "engine/statistics/indices.h"

#include "engine/netcdf/amend.h"

#include <string.h>

int indices_add_factors(const Study *study, const Result *result, const char *name, Error *err) {
  return amend_add_words(result,
                         &(Field){name, "1", "Parameter or group", VALUE_WORD,
                                  .words = study->factors.names, .nwords = study->factors.count},
                         err);
}

const char *variance_units(const ResultVariable *output, Arena *arena) {
  return strcmp(output->units, "1") == 0 ? "1" : arena_printf(arena, "(%s)^2", output->units);
}
