// A drive's formula or history is refused with a message, or a case can be set up with it.
#include "fuzz/fuzz.h"
#include "study/study.h"

// Each kind of drive: a load, a motion, and a load that may sense the body.
static const char *const places[] = {
    "parameters: {gravity_z: ", "parameters: {drive: contraction, log_stretch_x: ",
    "parameters: {applied_force_z: "};

// The input is a formula, or else a zero byte and the text of a history.
static void try_input(Bytes input, Arena *arena) {
  const char *place = places[take_choice(&input, sizeof places / sizeof *places)];
  const Bytes formula = take_piece(&input);
  if (strpbrk(formula.data, "'\n\r") || text_check(formula, &(int){0}, &(Error){""}))
    return;
  if (!formula.size)
    save("h.csv", input);
  const char *drive =
      formula.size ? arena_printf(arena, "formula: '%s'", formula.data) : "history: h.csv";
  const char *text =
      arena_printf(arena, "model: affine\ntime: 1\nvariables: {k: 3}\n%s{%s}}", place, drive);
  Study study;
  Diagnostics log = {0};
  const bool has_failed =
      study_parse(&(StudySource){"s.yaml", text, .directory = "."}, arena, &study, &log) ||
      study_load_inputs(&study, arena, &log);
  EXPECT(has_failed == (log.errors > 0));
}
