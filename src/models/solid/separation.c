// Evaluates the separation tensor at a corner node.
//
// With the forces f+ and f- that the tensile and the compressive stresses of its elements put on a
// node, and m(f) = f f^T / |f|, its separation tensor is
//
//   Z = (sum m(f+) - m(sum f+) - sum m(f-) + m(sum f-)) / 2
//
// Each element acts on a corner as a linear one would, with the stress that it has there.
#include "models/solid/separation.h"

#include "models/solid/batch.h"
#include "models/solid/stresses.h"

#define ALARM 0.9 // Below this share of the threshold, a cheap bound will do.

// The part of A that has the eigenvalue `own`, given the other two (Sylvester's formula).
INLINE Mat3 eigenpart(Mat3 A, double own, double second, double third) {
  return scaled(own / ((own - second) * (own - third)),
                mul(sub(A, isotropic(second)), sub(A, isotropic(third))));
}

INLINE Mat3 tensile_part(Mat3 A, Vec3 falling) {
  if (falling[0] <= 0 || falling[2] >= 0)
    return scaled(falling[0] > 0, A);
  if (falling[1] <= 0)
    return eigenpart(A, falling[0], falling[1], falling[2]);
  return sub(A, eigenpart(A, falling[2], falling[0], falling[1]));
}

INLINE void add_spread(SymMat3 *Z, double sign, Vec3 force) {
  const double size = norm(force);
  if (size > 0)
    sym_add_outer(Z, sign / (2 * size), force, 0);
}

// What a stress in the cell puts on its corner: the traction on a third of the opposite face.
INLINE Vec3 force_on(const Elements *e, int cell, int corner, Mat3 stress) {
  const Cell *own = &e->stage->cells.all.items[cell];
  return apply(stress, cell_face_area(own, corner, e->stage->motion.nodes.now)) / 3;
}

// No eigenvalue of Z exceeds sqrt(34) / 8 of the sum of the sizes of the forces.
KERNEL static void screen_patch(Elements *e, Patch *patch, UNUSED const void *context) {
  patch_clear(patch, e->spare[0].items);
  for (size_t i = 0; i < patch->ncells; i++) {
    const size_t k = patch->first_batch + i / LANES;
    for (int c = 0; c < 4; c++) {
      const Tensors stress = stresses_at_corner(&e->stresses[k], c);
      const Vec3 force =
          force_on(e, (int)(patch->first_cell + i), c, tensors_lane(&stress, (int)(i % LANES)));
      e->spare[0].items[e->batches.items[k].slots[c][i % LANES]][0] += sqrt(34) / 8 * norm(force);
    }
  }
}

void separation_screen(Elements *e) {
  elements_each(e, screen_patch, NULL);
}

// Where materials meet, the weakest counts.
KERNEL double separation_weigh(const Elements *e, int node, Vec3 *normal) {
  const IndexRange span = e->stars[node];
  const int *star = e->cells_of + span.first;
  double threshold = INFINITY;
  for (int i = 0; i < span.count; i++)
    threshold = fmin(threshold, elements_material(e, star[i])->separation_threshold);
  const double bound = elements_sum(e, e->spare[0].items, (size_t)node)[0] / threshold;
  if (bound < ALARM)
    return bound;
  SymMat3 Z = {0};
  Vec3 pulls = {0}, pushes = {0};
  for (int i = 0; i < span.count; i++) {
    const int corner = cell_node_of(&e->stage->cells.all.items[star[i]], node);
    const CellPlace at = elements_place(e, star[i]);
    const Tensors all = stresses_at_corner(&e->stresses[at.batch], corner);
    const Mat3 stress = tensors_lane(&all, at.lane);
    const Mat3 tensile = tensile_part(stress, sym_eigenvalues((SymMat3[]){sym_of(stress)}));
    const Vec3 pull = force_on(e, star[i], corner, tensile);
    const Vec3 push = force_on(e, star[i], corner, sub(stress, tensile));
    add_spread(&Z, 1, pull);
    add_spread(&Z, -1, push);
    pulls += pull;
    pushes += push;
  }
  add_spread(&Z, -1, pulls);
  add_spread(&Z, 1, pushes);
  const double separation = sym_eigenvalues(&Z)[0];
  *normal = sym_eigenvector(&Z, separation);
  return separation / threshold;
}
