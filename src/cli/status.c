// The command `status`: shows how far a run has got, even while it is running.
#include "methods/status.h"
#include "cli/command.h"
#include "engine/report/counts.h"

static gambol_exit run(const Arguments *a) {
  const char *path = a->operands[0];
  const Parts parts = parts_of(path, a->arena);
  const bool running = parts_has_live_run(&parts);
  RunStatus found;
  Error err;
  if (count_statuses(path, a->arena, &found, &err))
    return command_fail(a, GAMBOL_EXIT_BAD_INPUT, &err);
  const size_t *counts = found.counts, nstored = found.nstored;
  if (option_text(a, "--json")) {
    json_t *status = counts_json(counts);
    if (nstored)
      json_put(status, "stored_cases", json_of_count(nstored));
    if (found.nunchecked)
      json_put(status, "unchecked", json_of_count(found.nunchecked));
    json_put(status, "running", json_boolean(running));
    json_print(stdout, status);
    return GAMBOL_EXIT_OK;
  }
  const size_t done = count_successes(counts) + count_failures(counts),
               total = done + counts[GAMBOL_STATUS_PENDING];
  printf("%s: %zu/%zu (%zu%%): ", path, done, total, total ? 100 * done / total : 100);
  counts_print(stdout, counts);
  if (nstored && (found.rows || done < total))
    printf(" (%s, with %zu cases stored)", found.rows ? found.rows : "so far", nstored);
  if (found.nunchecked)
    printf("; a second pass is due to check %zu", found.nunchecked);
  puts(running ? "; running" : done < total ? "; not running" : "");
  return GAMBOL_EXIT_OK;
}

static const Option options[] = {{"--json", .doc = "For scripts"}, {0}};

const Command status_command = {
    "status", {"FILE"}, "Show a run's progress, also while it runs", options, .run = run};
