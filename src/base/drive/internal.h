// What the files of this folder share about a drive.
#pragma once

#include "base/drive/making.h"
#include "base/drive/schedule.h"

#include <float.h>

enum { STATE_SIZE = sizeof(DriveState) / sizeof(double) };

typedef struct {
  Term *items;
  int count;
} Terms;

// What must be done to find the components and their derivatives up to some order.
typedef struct {
  Terms constants; // Those that the steps read, or that are results.
  Terms steps;     // The terms that vary, each after its operands.
} TapeProgram;

// A drive is smooth from one switch to the next, and that time is a piece. The solver enters each
// piece in turn. Within it the switches are held, so that a step sees no kink even at its ends.
typedef struct {
  double from, until;   // `from` is infinite unless the solver has entered a piece.
  double latest;        // The last time before `until`.
  double next_switch;   // It may come after `until`, which a corner of a history may set.
  double period_step;   // The longest step that the sines of steady frequency allow.
  bool has_curves;      // Whether a history counts in this piece.
  bool has_features;    // Whether other terms count that could hide a pulse.
  double horizon, span; // Those terms are resolved over this span, which ends at the horizon.
  double sensed_time;   // Of the state below, from which the next is extrapolated.
  DriveState sensed;
} DrivePiece;

// The magnitude of a switch's margin, and the rate at which that fell in the latest step.
typedef struct {
  double margin, fall;
} MarginTrend;

struct Drive {
  Tape tape;
  DriveKind kind;
  size_t body;
  int ncomponents, norders;
  const char *names[MATRIX]; // Of the components, as the study has them.
  Term results[CURVE_ORDERS][MATRIX];
  TapeProgram programs[CURVE_ORDERS];
  Terms guards;       // The switches that follow the motion.
  unsigned senses;    // As drive_senses gives it.
  bool has_pieces;    // Whether there can be more than one.
  bool is_bare;       // Whether each component is a constant, or a history as it is.
  uint64_t signature; // It is the same for drives that differ in their constants alone.

  // Of the case.
  double last_time;
  double *values; // For each term: the constant, or else its value at the start of the piece.
  bool is_surveyed;
  Interval met[MATRIX];                  // The values that the components have been seen to take.
  Interval ranges[CURVE_ORDERS][MATRIX]; // These hold all values, and are a little wider.
  DriveBounds bounds;

  // Of the solve.
  DrivePiece piece;
  bool *counts;             // For each term: whether the results depend on it in this piece.
  double *margins;          // For each guard: the greatest magnitude that it has had.
  MarginTrend *trends;      // For each guard, at the latest forecast.
  double forecast_time;     // Of that forecast.
  double greatest_value;    // Of any component, at all forecasts.
  double rates[STATE_SIZE]; // Of the state, over the latest step.
};

// Switches that are closer than this to a time count as being at that time.
static inline double drive_grain(const Drive *d, double t) {
  const double least = 1e-4 * d->last_time;
  return 64 * DBL_EPSILON * (t > least ? t : least);
}

static inline bool term_follows_time_alone(const Drive *d, Term term) {
  return d->tape.terms[term].follows == FOLLOWS_TIME;
}

// Finds the constant terms from the slots.
void drive_fold(Drive *d, const double *slots);
// Writes the terms of a program into all lanes of `terms`. The switches are held, or else follow
// their margins. A missing state is taken as zero.
void drive_run(const Drive *d, int order, double t, const DriveState *state, bool is_held,
               Lanes *terms);

typedef struct {
  Interval times;
  const Interval *state; // The numbers of a DriveState; NULL if they may be anything.
  bool is_held;          // Whether the switches are.
} DriveSpan;

// Encloses the terms of a program over a span. Returns false if some term that counts may be
// undefined there; its interval then covers the rest.
bool drive_enclose(const Drive *d, int order, DriveSpan span, Interval *terms);
// Whether the enclosed terms that count are so tame that no pulse can hide among them.
bool drive_is_resolved(const Drive *d, const Interval *terms);
bool term_is_feature(const Drive *d, Term term); // Whether that function looks at it.

// Holds the switches as they are just after t, and finds the next one of time. Without a state, the
// components that follow the motion are left out.
void drive_hold(Drive *d, double t, const DriveState *state);
