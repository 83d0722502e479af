#include "engine/report/summary.h"

#include "base/answer.h"
#include "base/text/quote.h"
#include "engine/report/counts.h"

#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

SummaryCell *summary_add(SummaryCell *parent, const char *name, SummaryKind kind, double number) {
  SummaryCell *cell = ARENA_NEW(parent->arena, SummaryCell, 1);
  *cell = (SummaryCell){name, kind, number, .arena = parent->arena};
  *(parent->last ? &parent->last->next : &parent->first) = cell;
  return parent->last = cell;
}

SummaryCell *summary_text(SummaryCell *parent, const char *name, const char *text) {
  summary_add(parent, name, SUMMARY_TEXT, NAN)->text = text;
  return parent->last;
}

const SummaryCell *summary_find(const SummaryCell *row, const char *name) {
  const SummaryCell *cell = row ? row->first : NULL;
  while (cell && strcmp(cell->name, name) != 0)
    cell = cell->next;
  return cell;
}

NumberText number_with_error(double value, double error, int least) {
  const double digits = fmax(least, floor(log10(fabs(value))) - floor(log10(error)) + 2);
  if (!(error > 0) || digits > DBL_DIG)
    return number_text(value);
  NumberText out;
  snprintf(out.text, sizeof out.text, "%.*g", (int)digits, value);
  return out;
}

void summary_show(Summary *summary, const SummaryCell *table, const SummaryColumn *columns) {
  FILE *out = summary->notes;
  for (const SummaryColumn *c = columns; c->name; c++)
    fprintf(out, "%*s%*s", c->gap, "", c->width, c->heading ? c->heading : c->name);
  fputc('\n', out);
  for (const SummaryCell *row = table->first; row; row = row->next) {
    for (const SummaryColumn *c = columns; c->name; c++) {
      const SummaryCell *cell = summary_find(row, c->name);
      if (!cell->text)
        fprintf(out, "%*s%*.5g", c->gap, "", c->width, isnan(cell->number) ? NAN : cell->number);
      else if (*cell->text || cell->kind == SUMMARY_TEXT)
        fprintf(out, "%*s%*s", c->gap, "", c->width, cell->text);
    }
    fprintf(out, "%s\n", row->text ? row->text : "");
  }
}

void summary_note_omitted(Summary *summary, const char *lead, size_t nrows) {
  if (nrows > MOST_PRINTED_ROWS)
    fprintf(summary->notes, "%s%zu more are in the file, and in `gambol report --json`\n", lead,
            nrows - MOST_PRINTED_ROWS);
}

void summary_warn(Summary *summary, const char *lead, WarningCode code, const char *format, ...) {
  Text text;
  FILE *out = text_open(&text);
  const int start = summary->subject ? fprintf(out, "%s: ", summary->subject) : 0;
  va_list args;
  va_start(args, format);
  vfprintf(out, format, args);
  va_end(args);
  char *message = text_close(&text, summary->warnings.arena);
  const char *line = message + start;
  if (lead && !summary->is_muted) {
    fputs(lead, summary->notes);
    for (const char *end; (end = strchr(line, '\n')); line = end + 1)
      fprintf(summary->notes, "%.*s\n%*s", (int)(end - line), line, (int)strspn(lead, " "), "");
    fprintf(summary->notes, "%s\n", line);
  }
  for (char *end = message; (end = strchr(end, '\n'));) {
    const char *rest = end + 1 + strspn(end + 1, " ");
    *end = ' ';
    memmove(end + 1, rest, strlen(rest) + 1);
  }
  SummaryCell *row = summary_row(&summary->warnings, NULL);
  summary_text(row, "code", code.name);
  summary_text(row, "message", message);
}

bool summary_has_converged(const Summary *s) {
  return !s->counts[GAMBOL_STATUS_PENDING] && !s->nfailed && !s->is_unsettled;
}

// Any text in a result may be a stranger's, so its control characters are spelt out.
void summary_print_text(FILE *out, const Summary *summary) {
  quote_terminal_lines(out, summary->text);
}

// Adds what a row or a table holds to a JSON object or array, and returns that.
static json_t *fill_json(json_t *json, const SummaryCell *parent) {
  for (const SummaryCell *cell = parent->first; cell; cell = cell->next) {
    json_t *value = cell->kind == SUMMARY_NUMBER ? json_of_number(cell->number)
                    : cell->kind == SUMMARY_FLAG ? json_boolean(cell->number != 0)
                    : cell->kind == SUMMARY_TEXT ? json_of_text(cell->text)
                    : cell->kind == SUMMARY_ROW  ? fill_json(json_object(), cell)
                                                 : fill_json(json_array(), cell);
    if (json_is_object(json))
      json_put(json, cell->name, value);
    else
      json_array_append_new(json, value);
  }
  return json;
}

static json_t *figures_json(const Summary *summary) {
  return fill_json(counts_json(summary->counts), &summary->figures);
}

void summary_print_json(FILE *out, const Summary *summary) {
  json_t *report = figures_json(summary);
  json_put(report, "converged", json_boolean(summary_has_converged(summary)));
  json_put(report, "all_warnings", fill_json(json_array(), &summary->warnings));
  json_print(out, report);
}

void summary_answer(const Summary *summary) {
  if (!answer_is_wanted())
    return;
  answer_put("converged", json_boolean(summary_has_converged(summary)));
  for (const SummaryCell *row = summary->warnings.first; row; row = row->next)
    answer_add_message("warnings", (Place){0}, row->first->text, row->last->text);
  answer_put("summary", figures_json(summary));
  answer_put("text", json_of_text(summary->text));
}

static void print_csv_line(FILE *out, const SummaryCell *row, bool is_header) {
  for (const SummaryCell *cell = row->first; cell; cell = cell->next) {
    if (is_header || cell->kind == SUMMARY_TEXT)
      quote_spreadsheet(out, is_header ? cell->name : cell->text);
    else if (!isnan(cell->number))
      fputs(number_text(cell->number).text, out);
    fputc(cell->next ? ',' : '\n', out);
  }
}

void summary_print_csv(FILE *out, const Summary *summary) {
  print_csv_line(out, summary->exported.first, true);
  for (const SummaryCell *row = summary->exported.first; row; row = row->next)
    print_csv_line(out, row, false);
}

gambol_exit summary_verdict(const Summary *s, double allow_failed) {
  const bool too_many = (double)s->nfailed > allow_failed * (double)s->njudged * (1 + 1e-12) ||
                        (s->needs_one_success && s->nfailed == s->njudged);
  return too_many && !s->counts[GAMBOL_STATUS_PENDING] ? GAMBOL_EXIT_CASES_FAILED : GAMBOL_EXIT_OK;
}
