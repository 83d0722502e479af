#include "base/diagnostics.h"

#include "base/answer.h"
#include "base/encoding.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { MAX_ERRORS_SHOWN = 40, MAX_NAME = 63 };

typedef struct {
  const char *label, *list; // In the text, and in the answer.
} Severity;

static void tell(const Diagnostics *log, Place place, Severity severity, const char *code,
                 const char *format, va_list args) {
  FILE *out = log->out;
  if (!out)
    return;
  Error message;
  vsnprintf(message.text, sizeof message.text, format, args);
  encoding_mend(message.text, strlen(message.text)); // It may quote a file from anywhere.
  if (out == stderr)
    answer_add_message(severity.list, place, code, message.text);
  if (out == stderr && answer_is_quiet())
    return;
  fputs(place.file ? place.file : "gambol", out);
  if (place.line)
    fprintf(out, ":%d", place.line);
  if (place.line && place.column)
    fprintf(out, ":%d", place.column);
  fprintf(out, ": %s: %s\n", severity.label, message.text);
}

void diagnose_error(Diagnostics *log, Place place, const char *format, ...) {
  if (++log->errors == MAX_ERRORS_SHOWN + 1 && log->out)
    fputs("gambol: further errors are not shown\n", log->out);
  if (log->errors > MAX_ERRORS_SHOWN)
    return;
  va_list args;
  va_start(args, format);
  tell(log, place, (Severity){"error", "errors"}, NULL, format, args);
  va_end(args);
}

void diagnose_warning(Diagnostics *log, Place place, WarningCode code, const char *format, ...) {
  va_list args;
  va_start(args, format);
  tell(log, place, (Severity){"warning", "warnings"}, code.name, format, args);
  va_end(args);
}

void diagnose_note(Diagnostics *log, Place place, const char *format, ...) {
  va_list args;
  va_start(args, format);
  tell(log, place, (Severity){"note", "notes"}, NULL, format, args);
  va_end(args);
}

// Edits from a to b, ignoring case; swapping two neighbours is one edit.
static int edit_distance(const char *a, int na, const char *b, int nb) {
  int cost[MAX_NAME + 1][MAX_NAME + 1];
  for (int i = 0; i <= na; i++)
    for (int j = 0; j <= nb; j++) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      int differs = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
      cost[i][j] = MIN(cost[i - 1][j - 1] + differs, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
    }
  return cost[na][nb]; // NOLINT(clang-analyzer-core.uninitialized.UndefReturn): lengths are >= 0
}

void suggestion_offer(Suggestion *suggestion, const char *name) {
  int nwrong = (int)strnlen(suggestion->wrong, MAX_NAME), nname = (int)strnlen(name, MAX_NAME);
  const int most = 1 + nwrong / 4;
  const bool is_part = nwrong > 3 && strstr(name, suggestion->wrong);
  if (!is_part && abs(nwrong - nname) > most)
    return;
  int distance = edit_distance(suggestion->wrong, nwrong, name, nname);
  if ((is_part || distance <= most) && (!suggestion->best[0] || distance < suggestion->distance)) {
    snprintf(suggestion->best, sizeof suggestion->best, "%s", name);
    suggestion->distance = distance;
  }
}

const char *suggestion_hint(Suggestion *suggestion) {
  if (!suggestion->best[0])
    return "";
  snprintf(suggestion->hint, sizeof suggestion->hint, ". Did you mean '%s'?", suggestion->best);
  return suggestion->hint;
}
