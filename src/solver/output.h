// The outputs that a study can name: a model's series, their reductions, and its impacts; and the
// series of each body, obstacle and region, under the item's name.
#pragma once

#include "base/model.h"

typedef enum {
  OUTPUT_SERIES,
  OUTPUT_MAX,
  OUTPUT_MIN,
  OUTPUT_MEAN,
  OUTPUT_INTEGRAL,
  OUTPUT_FINAL,
  OUTPUT_SCALAR,
  OUTPUT_IMPACTS, // one value per impact
  OUTPUT_FIRST_IMPACT,
  OUTPUT_IMPACT_COUNT,
} OutputKind;

// One component.
typedef struct {
  const char *name, *units, *doc;
  OutputKind kind;
  size_t index; // among the model's signals, or in an Impact
  unsigned needs;
  bool has_kinks, is_free;
  size_t unknown; // The one that it is, counted from 1; or 0.
} Output;

// The signals of the items that outputs name follow the model's own, a block for each item.
typedef struct {
  const NamedItem *item;
  size_t first;
} ItemBlock;

typedef enum { SPAN_CASE = 0, SPAN_TIME = 1, SPAN_IMPACT = 2 } Span;

static inline Span output_span(const Output *output) {
  return output->kind == OUTPUT_SERIES    ? SPAN_TIME
         : output->kind == OUTPUT_IMPACTS ? SPAN_IMPACT
                                          : SPAN_CASE;
}

typedef struct {
  Output *items;
  size_t count;
  ItemBlock *blocks;
  size_t nblocks, nitem_signals;
} Outputs;

static inline size_t outputs_count_signals(const Outputs *outputs, const Model *model) {
  return model->nsignals + outputs->nitem_signals;
}

extern const char *const item_kind_names[NITEM_KINDS];
extern const Output impact_count_output;

// As "_max"; "" for a kind that has none.
const char *output_suffix(OutputKind kind);

// Whether the name starts with that of an item, as "notch_stress_yy" does.
bool output_names_item(const Model *model, const char *name);

// The reduction of a series that the name's suffix stands for; OUTPUT_SERIES if it has none.
OutputKind output_reduction(const char *name);
const char *output_stem(const char *name,
                        Arena *arena); // Without that suffix; NULL if it has none.

// As "gap_max" is of "gap".
bool output_is_reduction(const char *name, const char *series);

// Appends the components of `name` that are not there yet.
int outputs_add(Outputs *outputs, const Model *model, const char *name, Arena *arena, Error *err);
