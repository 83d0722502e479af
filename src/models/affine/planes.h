// The planes of a scene: where they are, where the body starts among them, and how they touch it.
#pragma once

#include "models/affine/traction.h"

// Fills in the body's planes and its starting place. Its shape must be known.
void planes_create(AffineBody *body, const Scene *scene, Arena *arena);
// Refuses a scene that the model cannot take, and a body that starts in a plane.
int planes_check(const AffineParams *params, const Scene *scene, const char **culprit, Error *err);

// Whether the scene is the fixed plane z = 0 alone.
bool planes_are_floor(const AffineBody *body);
// Whether it is one plane that faces +z and keeps its height, so that impacts can be read.
bool planes_are_level(const AffineBody *body);

// The body as one plane sees it.
typedef struct {
  double height, rise;    // Of the centre above the plane, and its rate.
  double row[3], rate[3]; // n^T P and n^T P'
} PlaneView;

PlaneView plane_view(const AffinePlane *plane, double t, const double *y);
double affine_gap_to(const AffineBody *body, const AffinePlane *plane, double t, const double *y);

// The least gap to any plane. It is infinite if there is none.
INLINE double affine_gap(const AffineBody *body, double t, const double *y) {
  if (!body->pack.kind.has_planes)
    return y[Y_C + 2] - shape_reach(&body->shape, y + Y_P + 6);
  double least = INFINITY;
  for (size_t i = 0; i < body->pack.kind.nplanes; i++)
    least = fmin(least, affine_gap_to(body, &body->planes[i], t, y));
  return least;
}

// The sum of the contacts with the planes from `first` to just before `end`, in the world's axes.
void planes_touch(const AffinePack *pack, bool is_output, size_t first, size_t end, const Lanes *t,
                  const Lanes *y, AffineContact *sum);
