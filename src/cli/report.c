#include "report/report.h"
#include "cli/command.h"

static gambol_exit run(const Arguments *a) {
  Findings findings;
  Error err;
  if (findings_read(a->operands[0], a->arena, &findings, &err))
    return command_fail(a, GAMBOL_EXIT_BAD_INPUT, &err);
  command_warn_if_superseded(a, a->operands[0]);
  (option_text(a, "--json") ? report_print_json : report_print)(stdout, &findings);
  return GAMBOL_EXIT_OK;
}

static const Option options[] = {{"--json", .doc = "For scripts"}, {0}};

const Command report_command = {
    "report", {"FILE"}, "Show a result's failures, accuracy, indices or fit", options, .run = run};
