// The command `schema`: prints the JSON Schema of a study.
#include "study/schema/schema.h"
#include "base/text/json.h"
#include "cli/command.h"

static gambol_exit run(UNUSED const Arguments *a) {
  json_print(stdout, study_json_schema());
  return GAMBOL_EXIT_OK;
}

const Command schema_command = {
    "schema", {NULL}, "Print the JSON Schema of a study, for editors", .run = run};
