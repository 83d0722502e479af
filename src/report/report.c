#include "report/report.h"

#include "text/quote.h"

#include <math.h>
#include <string.h>

void report_counts(FILE *out, const size_t counts[NSTATUSES]) {
  const size_t nfailed = count_failures(counts);
  fprintf(out, "%zu ok", counts[GAMBOL_STATUS_OK]);
  if (nfailed) {
    fprintf(out, ", %zu failed ", nfailed);
    const char *before = "(";
    for (int status = 0; status < NSTATUSES; status++) {
      if (!is_failure(status) || !counts[status])
        continue;
      fputs(before, out);
      if (counts[status] < nfailed)
        fprintf(out, "%zu ", counts[status]);
      fputs(status_names[status], out);
      before = ", ";
    }
    fputc(')', out);
  }
  if (counts[GAMBOL_STATUS_PENDING])
    fprintf(out, ", %zu pending", counts[GAMBOL_STATUS_PENDING]);
}

void report_counts_json(FILE *out, const size_t counts[NSTATUSES]) {
  size_t total = 0;
  for (int status = 0; status < NSTATUSES; status++) {
    total += counts[status];
    fprintf(out, "\"%s\": %zu, ", status_names[status], counts[status]);
  }
  fprintf(out, "\"failed\": %zu, \"total\": %zu", count_failures(counts), total);
}

static void print_replay_command(FILE *out, const Findings *f) {
  fputs("gambol replay ", out);
  quote_shell(out, f->path);
  fprintf(out, " %zu", f->first_failure);
}

static void print_failures(FILE *out, const Findings *f) {
  for (size_t c = 0; c < f->nconditions; c++)
    fprintf(out, "%s%s%s", c ? " and " : "  all failures have ", f->conditions[c],
            c + 1 == f->nconditions ? "\n" : "");
  fprintf(out, "  first: case %zu", f->first_failure);
  if (!isnan(f->first_time))
    fprintf(out, " at t = %.3g s", f->first_time);
  fputs(". Try: ", out);
  print_replay_command(out, f);
  fprintf(out, "\n    %s%s%s\n", f->first_values, *f->first_values ? ": " : "", f->first_reason);
}

static size_t count_named(const Findings *f) {
  return f->nsensitive < SENSITIVE_CASES_NAMED ? f->nsensitive : SENSITIVE_CASES_NAMED;
}

static void print_checks(FILE *out, const Findings *f) {
  fprintf(out, "  verified %zu case%s with a tighter solve; largest differences:\n", f->nverified,
          f->nverified == 1 ? "" : "s");
  for (const WorstError *w = f->worst; w < f->worst + f->nworst; w++)
    fprintf(out, "    %-24s %.1e%s%s (case %zu)\n", w->output, w->value,
            strcmp(w->units, "1") ? " " : "", strcmp(w->units, "1") ? w->units : "", w->number);
  if (!f->nsensitive)
    return;
  fprintf(out, "  warning: %zu of %zu verified cases are too sensitive to trust:", f->nsensitive,
          f->nverified);
  for (size_t i = 0; i < count_named(f); i++)
    fprintf(out, " %zu", f->sensitive[i]);
  fprintf(out,
          "%s\n    their state changed by more than %g of its scale (see verify_difference); try a "
          "smaller solver.rtol\n",
          count_named(f) < f->nsensitive ? " ..." : "", SENSITIVE_ABOVE);
  if (f->nunverifiable)
    fprintf(out, "    in %zu of them the tighter solve failed\n", f->nunverifiable);
}

void report_print(FILE *out, const Findings *f) {
  fputs(f->counts[GAMBOL_STATUS_PENDING] ? "so far: " : "done: ", out);
  report_counts(out, f->counts);
  fprintf(out, " -> %s\n", f->path);
  if (f->nfailed)
    print_failures(out, f);
  for (const WarningCount *w = f->warnings; w < f->warnings + f->nwarnings; w++)
    if (w->count)
      fprintf(out, "  warning: %zu of the cases left the model's range of validity (%s)\n",
              w->count, w->name);
  if (f->nverified)
    print_checks(out, f);
  rankings_print(out, f->rankings);
  estimates_print(out, &f->fits);
}

void report_print_json(FILE *out, const Findings *f) {
  fputc('{', out);
  report_counts_json(out, f->counts);
  fputs(",\n \"failure_conditions\": [", out);
  for (size_t c = 0; c < f->nconditions; c++) {
    fputs(c ? ", " : "", out);
    quote_json(out, f->conditions[c]);
  }
  fputs("],\n \"first_failure\": ", out);
  if (f->nfailed) {
    fprintf(out, "{\"case\": %zu, \"time\": ", f->first_failure);
    quote_json_number(out, f->first_time);
    fputs(", \"reason\": ", out);
    quote_json(out, f->first_reason);
  }
  fputs(f->nfailed ? "},\n \"warnings\": {" : "null,\n \"warnings\": {", out);
  for (size_t w = 0; w < f->nwarnings; w++) {
    fputs(w ? ", " : "", out);
    quote_json(out, f->warnings[w].name);
    fprintf(out, ": %zu", f->warnings[w].count);
  }
  fprintf(out, "},\n \"verified\": %zu, \"sensitive\": %zu, \"largest_errors\": {", f->nverified,
          f->nsensitive);
  for (size_t w = 0; w < f->nworst; w++) {
    fputs(w ? ", " : "", out);
    quote_json(out, f->worst[w].output);
    fputs(": ", out);
    quote_json_number(out, f->worst[w].value);
  }
  fputs("},\n \"indices\": ", out);
  rankings_print_json(out, f->rankings);
  fputs(",\n \"fits\": ", out);
  estimates_print_json(out, &f->fits);
  fputs("}\n", out);
}
