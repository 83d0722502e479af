// The private interface between the engine and a model. docs/architecture.md shows how to add one.
#pragma once

#include "base/arena.h"
#include "base/file.h"

#include <stdbool.h>
#include <stddef.h>

// The number of components. Their names end in _x, _y, _z, or in _xx, _xy ... _zz. Two opposite
// corners of a box end in _x0, _y0 ... _z1.
typedef enum { SCALAR = 1, VECTOR = 3, CORNERS = 6, MATRIX = 9 } Shape;

typedef enum {
  PARAM_REAL,     // double
  PARAM_DURATION, // double, in s; may be written as "5m"
  PARAM_INTEGER,  // int
  PARAM_CHOICE,   // int: the index of the word
  PARAM_FILE,     // const void *: what `load` made of it; NULL if the file is not used
  PARAM_NAME,     // const char *, or NULL; only for the obstacles and regions of a scene
} ParamType;

// The other files that reading this path brings in, and then NULL.
typedef const char *Companion(const char *path, size_t index, Arena *arena);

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
  bool tells_if_given;   // its default of 0 reaches `create` as -0.0, which no given value is
  int (*load)(Bytes content, const char *path, Arena *arena, const void **data, Error *err);
  Companion *companion; // optional; they are inputs too
  bool is_optional;     // a file that need not be named
  bool is_shared;       // by a whole scene: no body may have a value of its own
} Param;

// A body, obstacle or region of a scene, in one case.
typedef struct {
  const char *name;
  const char *key; // "scene.bodies.flag", which serves as a culprit
  const void *values;
} SceneItem;

typedef struct {
  const SceneItem *items;
  size_t count;
} SceneList;

// The engine fills this in, within the model's parameters; scene/scene.h shows how to use it.
typedef struct {
  SceneList bodies; // at least one. Their values are whole copies of the model's parameters
  SceneList obstacles, regions;
  bool is_given; // else there are one body, and one obstacle with the defaults of its table
} Scene;

// The keys of a model's scenes. Those of a body are the parameters that are not shared.
typedef struct {
  size_t offset; // of the Scene in the model's parameters
  const Param *obstacle_keys, *region_keys;
  size_t obstacle_size, region_size;
} SceneForm;

// A row of a model's table of outputs.
typedef struct {
  const char *name;
  size_t index; // of the first component in what `observe` writes
  Shape shape;
  const char *units, *doc;
  unsigned needs;        // the work that `observe` must do for it
  bool is_scalar;        // not a series: it is read at the last time alone, and may be NaN
  bool has_kinks;        // at which steps do not end, such as the least of several gaps
  const char *used_when; // as in Param. The choice that it names cannot be varied
} Signal;

enum { NEEDS_INTEGRALS = 1 }; // the higher bits are the model's own

// The form of one case, in its present mode. A model may keep the pointer that `create` is given,
// and change `nstate`, `scale` and `until` in `jump`.
typedef struct {
  size_t nstate;
  size_t max_state;        // that `jump` may raise nstate to; 0 if it never does
  size_t npositions;       // the first unknowns, whose rates are simply the next `npositions`
  size_t nconstraints;     // extra unknowns of the constrained form; 0 if it has none
  const double *scale;     // [nstate + nconstraints] typical magnitudes, for absolute tolerances
  double impact_threshold; // N; NaN if impacts cannot be told from the signals
  double kink_noise;       // of the signals that have kinks, in their units: not worth resolving
  bool is_stepped;         // the motion comes from `step`, not from `rate`
  bool rings; // it has fast, barely damped modes. CVODE's BDF keeps those alive, so `auto` is IDA
  bool is_marched; // it comes from `march`, whatever the method
  size_t nguards;
  bool has_blind_guards;   // what `guards` returns is only a limit: their slopes set the pace
  bool has_free_signals;   // they may vary faster than the state, which alone sets the steps
  bool has_whole_steps;    // of `march`: events wait for their ends, and the last is interpolated
  double until;            // the time at which the mode ends, whatever the guards; 0: none
  bool is_differentiating; // set by the engine while it calls `rate` for a Jacobian
} Layout;

// All the nodes and triangles that a case has ever had.
typedef struct {
  size_t nnodes, ntriangles;
  const int (*triangles)[3];
} Frame;

// A quantity on the nodes, which frames store. Pictures are coloured by the first scalar.
typedef struct {
  const char *name; // starts with "node_"
  Shape shape;      // SCALAR or VECTOR
  const char *units, *doc;
} NodeField;

// NULL, or why a trial state is unphysical. The solver then tries a shorter step.
typedef const char *Objection;

// The solver's step, of which a stepped model is asked to take a part.
typedef struct {
  double length; // for thresholds between regimes, which must not differ from part to part
  bool kinked;
} Stride;

typedef enum { MATRIX_MASS, MATRIX_DAMPING, MATRIX_STIFFNESS, NMATRICES } MatrixKind;
typedef void EntryVisitor(void *context, size_t row, size_t column, double value);

// What an event did.
typedef struct {
  Objection objection; // the case fails, with this as its reason
  bool is_invalid;     // and its parameters are to blame
  bool starts_impact, ends_impact;
  double approach, separation; // normal speeds at that start and at that end, m/s
  double impulse[3];           // N s: what it adds to the integral of the signal `force`
} Jump;

