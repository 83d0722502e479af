// The private interface between the engine and a model. docs/architecture.md shows how to add one.
#pragma once

#include "base/arena.h"
#include "base/file.h"

#include <stdbool.h>
#include <stddef.h>

// The number of components. Their names end in _x, _y, _z, or in _xx, _xy ... _zz.
typedef enum { SCALAR = 1, VECTOR = 3, MATRIX = 9 } Shape;

typedef enum {
  PARAM_REAL,     // double
  PARAM_DURATION, // double, in s; may be written as "5m"
  PARAM_INTEGER,  // int
  PARAM_CHOICE,   // int: the index of the word
  PARAM_FILE,     // const void *: what `load` made of it; NULL if the file is not used
} ParamType;

// A row of a parameter table: the only place where name, units, default and range are written.
typedef struct {
  const char *name;
  size_t offset; // of the member in the table's struct
  ParamType type;
  Shape shape;
  const char *units; // SI, in UDUNITS spelling; "1" if none
  // The default: one value, or one per component with spaces between. NULL means no file, or a
  // number that reaches `create` as NaN and that `create` works out.
  const char *fallback;
  const char *allowed; // "(0, inf)", "[4, 40]" or "first|second"; NULL: any number
  const char *doc;
  const char *used_when; // "shape=box|mesh"; NULL: always
  int (*load)(Bytes content, const char *path, Arena *arena, const void **data, Error *err);
} Param;

// A row of a model's table of series.
typedef struct {
  const char *name;
  size_t index; // of the first component in what `observe` writes
  Shape shape;
  const char *units, *doc;
  unsigned needs; // the work that `observe` must do for it
} Signal;

enum { NEEDS_INTEGRALS = 1 }; // the higher bits are the model's own

// The form of one case.
typedef struct {
  size_t nstate;
  size_t npositions;       // the first unknowns, whose rates are simply the next `npositions`
  size_t nconstraints;     // extra unknowns of the constrained form; 0 if it has none
  const double *scale;     // [nstate + nconstraints] typical magnitudes, for absolute tolerances
  double impact_threshold; // N
} Layout;

typedef struct {
  size_t nnodes, ntriangles;
  const int (*triangles)[3];
} Frame;

// NULL, or why a trial state is unphysical. The solver then tries a shorter step.
typedef const char *Objection;

// Tables and lists end with NULL. Callbacks may keep caches in `self`, but their results must not
// depend on earlier calls: the solver discards trial states.
typedef struct {
  const char *name, *doc;
  const char *example; // a commented study that runs as it is
  int revision;        // raise it when results change, so that stored cases are not mixed with new
  double default_rtol;

  const Param *params;
  size_t params_size;
  const Signal *signals;
  size_t nsignals; // components
  size_t nintegrals;
  const char *const *default_outputs;
  const char *const *warnings; // the names of the bits that `review` sets

  // Checks across parameters. On failure *culprit names the one to point at.
  int (*check)(const void *params, const char **culprit, Error *err);
  // Whether the model's kernels would keep several threads busy with this one case.
  bool (*is_large)(const void *params);
  // Fills in the automatic parameters. All memory comes from the arena.
  void *(*create)(void *params, double rtol, Arena *arena, Layout *layout);
  void (*start)(void *self, double *y);
  Objection (*rate)(void *self, double t, const double *y, double *ydot);

  // The constrained form: the rates of its extra unknowns are the multipliers.
  void (*multipliers)(void *self, double t, const double *y, double *multipliers);
  Objection (*residual)(void *self, double t, const double *y, const double *ydot, double *r);

  // Sees each accepted state, and sets bits where it is outside the range of validity. Returns the
  // longest step that cannot jump over a contact, or infinity; it binds the next step but one.
  double (*review)(void *self, const double *y, unsigned *warnings);
  // The engine integrates these from t = 0 for the signals that have NEEDS_INTEGRALS.
  Objection (*integrands)(void *self, double t, const double *y, double *rates);
  Objection (*observe)(void *self, double t, const double *y, const double *integrals,
                       unsigned needs, double *signals);

  Frame (*frame)(void *self, Arena *arena); // called once, before any `place_nodes`
  void (*place_nodes)(void *self, double t, const double *y, double *positions);
  // Optional: the same nodes in the shape that would be free of stress.
  void (*place_relaxed_nodes)(void *self, double t, const double *y, double *positions);
} Model;
