#include "methods/status.h"

#include "engine/journal/journal.h"
#include "engine/netcdf/result.h"
#include "methods/schedule.h"

int count_in_file(const char *path, Arena *arena, RunStatus *status, Error *err) {
  CLOSING Result result = {0};
  if (result_open(&result, path, arena, err))
    return -1;
  return result_count_statuses(&result, status->counts, err);
}

int count_statuses(const char *path, Arena *arena, RunStatus *status, Error *err) {
  Ledger ledger;
  Listing journals;
  *status = (RunStatus){0};
  if (file_exists(path) && !file_exists(parts_of(path, arena).directory))
    return count_in_file(path, arena, status, err);
  if (ledger_open(&ledger, path, arena, err) ||
      parts_list(&ledger.parts, JOURNAL_SUFFIX, arena, &journals, err))
    return -1;
  if (!journals.count && ledger_check_replaceable(&ledger, 0, arena, &(Gathered){0}, err))
    return count_in_file(path, arena, status, err); // The journals have been deleted.
  return schedule_of(ledger.study)->count(&ledger, arena, status, err);
}
