// One case, and its states of equilibrium.
#pragma once

#include "models/elastostatic/contact.h"
#include "models/elastostatic/stress.h"
#include "physics/scene/survey.h"

typedef struct {
  double force[3], contact_area, peak_contact_pressure;
} ContactSignals;

typedef struct {
  double displacement[3], reaction_force[3];
  ContactSignals contact;
  double elastic_energy, peak_von_mises_stress, peak_principal_stress, peak_displacement;
  double mesh_error;
} ElasticSignals;

enum { NEEDS_WORK = 2, NEEDS_STRESS = 4, NEEDS_SURFACE = 8, NEEDS_ERROR = 16 };

// Loads, and the body's response to them alone.
typedef struct {
  double *amounts, *response;
  ElasticLoad load;
  Resultant resultant;
} StaticLoading;

typedef struct {
  double t; // It is NaN until this is solved.
  StaticLoading *loading;
  double share; // The factor on that loading: the time, or 1 if loads are driven.
  Objection objection;
  double *response;
  ContactSolution contact;

  // These are made when they are first needed; see fields.h.
  bool has_interior, has_stress;
  double *interior;
  NodalStress stress;
  unsigned known; // The NEEDS_ bits for which the signals are up to date.
  ElasticSignals signals;
} Equilibrium;

// The hardest that an obstacle has pressed, in the states that have been solved.
typedef struct {
  double t, force;
} PeakContact;

typedef struct {
  Structure structure;
  Objection objection; // Why the whole case cannot be solved, or NULL.
  double last_time;    // It is 0 until it is known.
  // The time in which the fastest sphere passes the smallest facet.
  double passing_time;
  Equilibrium last, other;
  PeakContact *hardest; // There is one for each obstacle.
  // The greatest displacement so far and its time, if anything is driven.
  double most_displacement, most_displaced_time;
  BodySurvey *survey; // It is NULL unless the mesh is being checked.
  Frame frame;
} Statics;

void statics_create(Statics *statics, const ElasticParams *params, Arena *arena);

// Without obstacles or drives, all states are multiples of the one at time 1, which is the one that
// is given. `factor` is that multiple, or else 1. Valid until the next call.
Equilibrium *statics_solve(Statics *statics, double t, double *factor);

// The whole displacement of a vertex. `u` is the equilibrium's response, or its interior
// displacements.
INLINE Vec3 displacement_of(const Statics *statics, const Equilibrium *e, const double *u,
                            size_t vertex) {
  const ElasticSetup *s = &statics->structure.setup;
  Vec3 sum = vec3_load(u + 3 * vertex);
  if (s->nfree)
    sum += rigid_displacement(s->body, &e->contact.motion, vertex);
  return sum;
}
