// What one case's scene does to the body: what it is made of, which dofs are held, and what loads
// are applied.
#pragma once

#include "models/elastostatic/law.h"
#include "models/elastostatic/modes.h"

// The solution is linear in the load amplitudes, which are called "amounts". The first three are
// the body's weight per volume. Each region then has a block with these offsets.
enum {
  AMOUNT_DISPLACEMENT,
  AMOUNT_GRADIENT = 3,
  AMOUNT_PRESSURE = 12,
  AMOUNT_FORCE,
  AMOUNT_WEIGHT = 16,
  REGION_AMOUNTS = 19
};
enum { FIRST_REGION_AMOUNT = 3 };

typedef struct {
  const ElasticRegionKeys *keys;
  // A flag for each vertex. Inner ones count only if the region is not held, loaded or measured.
  bool *nodes;
  bool *faces;
  bool *cells; // NULL if it has none
  double area;
  bool holds[3];
} ElasticRegion;

typedef struct {
  const ElasticParams *params; // of the body
  const Scene *scene;
  const ElasticBody *body;
  Vec3 shift; // It leads from the body's own coordinates to the scene's.
  ElasticRegion *regions;

  double modulus; // The least Young's modulus. Stresses and forces are divided by it throughout.
  size_t nmaterials;
  Elasticity *materials; // No two of them are equal.
  int *cell_materials;   // It is NULL if no region has its own material.
  // Where each cell's weight stands among the amounts. It is NULL if no region has its own
  // material.
  int *cell_weights;
  // The limits of flatness.h, or NULL if every cell bears its whole bulk modulus.
  double *point_bulks;

  // If the regions leave rigid motions free, as many more dofs are pinned. Those come last, and
  // carry no force once contact balances the loads.
  size_t nheld, nfree;
  size_t *held;
  size_t *owners;              // The region that prescribes each held dof, except the pinned ones.
  RigidMode free[RIGID_MODES]; // An orthonormal basis of the free motions.

  size_t namounts;
  double *amounts; // The amounts at time 1. Any that follows a drive is at its peak.
  // Whether any load follows a drive, so that the amounts are not in proportion to time.
  bool is_driven;
} ElasticSetup;

// Fails on a scene that cannot be solved.
int setup_create(ElasticSetup *setup, const ElasticParams *params, Arena *arena,
                 const char **culprit, Error *err);

// Loads that are not driven grow in proportion to time.
void setup_amounts_at(const ElasticSetup *setup, double t, double *amounts);

static inline const double *region_amounts(const double *amounts, size_t region) {
  return amounts + FIRST_REGION_AMOUNT + region * REGION_AMOUNTS;
}

static inline int cell_material(const ElasticSetup *setup, size_t cell) {
  return setup->cell_materials ? setup->cell_materials[cell] : 0;
}

// The displacement that a region gives a dof.
static inline double prescribed(const ElasticSetup *setup, const double *amounts, size_t region,
                                size_t dof) {
  const double *own = region_amounts(amounts, region);
  return own[AMOUNT_DISPLACEMENT + dof % 3] +
         dot(vec3_load(own + AMOUNT_GRADIENT + 3 * (dof % 3)), body_vertex(setup->body, dof / 3));
}

// For each node, 1 in the components that regions hold.
static inline const Vec3 *held_directions(const ElasticSetup *setup, Arena *arena) {
  Vec3 *held = ARENA_NEW(arena, Vec3, setup->body->nnodes);
  for (size_t h = 0; h < setup->nheld - setup->nfree; h++)
    held[setup->held[h] / 3] += dof_direction(setup->held[h]);
  return held;
}

// The gap between the undeformed node and an obstacle at time t. `normal` gets the direction out of
// the obstacle.
double setup_gap(const ElasticSetup *setup, size_t obstacle, size_t node, double t, Vec3 *normal);
