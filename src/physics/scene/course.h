// Prescribed motion: a displacement that is steady, harmonic, tabled, or the sum of these.
#pragma once

#include "base/file.h"
#include "physics/contact/touch.h"

// Linear between its rows, and at rest before the first and after the last.
typedef struct {
  size_t count;
  double (*rows)[4]; // x, y, z, time
} Path;

typedef struct {
  double velocity[3], amplitude[3], frequency;
  const void *path; // a Path, or NULL
} Course;

// From a CSV file with the columns time and any of x, y and z. For Param.load.
int path_load(Bytes content, const char *name, Arena *arena, const void **data, Error *err);

void course_at(const Course *drive, double t, Particle *displacement);
double course_speed(const Course *drive);            // a bound
double course_travel(const Course *drive, double t); // a bound on its displacement until then
double course_longest_step(const Course *drive);     // that cannot pass over a swing
// The first row after t, or infinity. A step across it would miss where a spring turns back.
double course_next_kink(const Course *drive, double t);
