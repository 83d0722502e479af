// The prescribed displacement of a region or an obstacle. It is the sum of a drive, a steady
// motion, a sine and a path, any of which may be missing.
#pragma once

#include "base/drive/curve.h"
#include "base/drive/drive.h"
#include "physics/contact/touch.h"

// A history of displacements that is straight between its rows, and at rest before the first and
// after the last.
typedef struct {
  const Curve *axes[3]; // NULL along those on which it does not move.
} Path;

typedef struct {
  const Drive *drive; // Its change since time 0 counts. The solver sees to its switches and swings.
  double start[3];    // The drive's value at time 0.
  double velocity[3], amplitude[3], frequency;
  const Path *path;
} Course;

// From a CSV file with the columns time and any of x, y and z. For Param.load.
int path_load(Bytes content, const char *name, Arena *arena, const void **data, Error *err);

void course_at(const Course *course, double t, Particle *displacement);
double course_speed(const Course *course);            // A bound.
double course_travel(const Course *course, double t); // A bound on its displacement until then.
double course_longest_step(const Course *course);     // The one that resolves its sine.
// The first row of its path after t, or infinity. A step across it would miss where a spring turns.
double course_next_kink(const Course *course, double t);
