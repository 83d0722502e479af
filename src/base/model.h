// The private interface between the engine and a model. docs/architecture.md shows how to add one.
#pragma once

#include "base/arena.h"
#include "base/file.h"
#include "base/simd.h"

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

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

// A parameter that follows time in one case, as base/drive/drive.h explains.
typedef struct Drive Drive;

typedef enum {
  NOT_DRIVEN,
  DRIVEN_LOAD,     // The model reads its value alone, which may jump.
  DRIVEN_FEEDBACK, // It is such a load, whose formula may also read a DriveState.
  DRIVEN_MOTION,   // The model also reads its rate and acceleration, so the value must not jump.
} DriveKind;

// The motion of one body, as the model's outputs of these names give it.
typedef struct {
  double position[3], velocity[3], rotation[9], angular_velocity[3];
} DriveState;

// A row of a parameter table: the only place where name, units, default and range are written.
typedef struct {
  const char *name;
  size_t offset; // of the member in the table's struct
  ParamType type;
  Shape shape;
  const char *units; // SI, in UDUNITS spelling; "1" if none
  // The default: one value, or one per component with spaces between. NULL means no file, or a
  // number that `create` works out. NaN is the one sign to a model that a number was not given.
  const char *fallback;
  const char *allowed; // "(0, inf)", "[4, 40]" or "first|second"; NULL: any number
  const char *doc;
  const char *used_when; // "shape=box|mesh", as study/conditions.h explains; NULL: always
  bool tells_if_given; // Unless given, it reaches `create` as NaN, which then applies the default.
  int (*load)(Bytes content, const char *path, Arena *arena, const void **data, Error *err);
  Companion *companion; // optional; they are inputs too
  // The default that 0.1.0 listed, if it must count as not given in the studies that it stored.
  const char *former_fallback;
  bool is_optional; // a file that need not be named
  bool is_shared;   // by a whole scene: no body may have a value of its own
  DriveKind driven;
  size_t drive_offset; // Of the `const Drive *` in the table's struct, if it may be driven.
} Param;

// A parameter as it reaches `create`, or the fallback if the study did not give it.
static inline double given_or(double value, double fallback) {
  return isnan(value) ? fallback : value;
}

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

// The engine fills this in, within the model's parameters; physics/scene/scene.h shows how to use
// it.
typedef struct {
  SceneList bodies; // at least one. Their values are whole copies of the model's parameters
  SceneList obstacles, regions;
  bool is_given; // else there are one body, and one obstacle with the defaults of its table
  struct Meshing *meshing; // For models of finite elements, as physics/scene/meshing.h explains.
} Scene;

// A row of a model's table of outputs.
typedef struct {
  const char *name;
  size_t index; // of the first component in what `observe` writes
  Shape shape;
  const char *units, *doc;
  unsigned needs;        // the work that `observe` must do for it
  bool is_scalar;        // not a series: it is read at the last time alone, and may be NaN
  bool has_kinks;        // at which steps do not end, such as the least of several gaps
  bool is_free;          // It may vary faster than the state, which alone sets the steps.
  const char *used_when; // as in Param. The choice that it names cannot be varied
  // If its components are simply unknowns, in every case and mode: the first, counted from 1.
  size_t unknown;
} Signal;

// The bits between these are the model's own. A model that spreads a blow over a short time must
// not do so for NEEDS_IMMEDIATE, which sums over time and the search for impacts ask for.
enum { NEEDS_INTEGRALS = 1, NEEDS_IMMEDIATE = 1 << 29, NEEDS_ITEMS = 1 << 30 };

typedef enum { ITEM_BODY, ITEM_OBSTACLE, ITEM_REGION, NITEM_KINDS } ItemKind;

// What each item of one kind puts out. Indices count from the start of that item's own values.
typedef struct {
  const Signal *table; // NULL if it has no outputs.
  size_t count;        // Of components.
} ItemSignals;

// An item of a study's scene, whose name may come before that of an output.
typedef struct {
  const char *name;
  ItemKind kind;
  size_t index; // In the scene's list of that kind.
} NamedItem;

// The keys and outputs of a model's scenes. A body's keys are the parameters that are not shared.
typedef struct {
  size_t offset; // of the Scene in the model's parameters
  const Param *obstacle_keys, *region_keys;
  size_t obstacle_size, region_size;
  ItemSignals item_signals[NITEM_KINDS];
  bool has_elements; // Whether its bodies are of finite elements, whose meshes the check refines.
} SceneForm;

// How a case moves from one time to the next. Each form has a table of callbacks in `Model`.
typedef enum {
  FORM_ODE,     // The model gives rates, and the solver integrates them.
  FORM_STEPPED, // The model takes first-order steps, and the solver extrapolates them.
  FORM_MESH,    // The model has many unknowns, and its own linear solver or explicit steps.
  FORM_STATIC,  // The model has no state: time is its load factor.
} ModelForm;

