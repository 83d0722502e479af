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
  size_t ndisplacements; // fem may have those of the interior too
  size_t length;         // of a response

  SparseFactor *factor;
  double *influences; // on the dofs, of each reaction
  DenseLu capacitance;
  // Bem: a reaction is spread over those facets of its hat that are wholly held. This is the
  // integral of the hat over them, by dof. If it is 0, the whole hat serves.
  double *held_areas;

  DenseLu inertia; // of the free motions, for a uniform skin

  pthread_mutex_t mutex; // guards the rest
  const double **columns;
  size_t room; // for more of them
  Arena *arena;
} Restraints;

// Of one case.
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
// Adds to the structure's columns. Number 3 sector + component is the response to a unit force
// there. False likewise.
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
