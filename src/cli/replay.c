#include "tasks/replay.h"
#include "base/file.h"
#include "cli/command.h"

static gambol_exit run(const Arguments *a) {
  size_t number;
  if (!parse_count(a->operands[1], &number)) {
    Error err;
    error_write(&err, "'%s' is not the number of a case", a->operands[1]);
    return command_fail(a, GAMBOL_EXIT_BAD_INPUT, &err);
  }
  const char *path = option_text(a, "--output");
  if (!path)
    path = arena_printf(a->arena, "%s-case%zu.nc", path_stem(a->operands[0], a->arena), number);
  return replay(a->operands[0], number, path, a->line);
}

static const Option options[] = {
    {"--output", "FILE", .doc = "By default the result's name with -caseN.nc"}, {0}};

const Command replay_command = {"replay",
                                {"FILE", "CASE"},
                                "Run one case again, with every step and frames",
                                options,
                                .run = run};