// A model may try an exact but costly form first. If that solve fails, or `monitor` gives it up
// with an `impasse`, the case begins anew in a cheaper form. The solves of its check keep the form.
typedef enum { TRIAL_OPEN, TRIAL_WON, TRIAL_LOST } TrialVerdict;

// What the solver must know of one case, in its present mode. A model may keep the pointer that
// `create` is given, and change `nstate`, `scale` and `until` in `jump`.
typedef struct {
  ModelForm form;
  size_t nstate;
  size_t max_state;    // The most that `jump` may raise nstate to; 0 if it never does.
  const double *scale; // [nstate + nconstraints] typical magnitudes, for absolute tolerances.

  double coarsening; // If it is not 0, the steps of the stepped form have this many times rtol.
  double resolution; // The share of those that the model leaves open, however small rtol is.

  // Events.
  size_t nguards;
  bool has_blind_guards; // What `guards` returns is only a limit; their slopes set the pace.
  bool has_smooth_modes; // Between events the rates are as smooth as in a case without guards.
  bool is_in_flight;     // The model's `fly` gives this mode in closed form.
  double until;          // The time at which the mode ends, whatever the guards; 0 if none.

  // Observation.
  double impact_threshold; // In N; NaN if impacts cannot be told from the signals.
  double kink_noise;       // The noise of signals that have kinks, in their units.
  bool has_free_signals;   // Signals may vary faster than the state, which alone sets the steps.
  bool has_mixed_signals;  // No signal is simply an unknown in this case, whatever its row says.
  // The solver sets these to the times at which values are stored, for `monitor` alone.
  const double *stored_times;
  size_t nstored_times;
  // The engine sets these before `create`, for a state that only some outputs need.
  unsigned needs; // Those of all outputs together.
  bool has_frames, has_impact_outputs;

  TrialVerdict verdict; // The engine sets this before `create`.
  bool is_on_trial;

  // The ODE form alone.
  uint64_t
      zeros; // A bit for each unknown that stays zero in all cases of this kind. Packs skip it.
  size_t npositions; // The rates of this many first unknowns are simply the next as many.
  // If nlocal is not 0, the unknowns after the first `nshared` come in groups of that many. The
  // rates of a group depend only on itself and on the shared unknowns.
  size_t nshared, nlocal;
  // The rates turn within this share of the unknowns' scales, so differences for a Jacobian must be
  // finer than usual. 0 stands for 1.
  double finest_detail;
  size_t nconstraints; // The constrained equations have this many extra unknowns.
  bool rings; // There are fast, barely damped modes. CVODE's BDF keeps them alive; `auto` is IDA.
  bool is_differentiating; // The solver sets this while it calls `rate` for a Jacobian.

  // The mesh form alone.
  bool is_marched;      // The steps come from `march`, and not from BDF.
  bool has_whole_steps; // Events wait for the ends of those steps, and the last is interpolated.
  double loosest_rtol; // A greater rtol does not lengthen those steps; 0 if there is no such limit.
  bool never_rings;    // The bodies are rigid, so the check is stricter with lengths.
  const char *impasse; // `monitor` sets this reason if no step can go on, and the case fails.
  // The engine sets these before `create`, which chooses the method from them.
  double last_time;
  bool must_march, must_not_march;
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
// The objection to NaN and infinity, which gives a case a status of its own.
extern const char objection_not_finite[];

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
  bool is_abrupt;              // That impulse is no mere correction, so the force has no peak.
  // The same for the `force` of each item, three numbers to an item, or NULL if they are all 0.
  const double *item_impulses[NITEM_KINDS];
  double largest_impulse; // N s, of any item. A component that is tiny beside it is rounding.
} Jump;

// The ordinary differential equations y' = f(t, y).
typedef struct {
  Objection (*rate)(void *self, double t, const double *y, double *ydot);
  // With constraints, IDA solves r(t, y, y') = 0 instead. The rates of the extra unknowns are the
  // Lagrange multipliers.
  Objection (*residual)(void *self, double t, const double *y, const double *ydot, double *r);
  void (*multipliers)(void *self, double t, const double *y, double *multipliers);
} OdeForm;

// The same equations for several cases at once, one in each lane of a vector. What the cases' rates
// depend on lies in a pack, which the solver owns. No lane's bits depend on another's.
typedef struct {
  size_t pack_size;
  // Cases of one kind can share a pack. It is 0 if the case has no lanes in its present mode.
  uint64_t (*kind)(const void *self);
  // Puts a case into a lane, as after each of its events. The solver leaves no lane empty.
  void (*load)(void *pack, int lane, const void *self);
  // y and ydot have a vector for each unknown. A lane that meets an objection gets a rate that is
  // not finite, and `ode.rate` then tells what it was.
  void (*rate)(void *pack, const Lanes *t, const Lanes *y, Lanes *ydot);
} LaneForm;

