// What the solver asks of a drive, so that its steps end at every switch and miss no pulse.
#pragma once

#include "base/drive/drive.h"
#include "base/drive/interval.h"

// The signals that drives give need this, as a model's own need the bits of base/model.h.
enum { NEEDS_DRIVES = 1 << 27 };

// A drive of one component whose value is an output.
typedef struct {
  const Drive *drive;
  size_t signal;
} DriveGauge;

// All the drives of a case, each once.
typedef struct {
  Drive **items;
  size_t count;
  DriveGauge *gauges;
  size_t ngauges;
} Drives;

size_t drive_body(const Drive *drive); // The one whose state the functions below must be given.
bool drive_is_motion(const Drive *drive);

// Call this at the start and at each event. From then on the drive gives the values after any
// switch at t. Returns whether a switch that follows the motion has changed.
bool drive_enter(Drive *drive, double t, const DriveState *state);
// Call this once a solve is over.
void drive_leave(Drive *drive);
// The time of the next event that does not depend on the motion, or infinity.
double drive_until(const Drive *drive);

// The switches that follow the motion are guards: an event is due where one turns negative. Each
// may first go past zero by the share `slack` of its greatest magnitude, so that noise trips none.
// A formula that may hide a pulse in the motion has one more guard. It trips where a step has taken
// the body so much farther than was foreseen that it may have passed the pulse unseen.
size_t drive_count_guards(const Drive *drive);
void drive_guards(Drive *drive, double t, const DriveState *state, double slack, double *guards);
// For steps that cannot be taken back; call it after each. It gives the time until the motion will
// make the drive jump, if the margins of its switches go on as in the latest step, or infinity.
double drive_time_to_switch(Drive *drive, double t, const DriveState *state);
// Whether a guard may have dipped below zero and come back between two states, as the square of the
// distance from a point does when the body passes that point.
bool drive_may_dip(const Drive *drive, Interval times, const DriveState ends[2]);
// The name of a component that some motion could make infinite or undefined, by a root, a power, a
// logarithm, an exponential or a divisor. It gives NULL for any other component.
const char *drive_suspect(const Drive *drive, int component);

// Limits on the next step. Each may be infinite.
typedef struct {
  double formula; // It spans a quarter of a swing or a part of a pulse.
  double spline;  // The same for the smooth stretches of histories.
  double corner;  // The time of the next corner of a history, at which a step must end.
} DriveLimits;

// Lowers the limits to those of this drive. Call it after each step.
void drive_limit(Drive *drive, double t, const DriveState *state, DriveLimits *limits);
