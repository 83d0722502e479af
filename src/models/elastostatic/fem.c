// The stiffness matrix, forces and stresses of the ten-node tetrahedra.
//
// With the part Kp of the bulk modulus K that acts at the points, and the cell's mean dilatation m:
//
//   stress = 2 G dev(strain) + (Kp tr(strain) + (K - Kp) m) I
#include "models/elastostatic/fem.h"

#include "base/cache.h"

enum { BLOCK = 512 }; // vertices or cells that a thread takes at once

INLINE Elasticity pointwise(const ElasticSetup *s, size_t cell, Elasticity m) {
  return s->point_bulks ? (Elasticity){m.shear, fmin(m.bulk, s->point_bulks[cell] * m.shear)} : m;
}

INLINE double cell_volume(const Tet10 *element) {
  return element->volumes[0] + element->volumes[1] + element->volumes[2] + element->volumes[3];
}

INLINE Vec3 gradient_integral(const Tet10 *element, int a) {
  Vec3 sum = {0};
  for (int p = 0; p < TET10_POINTS; p++)
    sum += element->volumes[p] * element->gradients[p][a];
  return sum;
}

typedef struct {
  const ElasticSetup *setup;
  Sparse K;
} FemAssembly;

// The blocks of a cell that lie in the rows of its node a.
INLINE void add_rows(const FemAssembly *all, size_t cell, int a) {
  const int *nodes = all->setup->body->cells[cell];
  const Elasticity whole = all->setup->materials[cell_material(all->setup, cell)],
                   m = pointwise(all->setup, cell, whole);
  Tet10 element;
  body_measure_cell(all->setup->body, cell, &element);
  const Vec3 mean = (whole.bulk - m.bulk) / cell_volume(&element) * gradient_integral(&element, a);
  for (int b = 0; b < TET10_NODES; b++) {
    Mat3 products = isotropic(0);
    for (int p = 0; p < TET10_POINTS; p++)
      products = add(products,
                     outer(element.volumes[p] * element.gradients[p][a], element.gradients[p][b]));
    const Mat3 block = add(add(scaled(m.bulk - 2 * m.shear / 3, products),
                               outer(mean, gradient_integral(&element, b))),
                           scaled(m.shear, add(transpose(products), isotropic(trace(products)))));
    double *sum = sparse_block(&all->K, (size_t)nodes[a], nodes[b]);
    mat3_store(add(mat3_load(sum), block), sum);
  }
}

// Each vertex gathers from its own cells, so no two threads write to one place.
KERNEL static void assemble_rows(void *assembly, size_t first, size_t count) {
  const FemAssembly *all = assembly;
  const Incidence *stars = &all->setup->body->stars;
  const size_t *starts = all->K.starts + first;
  memset(all->K.values + 9 * starts[0], 0, 9 * (starts[count] - starts[0]) * sizeof(double));
  for (size_t i = stars->starts[first]; i < stars->starts[first + count]; i++)
    add_rows(all, (size_t)stars->places[i] / TET10_NODES, stars->places[i] % TET10_NODES);
}

Sparse fem_stiffness(const ElasticSetup *s, Arena *arena) {
  const ElasticBody *body = s->body;
  FemAssembly all = {s, sparse_create(body->nvertices, body->mesh.vertices, 3, *body->cells,
                                      TET10_NODES, body->ncells, arena)};
  cache_spread(body->nvertices, BLOCK, assemble_rows, &all);
  return all.K;
}

INLINE void point_stresses(const ElasticSetup *s, size_t cell, const Tet10 *element,
                           const double *u, Mat3 stresses[TET10_POINTS]) {
  const int *nodes = s->body->cells[cell];
  const Elasticity whole = s->materials[cell_material(s, cell)], m = pointwise(s, cell, whole);
  double dilatation = 0;
  for (int p = 0; p < TET10_POINTS; p++) {
    Mat3 gradient = isotropic(0);
    for (int a = 1; a < TET10_NODES; a++)
      gradient =
          add(gradient, outer(vec_at(u, nodes[a]) - vec_at(u, nodes[0]), element->gradients[p][a]));
    stresses[p] = hooke(m, gradient);
    dilatation += element->volumes[p] * trace(gradient);
  }
  const Mat3 rest = isotropic((whole.bulk - m.bulk) * dilatation / cell_volume(element));
  for (int p = 0; p < TET10_POINTS; p++)
    stresses[p] = add(stresses[p], rest);
}

KERNEL void fem_subtract_forces(const ElasticSetup *s, const double *u, double *forces) {
  for (size_t e = 0; e < s->body->ncells; e++) {
    Tet10 element;
    Mat3 stresses[TET10_POINTS];
    body_measure_cell(s->body, e, &element);
    point_stresses(s, e, &element, u, stresses);
    for (int p = 0; p < TET10_POINTS; p++)
      for (int a = 0; a < TET10_NODES; a++)
        vec_add_at(forces, s->body->cells[e][a],
                   -element.volumes[p] * apply_t(stresses[p], element.gradients[p][a]));
  }
}

typedef struct {
  const ElasticSetup *setup;
  const double *u;
  CellStress *stresses;
} FemRecovery;

KERNEL static void extrapolate(void *recovery, size_t first, size_t count) {
  const FemRecovery *all = recovery;
  for (size_t e = first; e < first + count; e++) {
    Tet10 element;
    Mat3 points[TET10_POINTS];
    body_measure_cell(all->setup->body, e, &element);
    point_stresses(all->setup, e, &element, all->u, points);
    for (int a = 0; a < 4; a++) {
      Mat3 sum = isotropic(0);
      for (int p = 0; p < TET10_POINTS; p++)
        sum = add(sum, scaled(tet10_extrapolation(a, p), points[p]));
      all->stresses[e].corners[a] = sum;
    }
  }
}

CellStress *fem_stresses(const ElasticSetup *s, const double *u, Arena *arena) {
  FemRecovery all = {s, u, ARENA_NEW(arena, CellStress, s->body->ncells)};
  cache_spread(s->body->ncells, BLOCK, extrapolate, &all);
  return all.stresses;
}
