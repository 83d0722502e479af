// What all loops over batches share: the way from the nodes to the points, and back.
#pragma once

#include "models/solid/elements.h"

// Vectors at the nodes of four elements, by axis.
typedef struct {
  Lanes of[3][TET10_NODES];
} NodeVectors;

// Three vectors at each of their points, by axis: the tangents of a field, or the forces on those.
typedef struct {
  Lanes of[3][TET10_POINTS][3];
} PointVectors;

typedef struct {
  Lanes row[LANES];
} Square;

INLINE Square lanes_transpose(Lanes a, Lanes b, Lanes c, Lanes d) {
  const Lanes p = SHUFFLE(a, b, 0, 4, 2, 6), q = SHUFFLE(a, b, 1, 5, 3, 7);
  const Lanes r = SHUFFLE(c, d, 0, 4, 2, 6), s = SHUFFLE(c, d, 1, 5, 3, 7);
  return (Square){{SHUFFLE(p, r, 0, 1, 4, 5), SHUFFLE(q, s, 0, 1, 4, 5), SHUFFLE(p, r, 2, 3, 6, 7),
                   SHUFFLE(q, s, 2, 3, 6, 7)}};
}

INLINE double lanes_greatest(Lanes a) {
  return fmax(fmax(a[0], a[1]), fmax(a[2], a[3]));
}

INLINE void batch_differentiate(const NodeVectors *values, PointVectors *tangents) {
  for (int axis = 0; axis < 3; axis++)
    tet10_tangents(values->of[axis], tangents->of[axis]);
}

// The tangents of a field that has `stride` vectors per node.
INLINE void batch_gather(const TetBatch *batch, const Vec3 *field, size_t stride,
                         PointVectors *tangents) {
  NodeVectors values;
#pragma GCC unroll 10
  for (int a = 0; a < TET10_NODES; a++) {
    const int *k = batch->nodes[a];
    const Square s = lanes_transpose(field[stride * (size_t)k[0]], field[stride * (size_t)k[1]],
                                     field[stride * (size_t)k[2]], field[stride * (size_t)k[3]]);
    for (int axis = 0; axis < 3; axis++)
      values.of[axis][a] = s.row[axis];
  }
  batch_differentiate(&values, tangents);
}

// The three vectors at a point are the rows.
INLINE Mats point_rows(const PointVectors *v, int p) {
  return mats_transpose(
      (Mats){vecs_load(v->of[0][p]), vecs_load(v->of[1][p]), vecs_load(v->of[2][p])});
}

INLINE Deformation point_deformation(const TetBatch *batch, const PointVectors *tangents, int p) {
  const Mats T = point_rows(tangents, p);
  const Lanes determinant = mats_det(T);
  return (Deformation){T, mats_scaled(1 / determinant, mats_cofactor(T)),
                       determinant * batch->per_determinants[p]};
}

// The symmetric part of the gradient of a field, in space.
INLINE Tensors point_strain_of(const PointVectors *tangents, int p, Mats duals) {
  return tensors_of(mats_sym(mats_mul_tn(point_rows(tangents, p), duals)));
}

INLINE Tensors point_hooke(Lanes shear, Lanes bulk, Tensors strain) {
  return tensors_shifted(tensors_scaled(2 * shear, strain),
                         (bulk - 2.0 / 3 * shear) * tensors_trace(strain));
}

// Sets the forces on a point's tangents, from its stress times its volume.
INLINE void point_set_forces(PointVectors *forces, int p, Mats duals, Tensors load) {
  const Mats by_axis = mats_mul_nt(tensors_full(load), duals);
  vecs_store(by_axis.x, forces->of[0][p]);
  vecs_store(by_axis.y, forces->of[1][p]);
  vecs_store(by_axis.z, forces->of[2][p]);
}

INLINE void batch_integrate(PointVectors *on_tangents, NodeVectors *forces) {
  for (int axis = 0; axis < 3; axis++)
    tet10_forces(on_tangents->of[axis], forces->of[axis]);
}

// Adds four numbers to the slot of node a of each element.
INLINE void batch_add(const TetBatch *batch, int a, Vecs first, Lanes last, Lanes *slots) {
  const Square own = lanes_transpose(first.x, first.y, first.z, last);
#pragma GCC unroll 4
  for (int i = 0; i < LANES; i++)
    slots[batch->slots[a][i]] += own.row[i];
}

// Adds a tensor as the two halves of a SymMat3, and a number in the last lane of each.
INLINE void batch_add_tensor(Elements *e, const TetBatch *batch, int a, Tensors A, Lanes first,
                             Lanes second) {
  batch_add(batch, a, (Vecs){A.xx, A.yy, A.zz}, first, e->spare[0].items);
  batch_add(batch, a, (Vecs){A.xy, A.yz, A.zx}, second, e->spare[1].items);
}

INLINE void batch_scatter(const TetBatch *batch, const NodeVectors *values, Lanes *slots) {
#pragma GCC unroll 10
  for (int a = 0; a < TET10_NODES; a++)
    batch_add(batch, a, (Vecs){values->of[0][a], values->of[1][a], values->of[2][a]}, lanes_all(0),
              slots);
}

typedef struct {
  Lanes point, mean;
} BulkModuli;

// Plastic flow keeps the volume, as rubber does, and four such constraints on an element would
// make its pressure swing. So the rule for rubber applies, with the secant shear modulus.
INLINE BulkModuli batch_bulk(const SolidMaterial *material, const TetBatch *batch,
                             const BatchHistory *committed) {
  const Lanes elastic = batch->point_bulk;
  if (isinf(material->law.yield_stress))
    return (BulkModuli){elastic, material->bulk - elastic};
  Lanes strain = {0};
  for (int p = 0; p < TET10_POINTS; p++)
    strain += 0.25 * committed->points[p].plastic_strain;
  const Lanes stress = hardening_flow_stress(&material->law, strain);
  const Lanes point = lanes_min(elastic, tet10_pointwise_bulk(INFINITY, material->shear) * stress /
                                             (stress + 3 * material->shear * strain));
  return (BulkModuli){point, material->bulk - point};
}

INLINE void patch_clear(const Patch *patch, Lanes *slots) {
  memset(slots + patch->first_slot, 0, patch->nslots * sizeof *slots);
}
