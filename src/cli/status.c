#include "cli/command.h"
#include "fit/calibrate.h"
#include "report/report.h"
#include "store/journal.h"

#include <string.h>

static int count_in_file(const char *path, Arena *arena, size_t counts[NSTATUSES], Error *err) {
  Result result;
  if (result_open(&result, path, arena, err))
    return -1;
  int status = result_count_statuses(&result, counts, err);
  result_close(&result);
  return status;
}

// A calibration counts its starts, and gives the number of its stored cases too.
static int count(const char *path, Arena *arena, size_t counts[NSTATUSES], size_t *nstored,
                 Error *err) {
  Ledger ledger;
  Listing journals;
  Index index;
  if (file_exists(path) && !file_exists(parts_of(path, arena).directory))
    return count_in_file(path, arena, counts, err);
  if (ledger_open(&ledger, path, arena, err) ||
      parts_list(&ledger.parts, JOURNAL_SUFFIX, arena, &journals, err))
    return -1;
  if (!journals.count &&
      ledger_check_replaceable(&ledger, 0, arena, &(Gathered){0}, err)) // they have been deleted
    return count_in_file(path, arena, counts, err);
  if (ledger.study->calibration) {
    Outcome outcome;
    if (calibrate_from_store(&ledger, arena, &outcome, &index, err))
      return -1;
    memcpy(counts, outcome.counts, sizeof outcome.counts);
    *nstored = index.nrecords;
    return 0;
  }
  if (ledger_scan(&ledger, journals, NULL, arena, &index, err))
    return -1;
  ledger_count_statuses(&ledger, &index, counts);
  return ledger_count_derived_failures(&ledger, &index, arena, counts, err);
}

static gambol_exit run(const Arguments *a) {
  const char *path = a->operands[0];
  const Parts parts = parts_of(path, a->arena);
  const bool running = parts_has_live_run(&parts);
  size_t counts[NSTATUSES], nstored = 0;
  Error err;
  if (count(path, a->arena, counts, &nstored, &err))
    return command_fail(a, GAMBOL_EXIT_BAD_INPUT, &err);
  if (option_text(a, "--json")) {
    putchar('{');
    report_counts_json(stdout, counts);
    if (nstored)
      printf(", \"stored_cases\": %zu", nstored);
    printf(", \"running\": %s}\n", running ? "true" : "false");
    return GAMBOL_EXIT_OK;
  }
  const size_t done = counts[GAMBOL_STATUS_OK] + count_failures(counts),
               total = done + counts[GAMBOL_STATUS_PENDING];
  printf("%s: %zu/%zu (%zu%%): ", path, done, total, total ? 100 * done / total : 100);
  report_counts(stdout, counts);
  if (nstored)
    printf(" (starts of a fit, with %zu cases stored)", nstored);
  puts(running ? "; running" : done < total ? "; not running" : "");
  return GAMBOL_EXIT_OK;
}

static const Option options[] = {{"--json", .doc = "For scripts"}, {0}};

const Command status_command = {
    "status", {"FILE"}, "Show a run's progress, also while it runs", options, .run = run};