// Tables and lists end with NULL. Callbacks may keep caches in `self`, but their results must not
// depend on earlier calls, since the solver discards trial states. Only `jump` may change the mode.
typedef struct {
  const char *name, *doc;
  const char *example; // a commented study that runs as it is
  int revision;        // raise it when results change, so that stored cases are not mixed with new
  double default_rtol;

  const Param *params;
  size_t params_size;
  const SceneForm *scene; // NULL if the model takes no scene
  const Signal *signals;
  size_t nsignals; // components
  size_t nintegrals;
  const char *const *default_outputs;
  const char *const *warnings; // the names of the bits that `monitor` sets

  // Checks across parameters. On failure *culprit names the one to point at.
  int (*check)(const void *params, const char **culprit, Error *err);
  // Optional: more of the same, too costly to try on many cases before a run. Each case gets it.
  int (*inspect)(const void *params, const char **culprit, Error *err);
  // Optional: whether the model's kernels would keep several threads busy with this one case.
  bool (*is_large)(const void *params);
  // Optional: whether the case runs a user's code, and so needs a worker process. Between cases the
  // worker has that code's state undone; if the result is false, the worker is replaced instead.
  bool (*runs_user_code)(const void *params);
  bool (*forget_user_code)(void);
  // Fills in the automatic parameters. All memory comes from the arena.
  void *(*create)(void *params, double rtol, Arena *arena, Layout *layout);
  void (*start)(void *self, double *y);
  Objection (*rate)(void *self, double t, const double *y, double *ydot);

  // The constrained form: the rates of its extra unknowns are the multipliers.
  void (*multipliers)(void *self, double t, const double *y, double *multipliers);
  Objection (*residual)(void *self, double t, const double *y, const double *ydot, double *r);

  // The stepped form: advances y from t by h, to first order or better. The engine extrapolates to
  // h = 0 under error control. That needs a smooth motion, so set `kinked` if the step ends in
  // another regime (sticking or slipping, elastic or yielding) than y was in; it is then shortened.
  // Only the end of a step is tested, so `monitor` must keep steps from spanning a stiff transient.
  Objection (*step)(void *self, double t, double h, double *y, Stride *stride);

  // The large form, for meshes: too many unknowns for a matrix, and contacts that error control
  // cannot see. Its tolerances are rtol times the scales alone, and nstate is a multiple of 8.
  //
  // Makes a state the start of the next step. It comes before each step, and may change the mode.
  void (*commit)(void *self, double t, const double *y);
  // Solves (I - gamma J) x = b roughly, with J as at the latest call of `rate`. x may be b.
  Objection (*solve_linear)(void *self, double gamma, const double *b, double *x);
  // Objects if something collides on the straight way from the start of the step to y.
  Objection (*veto)(void *self, double t, const double *y);
  // In place of those two: takes y one step on from its start, by *h or less, and sets *h.
  Objection (*march)(void *self, double t, double *h, double *y);
  bool (*marches)(const void *params); // whether `create` will set is_marched

  // Optional: the matrices at the start, three rows to a node. Entries in one place add up.
  void (*list_matrix)(void *self, MatrixKind kind, EntryVisitor *visit, void *context);

  // Events, both optional. A mode lasts while no guard is negative. `guards` returns a time within
  // which none can dip below zero and come back, or infinity. `jump` is called at t = 0, just past
  // the first zero of a guard, and at `until`; it may change y, and must leave no guard negative.
  // `elapsed` is the time since its last call, which keeps its digits however large t is.
  double (*guards)(void *self, double t, const double *y, double *guards);
  Jump (*jump)(void *self, double t, double elapsed, double *y);
  bool jumps_at_impacts; // else they are found from force_z, gap and velocity_z, if those exist

  // Optional. Sees each accepted state, and sets bits where it is outside the range of validity.
  // Returns the longest step that cannot jump over a contact, or infinity; it binds the next step
  // but one.
  double (*monitor)(void *self, double t, const double *y, unsigned *warnings);
  // The engine integrates these from t = 0 for the signals that have NEEDS_INTEGRALS.
  Objection (*integrands)(void *self, double t, const double *y, double *rates);
  Objection (*observe)(void *self, double t, const double *y, const double *integrals,
                       unsigned needs, double *signals);

  // Optional, for a model with a geometry. These are called once the case is solved, on the
  // unknowns that `create` announced.
  Frame (*frame)(void *self, Arena *arena); // once, and first
  void (*place_nodes)(void *self, double t, const double *y, double *positions);
  // Optional: the same nodes in the shape that would be free of stress.
  void (*place_relaxed_nodes)(void *self, double t, const double *y, double *positions);

  // Optional: how many nodes there are in the present mode; new ones come last. With it,
  // `place_nodes` is called during the solve instead, at each output time, on the whole state.
  size_t (*count_nodes)(void *self);
  // Optional, with `count_nodes`. Just before `place_nodes`, fills [field][node][component].
  const NodeField *node_fields;
  Objection (*observe_nodes)(void *self, double t, const double *y, double *const *values);
  // Optional, where meshes tear; after `frame`. Each triangle exists from its start until just
  // before its end. They come filled with 0 and infinity.
  void (*date_triangles)(void *self, double *starts, double *ends);
} Model;

static inline size_t count_node_fields(const Model *model) {
  size_t count = 0;
  while (model->node_fields && model->node_fields[count].name)
    count++;
  return count;
}
