// The command `gather`: writes the result file from the cases that are finished so far.
#include "methods/gather.h"
#include "cli/command.h"

static gambol_exit run(const Arguments *a) {
  Ledger ledger;
  Error err;
  if (ledger_open(&ledger, a->operands[0], a->arena, &err))
    return command_fail(a, GAMBOL_EXIT_BAD_INPUT, &err);
  return gather_run(&ledger, &(GatherRequest){a->line, .again = "the same command again"});
}

const Command gather_command = {
    "gather", {"FILE"}, "Write the result file from what is finished so far", .run = run};
