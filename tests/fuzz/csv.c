// The reader of tables, through each kind of file that it serves. What a run stores reads alike.
#include "base/drive/history_file.h"
#include "fuzz/fuzz.h"
#include "models/material/history.h"
#include "physics/scene/course.h"
#include "study/cases.h"
#include "study/compare.h"

#include <math.h>

static const char with_table[] = "model: rigid\ntime: 1\nvariables: {k: 1}\ndesign: {table: t.csv}";
static const char with_data[] = "model: rigid\nparameters: {mass: {range: [1, 2]}}\n"
                                "calibrate: {experiments: [{data: t.csv}]}";

static void try_study(const char *text, Bytes table, Arena *arena) {
  Study study, again;
  Diagnostics log = {0};
  save("t.csv", table);
  const int status =
      study_parse(&(StudySource){"s.yaml", text, .directory = "."}, arena, &study, &log);
  EXPECT((status != 0) == (log.errors > 0));
  if (status)
    return;
  const StudySource stored = {"s.yaml", study_resolved_text(&study, arena), ".",
                              .table_text = study.table_text};
  EXPECT(study_parse(&stored, arena, &again, &log) == 0);
  EXPECT(study_fingerprint(&again) == study_fingerprint(&study));
  double *values = ARENA_NEW(arena, double, study.nvaried);
  for (size_t number = 0; number < study.ncases; number++) {
    case_values(&study, number, values);
    for (size_t i = 0; i < study.nvaried; i++)
      EXPECT(!isnan(values[i]));
  }
}

// The curve through a drive's rows stays close to each.
static void try_drive(Bytes input, Arena *arena) {
  TimedColumn columns[] = {{"x", .units = "m"}, {"strain", .units = NULL}};
  TimedTable table = {columns, 2, .allows_others = true};
  Error err = {""};
  if (timed_table_read(&table, input, "f.csv", arena, &err)) {
    EXPECT(*err.text);
    return;
  }
  for (const TimedColumn *c = columns; c < columns + 2; c++) {
    if (!c->values)
      continue;
    const Curve *curve =
        curve_fit((CurveRows){table.times, c->values, table.nrows}, c->rounding, arena);
    const double size = interval_abs(curve_range(curve, 0, INTERVAL_ALL)).high;
    for (size_t row = 0; row < table.nrows; row++) {
      EXPECT(
          !(fabs(curve_value(curve, 0, table.times[row]) - c->values[row]) > 1e-3 * size + 1e-300));
      EXPECT(row + 1 == table.nrows ||
             curve_next_corner(curve, table.times[row]) > table.times[row]);
    }
  }
}

static void try_input(Bytes input, Arena *arena) {
  enum { HISTORY, PATH, TABLE, DATA, DRIVE, NKINDS };
  const size_t kind = take_choice(&input, NKINDS);
  const void *loaded;
  Error err = {""};
  if (kind == HISTORY || kind == PATH) {
    if ((kind == HISTORY ? history_load : path_load)(input, "f.csv", arena, &loaded, &err))
      EXPECT(*err.text);
  } else if (kind == DRIVE) {
    try_drive(input, arena);
  } else {
    const char *text = kind == TABLE ? with_table : with_data;
    try_study(text, input, arena);
    // As release 0.1.0 stored it.
    const char *data = arena_printf(arena, "%zu\n%s", strlen(input.data), input.data);
    study_parse(&(StudySource){"s.yaml", text, ".", input.data, .data_text = data}, arena,
                &(Study){0}, &(Diagnostics){0});
  }
}
