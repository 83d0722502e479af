// The steps of reading an experiment. Private to this folder.
#pragma once

#include "methods/calibrate/calibration.h"
#include "study/read/reader.h"

typedef enum {
  COLUMN_IGNORED,
  COLUMN_TIME,
  COLUMN_CONDITION,
  COLUMN_VALUE,
  COLUMN_SIGMA
} ColumnKind;

typedef struct {
  ColumnKind kind;
  const char *name; // As the study spells it. A column of sigmas has the name of its output.
  const char *unit;
  bool is_renamed;
} DataColumn;

typedef struct {
  const Node *entry; // The experiment's entry in the study.
  Place header;
  Table table;
  DataColumn *columns; // It is NULL if the header could not be read.
} DataFile;

void calibration_read(Reader *reader, const Node *root);

// Works out what each column holds, and declares the variables that only the data give.
void read_columns(Reader *reader, Bytes content, DataFile *file);

// These two take a reader of the experiment's own study. The first makes the conditions its table,
// and gives it the outputs that the data need; the second wants those resolved.
void claim_columns(Reader *reader, const DataFile *file);
void read_measurements(Reader *reader, DataFile *file, Calibration *calibration, size_t experiment);

// The first comes before the data are read, and the second once the varied settings are listed.
void mark_unknowns(Reader *reader, Place place);
void list_unknowns(Reader *reader, Place place);
// Call these once all experiments are read. The first moves the held-out setups to the end.
void order_setups(Reader *reader);
void settle_sigmas(Reader *reader, Place place);

// An output's column, with what belongs to it.
typedef struct {
  // Without a column of sigmas, `sigma_column` is the count of the columns.
  size_t column, sigma_column;
  size_t slot, quantity;
  Span span;
  double sigma;     // The sigma that the study states, or NaN.
  bool is_relative; // Whether that is a share of the value.
} Measured;

typedef struct {
  int line;
  size_t observation; // It is SIZE_MAX if the row has no value.
  // The conditions, the time, and then each value with its sigma. A missing one is NaN.
  double *cells;
  size_t nconditions;
} DataRow;

typedef struct {
  Reader *reader;
  DataFile *file;
  Calibration *calibration;

  Setting **conditions;
  Measured *measured;
  DataRow *rows;
  size_t nconditions, nmeasured, nrows;
  size_t *cell_of;         // For each column, its place among a row's cells.
  Conversion *conversions; // For each column, its conversion to SI.
} Sheet;

static inline size_t time_cell(const Sheet *s) {
  return s->nconditions;
}
// Call this once the rows are read. It also gives the experiment its times.
void add_setups(const Sheet *sheet, size_t experiment);

// The keys of the section.
extern const Param calibration_options[];
extern const StudyKey calibration_keys[];
