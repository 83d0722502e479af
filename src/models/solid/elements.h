// The ten-node tetrahedra of all bodies: their stresses, forces and plastic flow.
//
// Elements are the stage's cells. Four make a batch, with one in each lane, and the batches of a
// compact lump of one material make a patch. A patch sums what it puts on its nodes in slots of its
// own. Nodes add up their slots in order, so the number of threads cannot change a bit.
#pragma once

#include "physics/deformable/stage.h"
#include "physics/element/tet10.h"
#include "physics/material/finite_kinematic.h"

// The material of a body or a region. A limit that is not given is infinite.
typedef struct {
  Material law;
  double density, separation_threshold;
  double fracture_energy; // It is 0 if there is a separation threshold.
  double damping_time;    // The viscosity over the shear modulus.
  double shear;
  double bulk, viscous_bulk; // The second, times the damping time, is the viscosity in bulk.
} SolidMaterial;

// The density times the speed of waves in a bar, in kg/(m2 s).
INLINE double solid_impedance(const SolidMaterial *material) {
  return sqrt(material->density * material->law.young_modulus);
}

// Spare lanes repeat the last element, and have no volume.
typedef struct {
  int nodes[TET10_NODES][LANES], slots[TET10_NODES][LANES];
  Lanes volumes[TET10_POINTS], per_determinants[TET10_POINTS]; // At rest.
  Lanes point_bulk; // The part of K that acts at each point. The rest acts on the whole element.
  // The bound on K / M at the latest evaluation, and its inverse at the latest Lanczos estimate.
  Lanes rate, per_gauged_rate;
} TetBatch;

typedef struct {
  FiniteJ2 points[TET10_POINTS];
} BatchHistory;

typedef struct {
  BackStress points[TET10_POINTS];
} BatchBackStresses;

typedef struct {
  Tensors stress[TET10_POINTS]; // Cauchy's.
  Lanes volumes[TET10_POINTS];
  Lanes energy;
} BatchStresses;

// Bounds on the eigenvalues of K / M and C / M, in 1/s2 and 1/s.
typedef struct {
  double stiffness, damping;
} Rates;

typedef struct {
  const SolidMaterial *material;
  int body;
  size_t first_cell, ncells, first_batch, end_batch, first_slot, nslots;

  // At the latest evaluation.
  double rate; // The greatest bound on K / M of an element by itself.
  // The greatest factor by which such a bound has grown since the latest Lanczos estimate.
  double growth;
  bool is_inverted;
} Patch;

typedef struct {
  int first, count;
} IndexRange;

// A region's pressure on the face opposite one corner of a cell.
typedef struct {
  int cell, side;
  double value; // In Pa, at the latest forces.
  const Drive *drive;
} FacePressure;

// What stability.c knows of the fastest mode.
typedef struct {
  Rates gauged;        // The latest Lanczos estimate, for the whole mesh.
  double element_rate; // The greatest bound of a single element at that time.
  size_t age;          // The steps since then.
  Rates held;          // The explicit step follows these.
} Stability;

typedef struct {
  MeshStage *stage;
  LIST(Patch) patches;
  LIST(TetBatch) batches;
  int *patch_of;    // Per cell.
  Lanes *pressures; // Per cell, on the face opposite each corner. NULL if there are none.
  // The pressures of the regions, which add up to `pressures`.
  LIST(FacePressure) presses;
  bool has_driven_pressures;

  // Per batch. The two are one array unless something yields.
  BatchHistory *committed, *trial;
  BatchBackStresses *committed_back, *trial_back; // NULL unless something hardens kinematically.

  // At the latest evaluation.
  LIST(Lanes) forces;      // Per slot.
  BatchStresses *stresses; // Per batch, if `observed` holds the state.
  LIST(Particle) observed; // The nodes, if that evaluation was by elements_observe. Else empty.
  // The time of that evaluation if it was made by a commit, and else NaN.
  double committed_time;

  LIST(Lanes) spare[3]; // Per slot, for any sum over elements.
  LIST(const SolidMaterial *) slot_materials;
  // For each node, its entries in `slots_of` and in `cells_of`.
  IndexRange *slot_spans, *stars;
  int *slots_of, *cells_of;
  struct Cohesion *cohesion; // NULL if nothing can break.
  struct Ringing *ringing;   // NULL unless stresses are read at nodes, and something can strike.
  Stability stability;
  struct Tangent *tangent;
  struct NewtonFactor *factor;
} Elements;

// Adds a body's tetrahedra, which are at rest in `mesh`, to the stage's cells, and their masses to
// its nodes from `first` on. `cell_materials` has an entry per tetrahedron. Sets the cell of each.
void elements_add(Elements *elements, int body, int first, const Mesh *mesh,
                  const SolidMaterial *const *cell_materials, int *cells);
void elements_allocate(Elements *elements); // Call it once all bodies are added.
void elements_arrange(Elements *elements);  // Call it after that, and after any split.
// Sets `point_bulk` in a body's cells, which depends on the nodes that regions hold.
void elements_share_bulk(Elements *elements, int first, const Mesh *mesh, const int *cells);

typedef struct {
  int cell, side;
} CellSide;

CellSide elements_find_face(const Elements *elements, const Face *face); // One of the surface.
// Puts a pressure on a face of the surface, which follows its cell through splits. Until the first
// forces are found, a driven one has its peak value, from which the scales are taken.
void elements_press(Elements *elements, const Face *face, double pressure, const Drive *drive);

// Finds the forces and the stresses at `nodes->now`, unless it has just done so.
Objection elements_observe(Elements *elements);
// With the elements observed at the start.
Interior elements_interior(Elements *elements);

// Calls `work` for all patches, on the stage's threads.
void elements_each(Elements *elements, void (*work)(Elements *, Patch *, const void *context),
                   const void *context);

INLINE const SolidMaterial *elements_material(const Elements *e, int cell) {
  return e->patches.items[e->patch_of[cell]].material;
}

typedef struct {
  size_t batch;
  int lane;
} CellPlace;

INLINE CellPlace elements_place(const Elements *e, int cell) {
  const Patch *patch = &e->patches.items[e->patch_of[cell]];
  const size_t offset = (size_t)cell - patch->first_cell;
  return (CellPlace){patch->first_batch + offset / LANES, (int)(offset % LANES)};
}

INLINE Lanes points_sum(const Lanes values[TET10_POINTS]) {
  return (values[0] + values[1]) + (values[2] + values[3]);
}

// At rest.
INLINE double elements_volume(const Elements *e, int cell) {
  const CellPlace at = elements_place(e, cell);
  return points_sum(e->batches.items[at.batch].volumes)[at.lane];
}

// The work of plastic flow at point p of batch k, per volume at rest, at the latest evaluation.
INLINE Lanes elements_plastic_work(const Elements *e, const Material *m, size_t k, int p) {
  if (isinf(m->yield_stress))
    return lanes_all(0);
  const Lanes work = hardening_work(m, e->trial[k].points[p].plastic_strain);
  if (m->kinematic_hardening > 0)
    return work + e->trial_back[k].points[p].work;
  return work;
}

// The sum of a node's slots.
INLINE Lanes elements_sum(const Elements *e, const Lanes *slots, size_t node) {
  const IndexRange span = e->slot_spans[node];
  Lanes sum = slots[e->slots_of[span.first]];
  for (int i = span.first + 1; i < span.first + span.count; i++)
    sum += slots[e->slots_of[i]];
  return sum;
}
