// Takes means and peaks over the cells or nodes of a body or a region.
#include "models/solid/items.h"

#include "physics/scene/samples.h"

static void add_samples(const Elements *e, const Mesh *mesh, RegionSamples samples, int first,
                        const int *cells, SolidItem *item) {
  for (const RegionSample *s = samples.items; s < samples.items + samples.count; s++) {
    const int node = first + s->vertex;
    int cell = s->tetrahedron >= 0 ? cells[s->tetrahedron] : e->cells_of[e->stars[node].first];
    if (s->triangle >= 0) {
      const int *k = mesh->triangles[s->triangle];
      cell = elements_find_face(e, &(Face){{first + k[0], first + k[1], first + k[2]}}).cell;
    }
    *LIST_PUSH(e->stage->cells.arena, item->samples) =
        (ItemSample){cell, cell_node_of(&e->stage->cells.all.items[cell], node),
                     s->tetrahedron >= 0 || s->triangle >= 0 ? elements_material(e, cell) : NULL,
                     s->weight / samples.total};
  }
}

// The region has been inspected, so an error only means that it has no cells, or no faces.
SolidItem item_create(const Elements *e, const SceneItem *region, const Mesh *placed, int first,
                      const int *cells) {
  SCOPED Arena scratch = {0};
  Error ignored;
  SolidItem item = {0};
  const RegionParts parts = {ARENA_NEW(&scratch, bool, placed->nvertices),
                             ARENA_NEW(&scratch, bool, placed->ntriangles),
                             ARENA_NEW(&scratch, bool, placed->ntetrahedra)};
  if (region && !region_select(region, placed, parts.nodes, &ignored) &&
      region_select_tetrahedra(region, placed, parts.nodes, parts.cells, &ignored)) {
    region_select_triangles(region, placed, parts.nodes, parts.faces, &ignored);
    add_samples(e, placed, region_samples(placed, parts, &scratch), first, cells, &item);
  }
  for (size_t t = 0; t < placed->ntetrahedra; t++)
    if (!region || parts.cells[t])
      *LIST_PUSH(e->stage->cells.arena, item.cells) = cells[t];
  return item;
}

static int node_of(const Elements *e, const ItemSample *sample) {
  return e->stage->cells.all.items[sample->cell].nodes[sample->node];
}

KERNEL void item_find_displacement(const Elements *e, const SolidItem *item, double mean[3]) {
  const Nodes *n = &e->stage->motion.nodes;
  Vec3 sum = {0};
  double total = 0;
  for (const ItemSample *s = item->samples.items; s < item->samples.items + item->samples.count;
       s++) {
    sum += s->weight * (n->now[node_of(e, s)].x - n->start[node_of(e, s)]);
    total += s->weight;
  }
  for (const int *c = item->cells.items; c < item->cells.items + item->cells.count; c++) {
    const CellPlace at = elements_place(e, *c);
    const int *nodes = e->stage->cells.all.items[*c].nodes;
#pragma GCC unroll 4
    for (int p = 0; p < TET10_POINTS; p++) {
      const double volume = e->batches.items[at.batch].volumes[p][at.lane];
#pragma GCC unroll 10
      for (int a = 0; a < TET10_NODES; a++)
        sum += volume * tet10_shape(a, tet10_point(p)) * (n->now[nodes[a]].x - n->start[nodes[a]]);
      total += volume;
    }
  }
  vec3_store(sum / total, mean);
}

typedef struct {
  Mat3 stress;
  double plastic_strain;
} ItemSums;

// The stress is weighted by the present volume, and the rest by that at rest.
INLINE ItemSums sum_cells(const Elements *e, Indices cells, ItemMeans *means) {
  ItemSums sums = {0};
  double rest = 0;
  for (const int *c = cells.items; c < cells.items + cells.count; c++) {
    const CellPlace at = elements_place(e, *c);
    const BatchStresses *own = &e->stresses[at.batch];
    const Material *m = &elements_material(e, *c)->law;
    means->elastic_energy += own->energy[at.lane];
    for (int p = 0; p < TET10_POINTS; p++) {
      const double volume = e->batches.items[at.batch].volumes[p][at.lane];
      const Lanes strain = e->trial[at.batch].points[p].plastic_strain;
      sums.stress = add(sums.stress,
                        scaled(own->volumes[p][at.lane], tensors_lane(&own->stress[p], at.lane)));
      sums.plastic_strain += volume * strain[at.lane];
      means->plastic_work += volume * elements_plastic_work(e, m, at.batch, p)[at.lane];
      means->volume += own->volumes[p][at.lane];
      rest += volume;
    }
  }
  return (ItemSums){scaled(1 / means->volume, sums.stress), sums.plastic_strain / rest};
}

INLINE ItemSums sum_samples(const Elements *e, const SolidItem *item) {
  ItemSums sums = {0};
  for (const ItemSample *s = item->samples.items; s < item->samples.items + item->samples.count;
       s++) {
    NodeStress own;
    stresses_at(e, node_of(e, s), s->material, &own);
    sums.stress = add(sums.stress, scaled(s->weight, own.stress));
    sums.plastic_strain += s->weight * own.plastic_strain;
  }
  return sums;
}

KERNEL void item_find_means(const Elements *e, const SolidItem *item, ItemMeans *means) {
  *means = (ItemMeans){0};
  const ItemSums sums = item->cells.count ? sum_cells(e, item->cells, means) : sum_samples(e, item);
  mat3_store(sums.stress, means->stress);
  means->von_mises_stress = j2_equivalent_stress(sums.stress);
  means->principal_stress = sym_eigenvalues((SymMat3[]){sym_of(sums.stress)})[0];
  means->plastic_strain = fmax(sums.plastic_strain, 0);
}

SolidPeaks item_find_peaks(const Elements *e, const SolidItem *item) {
  SolidPeaks peaks = NO_SOLID_PEAKS;
  for (size_t i = 0; i < item->samples.count; i++)
    stresses_raise_peaks(e, node_of(e, &item->samples.items[i]), item->samples.items[i].material,
                         &peaks);
  if (!item->cells.count)
    return peaks;
  SCOPED Arena scratch = {0};
  const SolidMaterial **seen =
      ARENA_NEW(&scratch, const SolidMaterial *, e->stage->motion.nodes.count);
  for (const int *c = item->cells.items; c < item->cells.items + item->cells.count; c++) {
    const SolidMaterial *material = elements_material(e, *c);
    const int *nodes = e->stage->cells.all.items[*c].nodes;
    for (const int *node = nodes; node < nodes + TET10_NODES; node++)
      if (seen[*node] != material)
        stresses_raise_peaks(e, *node, seen[*node] = material, &peaks);
  }
  return peaks;
}
