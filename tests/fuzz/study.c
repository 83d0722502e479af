// A study is refused with a message, or its resolved text gives the same study and the same cases.
#include "fuzz/fuzz.h"
#include "study/cases.h"
#include "study/compare.h"

static int parse(StudySource source, Arena *arena, Study *study) {
  Diagnostics log = {0};
  const int status = study_parse(&source, arena, study, &log);
  EXPECT((status != 0) == (log.errors > 0));
  return status;
}

static double *last_case(const Study *study, Arena *arena) {
  double *values = ARENA_NEW(arena, double, study->nvaried);
  case_values(study, study->ncases - 1, values);
  return values;
}

// The input is the study, and after a zero byte the text of any CSV file that it names. That also
// serves as the description of a user's model, so that no code is loaded. After another
// zero byte comes the value of a --set.
static void try_input(Bytes input, Arena *arena) {
  Study study, again;
  const Bytes yaml = take_piece(&input), table = take_piece(&input);
  char *text = yaml.data, *csv = table.data;
  if (text_check(yaml, &(int){0}, &(Error){""}) || text_check(table, &(int){0}, &(Error){""}))
    return;
  text_tidy(text);
  text_tidy(csv);
  const char *data = arena_printf(arena, "%zu\n%s", strlen(csv), csv);
  StudySource source = {"s.yaml", text, ".", csv, .data_text = data, .model_text = csv};
  const char *override = take_piece(&input).data;
  source.overrides = &override;
  source.noverrides = *override != 0;
  if (parse(source, arena, &study))
    return;
  source.noverrides = 0;
  source.text = study_resolved_text(&study, arena);
  EXPECT(parse(source, arena, &again) == 0);
  EXPECT(strcmp(study_resolved_text(&again, arena), source.text) == 0);
  EXPECT(study_fingerprint(&again) == study_fingerprint(&study));
  EXPECT(!memcmp(last_case(&study, arena), last_case(&again, arena), study.nvaried * 8));
}
