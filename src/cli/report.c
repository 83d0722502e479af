// The command `report`: prints the summary of a result file, as text or JSON.
#include "cli/command.h"
#include "methods/summariser.h"

static gambol_exit run(const Arguments *a) {
  Summary summary;
  Error err;
  if (summary_of_file(a->operands[0], FOR_REPORT, a->arena, &summary, &err))
    return command_fail(a, GAMBOL_EXIT_BAD_INPUT, &err);
  command_warn_if_superseded(a, a->operands[0]);
  (option_text(a, "--json") ? summary_print_json : summary_print_text)(stdout, &summary);
  return GAMBOL_EXIT_OK;
}

static const Option options[] = {{"--json", .doc = "For scripts"}, {0}};

const Command report_command = {
    "report", {"FILE"}, "Show a result's failures, accuracy, indices or fit", options, .run = run};
