// Averages the stresses of the cells at the vertices, and estimates the error from their scatter.
#include "models/elastostatic/stress.h"

#include "base/cache.h"

enum { VERTICES_PER_BLOCK = 2048 };

static int material_at(const ElasticSetup *s, size_t place) {
  return cell_material(s, (size_t)s->body->stars.places[place] / TET10_NODES);
}

NodalStress stress_create(const ElasticSetup *s, Arena *arena) {
  const size_t nvertices = s->body->nvertices, *stars = s->body->stars.starts;
  NodalStress stress = {.starts = ARENA_NEW(arena, size_t, nvertices + 1)};
  size_t count = 0, *latest = ARENA_NEW(arena, size_t, s->nmaterials); // vertex, plus 1
  for (size_t v = 0; v < nvertices; stress.starts[++v] = count) {
    if (s->nmaterials == 1)
      *ARENA_PUSH(arena, stress.materials, count) = 0;
    for (size_t i = stars[v]; s->nmaterials > 1 && i < stars[v + 1]; i++)
      if (latest[material_at(s, i)] != v + 1) {
        latest[material_at(s, i)] = v + 1;
        *ARENA_PUSH(arena, stress.materials, count) = material_at(s, i);
      }
  }
  stress.values = ARENA_NEW(arena, Mat3, count);
  return stress;
}

typedef struct {
  const ElasticSetup *setup;
  const CellStress *cells;
  const NodalStress *stress;
} Averaging;

KERNEL static void average_block(void *averaging, size_t first, size_t count) {
  const Averaging *all = averaging;
  const Incidence *stars = &all->setup->body->stars;
  for (size_t v = first; v < first + count; v++)
    for (size_t k = all->stress->starts[v]; k < all->stress->starts[v + 1]; k++) {
      Mat3 sum = isotropic(0);
      double ncells = 0;
      for (size_t i = stars->starts[v]; i < stars->starts[v + 1]; i++)
        if (material_at(all->setup, i) == all->stress->materials[k]) {
          sum = add(sum, cell_stress_at(&all->cells[stars->places[i] / TET10_NODES],
                                        stars->places[i] % TET10_NODES));
          ncells++;
        }
      all->stress->values[k] = scaled(1 / ncells, sum);
    }
}

void stress_average(const ElasticSetup *s, const CellStress *cells, const NodalStress *stress) {
  cache_spread(s->body->nvertices, VERTICES_PER_BLOCK, average_block,
               &(Averaging){s, cells, stress});
}

const Mat3 *stress_at(const NodalStress *stress, int vertex, int material) {
  size_t best = stress->starts[vertex];
  for (size_t k = best + 1; k < stress->starts[vertex + 1] && stress->materials[best] != material;
       k++)
    if (stress->materials[k] == material ||
        j2_equivalent_stress(stress->values[k]) > j2_equivalent_stress(stress->values[best]))
      best = k;
  return &stress->values[best];
}

KERNEL double stress_roughness(const ElasticSetup *s, const CellStress *cells,
                               const NodalStress *stress) {
  double rough = 0, whole = 0;
  for (size_t e = 0; e < s->body->ncells; e++) {
    const int material = cell_material(s, e);
    double volume = 0;
    for (int a = 0; a < TET10_NODES; a++)
      volume += s->body->shape_volumes[e][a];
    for (int a = 0; a < TET10_NODES; a++) {
      const Mat3 mean = *stress_at(stress, s->body->cells[e][a], material);
      const double weight = tet10_mass_share(a) * volume;
      rough +=
          weight * stress_energy(s->materials[material], sub(cell_stress_at(&cells[e], a), mean));
      whole += weight * stress_energy(s->materials[material], mean);
    }
  }
  return rough > 0 ? rough / (rough + whole) : 0;
}
