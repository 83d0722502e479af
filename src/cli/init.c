// The command `init`: prints the example study of a model.
#include "cli/command.h"
#include "models/catalog.h"

static gambol_exit run(const Arguments *a) {
  Error err;
  const Model *model = catalog_find(a->operands[0], &err);
  if (!model)
    return command_fail(a, GAMBOL_EXIT_BAD_INPUT, &err);
  fputs(model->example, stdout);
  return GAMBOL_EXIT_OK;
}

const Command init_command = {
    "init", {"MODEL"}, "Print a commented study that runs as it is", .run = run};
