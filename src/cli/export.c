#include "tasks/export.h"
#include "cli/command.h"

static gambol_exit run(const Arguments *a) {
  Result result;
  Error err;
  if (result_open(&result, a->operands[0], a->arena, &err))
    return command_fail(a, GAMBOL_EXIT_BAD_INPUT, &err);
  int status = export_csv(&result, stdout, &err);
  result_close(&result);
  return status ? command_fail(a, GAMBOL_EXIT_ERROR, &err) : GAMBOL_EXIT_OK;
}

const Command export_command = {"export", {"FILE"}, "Print a result as CSV", .run = run};
