// The command `replay`: reads its arguments for methods/replay.h.
#include "methods/replay.h"
#include "base/file.h"
#include "cli/command.h"

static gambol_exit run(const Arguments *a) {
  Replay asked = {a->operands[0], option_text(a, "--output"), .command = a->line,
                  .is_trusted = option_text(a, "--trust")};

  Error err;
  if (parse_number_of("an observation", option_text(a, "--observation"), &asked.observation,
                      &err) ||
      parse_number_of("a case", a->operands[1], &asked.number, &err))
    return command_fail(a, GAMBOL_EXIT_BAD_INPUT, &err);
  if (!asked.replay_path)
    asked.replay_path =
        arena_printf(a->arena, "%s-case%zu.nc", path_stem(asked.path, a->arena), asked.number);
  return replay(&asked, a->arena);
}

static const Option options[] = {
    {"--output", "FILE", .doc = "By default the result's name with -caseN.nc"},
    {"--observation", "N", .doc = "Of a fit: with the conditions of this one; by default 0"},
    {"--trust", .doc = "Run the command, plug-in or routine that the result names"},
    {0}};

const Command replay_command = {"replay",
                                {"FILE", "CASE"},
                                "Run one case again, with every step and frames",
                                options,
                                .run = run};
