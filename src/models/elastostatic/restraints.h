// The body's equations with some dofs held. Cases share them through the cache.
//
// Fem factors what is left of its sparse matrix. The others update the free body's flexibility F by
// Woodbury's formula: reactions f and a rigid motion a solve the capacitance system
//
//   F_hh f + R_h a = prescribed - (F load)_h,    R_h^T f = -R^T load
#pragma once

#include "models/elastostatic/operator.h"

#include <pthread.h>

// A "response" holds the displacements, and then the reactions on the held dofs.
typedef struct {
  uint64_t key;
  size_t ndisplacements; // Under fem, this may count those of the interior too.
  size_t length;         // The number of values in a response.

  SparseFactor *factor;
  double *influences; // The displacements of the dofs under each unit reaction.
  DenseLu capacitance;
  // Bem: a reaction is spread over those facets of its hat that are wholly held. This is the
  // integral of the hat over them, by dof. If it is 0, the whole hat serves.
  double *held_areas;

  // The mass matrix of the free motions, were the mass spread evenly over the surface.
  DenseLu inertia;

  pthread_mutex_t mutex; // It guards the members below.
  const double **columns;
  size_t room; // How many more columns may be cached.
  Arena *arena;
} Restraints;

// The equations of one case, with its supports.
typedef struct {
  ElasticSetup setup;
  const Operator *op;
  Restraints *restraints;
  const double **columns; // those that it has used
  Arena *arena;
} Structure;

Restraints *restraints_get(const Structure *structure, Error *err);
// Fills in responses, which must come zeroed. Their surface has no mean motion along the free ones.
// False if rounding swamps one.
bool restraints_respond(const Structure *structure, size_t count, const ElasticLoad *loads,
                        double *const *responses);
// Makes these columns of the flexibility available in the structure. Column 3 sector + component is
// the response to a unit force there. Returns false if rounding swamps one.
bool restraints_fetch_columns(Structure *structure, size_t count, const size_t *numbers);

static inline const double **columns_create(const ElasticBody *body, Arena *arena) {
  return ARENA_NEW(arena, const double *, 3 * body->first_sectors[body->nnodes]);
}

static inline bool is_wholly_held(const Restraints *restraints, const int corners[3],
                                  size_t component) {
  const double *areas = restraints->held_areas + component;
  return areas[3 * (size_t)corners[0]] > 0 && areas[3 * (size_t)corners[1]] > 0 &&
         areas[3 * (size_t)corners[2]] > 0;
}
