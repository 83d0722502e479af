#include "methods/summariser.h"

#include "base/answer.h"
#include "base/text/json.h"
#include "engine/report/findings.h"
#include "engine/resume/contents.h"
#include "study/method.h"

#include <math.h>

int summary_of_file(const char *path, SummaryUse use, Arena *arena, Summary *summary, Error *err) {
  CLOSING Result result = {0};
  if (result_open(&result, path, arena, err))
    return -1;
  return summary_read(&result, method_of_result(&result)->summarise, use, summary, err);
}

gambol_exit summarise_file(const char *path, double allow_failed, bool quiet, Error *err) {
  SCOPED Arena arena = {0};
  Summary summary;
  if (summary_of_file(path, FOR_RUN, &arena, &summary, err))
    return GAMBOL_EXIT_ERROR;
  answer_put("result", json_of_text(path));
  summary_answer(&summary);
  if (!quiet || (summary.needs_attention && !answer_is_quiet()))
    summary_print_text(stderr, &summary);
  return summary_verdict(&summary, allow_failed);
}

int summarise_failure(const char *path, Arena *arena, double *time, const char **reason,
                      Error *err) {
  Summary summary;
  if (summary_of_file(path, FOR_RUN, arena, &summary, err))
    return -1;
  const SummaryCell *first = summary_find(&summary.figures, "first_failure");
  *time = first->first ? summary_find(first, "time")->number : NAN;
  *reason = first->first ? summary_find(first, "reason")->text : NULL;
  return 0;
}