// A motion that has no rate, such as one under impulses or a return mapping.
typedef struct {
  // Advances y from t by h, to first order or better. The solver extrapolates to h = 0 under error
  // control. That needs a smooth motion, so set `kinked` if the step ends in another regime
  // (sticking or slipping, elastic or yielding) than y was in; it is then shortened. Only the end
  // of a step is tested, so `monitor` must keep steps from spanning a stiff transient.
  Objection (*step)(void *self, double t, double h, double *y, Stride *stride);
} SteppedForm;

// A mesh has too many unknowns for a dense Jacobian, and contacts that error control cannot see.
// Its tolerances are rtol times the scales alone, and nstate is a multiple of 8. A model that
// always marches in this form, as rigid does with many bodies, gives only `commit` and `march`.
typedef struct {
  // Makes a state the start of the next step. It comes before each step, and may change the mode.
  void (*commit)(void *self, double t, const double *y);
  Objection (*rate)(void *self, double t, const double *y, double *ydot);
  // For BDF: solves (I - gamma J) x = b roughly, with J as at the latest `rate`. x may be b.
  Objection (*solve_linear)(void *self, double gamma, const double *b, double *x);
  // For BDF: objects if something collides on the straight way from the step's start to y.
  Objection (*veto)(void *self, double t, const double *y);
  // For a marched case: takes y one step on from its start, by *h or less, and sets *h.
  Objection (*march)(void *self, double t, double *h, double *y);
} MeshForm;

// A structure in equilibrium, which `observe` solves at whatever load it is asked about.
typedef struct {
  // Means and extremes are sought step by step. This returns the longest step that hides none.
  double (*load_step)(void *self, double last_time);
} StaticForm;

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
  const NamedItem *items; // A study fills these in, in its own copy of the model.
  size_t nitems;
  const Signal *signals;
  size_t nsignals; // components
  size_t nintegrals;
  const char *const *default_outputs;
  const char *const *warnings; // the names of the bits that `monitor` sets

  // Optional: checks across parameters. On failure *culprit names the one to point at.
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
  void (*start)(void *self, double *y); // Not called if there is no state.

  // A model fills in the table of each form that `create` may choose.
  OdeForm ode;
  LaneForm lanes; // Optional, beside `ode`.
  // Optional: the state some time after the start of a mode that `is_in_flight`. Only
  // `monitor` then limits the steps, and it must keep any signal from turning twice within one.
  void (*fly)(void *self, const double *start, double elapsed, double *y);
  SteppedForm stepped;
  MeshForm mesh;
  StaticForm statics;

  // Optional: the matrices at the start, three rows to a node. Entries in one place add up.
  void (*list_matrix)(void *self, MatrixKind kind, EntryVisitor *visit, void *context);

  // Events, both optional. A mode lasts while no guard is negative. `guards` returns a time within
  // which none can dip below zero and come back, or infinity. `jump` is called at t = 0, just past
  // the first zero of a guard, and at `until`; it may change y, and must leave no guard negative.
  // `elapsed` is the time since its last call, which keeps its digits however large t is.
  double (*guards)(void *self, double t, const double *y, double *guards);
  Jump (*jump)(void *self, double t, double elapsed, double *y);
  bool jumps_at_impacts; // else they are found from force_z, gap and velocity_z, if those exist

  // For a model with DRIVEN_FEEDBACK: fills in at least the parts of the state that `senses` names.
  // `body` is the index in the scene's list, or 0. The solver finds the formulas' switches with it.
  void (*sense)(void *self, double t, const double *y, size_t body, unsigned senses,
                DriveState *state);

  // Optional. Sees each accepted state, and sets bits where it is outside the range of validity.
  // Returns the longest step that cannot jump over a contact, or infinity; under SUNDIALS it binds
  // the next step but one.
  double (*monitor)(void *self, double t, const double *y, unsigned *warnings);
  // The engine integrates these from t = 0 for the signals that have NEEDS_INTEGRALS.
  Objection (*integrands)(void *self, double t, const double *y, double *rates);
  Objection (*observe)(void *self, double t, const double *y, const double *integrals,
                       unsigned needs, double *signals);
  // For a scene with `item_signals`. It follows `observe`, with the same t, y and needs, for each
  // item that an output names. `index` is that in the scene's list. The signals come zeroed.
  Objection (*observe_item)(void *self, double t, const double *y, ItemKind kind, size_t index,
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

size_t count_node_fields(const Model *model);
