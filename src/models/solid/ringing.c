// Filters the ringing of the mesh out of the stresses that are output.
//
// The mean is that of two low-pass filters of first order in a row, T mean' = input - mean, by
// backward Euler. Its weights are positive, so it neither overshoots nor leaves the yield surface.
//
// A mean lags, which must not spoil a smooth motion. The difference of what the two filters take
// away is about T^2 times the second derivative of the stress. It vanishes on a ramp, and is nearly
// the whole of any ringing. So its greatest value in the scene limits all corrections.
#include "models/solid/ringing.h"

#include "models/solid/batch.h"

// T, in the time that a wave takes along a cell's longest edge. On lattices of cubes the two
// filters then leave a seventh of a swing whose length is two cells.
#define FILTER_TIME 0.45
// The limit over that difference, which is out of phase with the ringing, and one step old.
#define ROUGHNESS_MARGIN 3.0

typedef struct {
  Tensors first, second;
} Means;

typedef struct {
  Lanes time; // T
  Means points[TET10_POINTS];
} BatchMeans;

typedef struct Ringing {
  BatchMeans *batches;
  double time; // That of the means.
  // Stresses are divided by the impedance here, so that these are speeds in any material.
  double front, limit;
  double *roughness; // Per patch.
} Ringing;

// A cell whose nodes are all held cannot ring.
static double filter_time(const Elements *e, int index) {
  const Nodes *n = &e->stage->motion.nodes;
  const Cell *cell = &e->stage->cells.all.items[index];
  const SolidMaterial *material = elements_material(e, index);
  double longest = 0;
  bool is_free = false;
  for (int a = 0; a < TET10_NODES; a++) {
    is_free |= !nodes_is_held(n, cell->nodes[a]);
    const int from = cell->nodes[tet10_end(a, 0)], to = cell->nodes[tet10_end(a, 1)];
    longest = fmax(longest, norm(n->start[to] - n->start[from]));
  }
  return is_free ? FILTER_TIME * longest * material->density / solid_impedance(material) : 0;
}

Ringing *ringing_create(const Elements *e, double speed) {
  Arena *arena = e->stage->motion.nodes.arena;
  Ringing *r = ARENA_NEW(arena, Ringing, 1);
  *r = (Ringing){ARENA_NEW(arena, BatchMeans, e->batches.count), .front = speed, .limit = speed,
                 .roughness = ARENA_NEW(arena, double, e->patches.count)};
  for (int cell = 0; cell < (int)e->stage->cells.all.count; cell++) {
    const CellPlace at = elements_place(e, cell);
    BatchMeans *own = &r->batches[at.batch];
    own->time[at.lane] = filter_time(e, cell);
    for (int p = 0; p < TET10_POINTS; p++)
      own->points[p].first = own->points[p].second = e->stresses[at.batch].stress[p];
  }
  return r;
}

// The weight of the earlier mean, at time t.
INLINE Lanes memory_of(const Ringing *r, size_t k, double t) {
  const Lanes T = r->batches[k].time;
  return lanes_select(T > 0, T / (T + fmax(t - r->time, 0)), T);
}

INLINE Means advanced(const Means *earlier, Lanes memory, Tensors stress) {
  const Tensors first = tensors_mix(memory, earlier->first, 1 - memory, stress);
  return (Means){first, tensors_mix(memory, earlier->second, 1 - memory, first)};
}

KERNEL static void commit_patch(Elements *e, Patch *patch, const void *time) {
  const Ringing *r = e->ringing;
  Lanes most = {0};
  for (size_t k = patch->first_batch; k < patch->end_batch; k++) {
    const Lanes memory = memory_of(r, k, *(const double *)time);
    Means *means = r->batches[k].points;
    for (int p = 0; p < TET10_POINTS; p++) {
      const Tensors now = e->stresses[k].stress[p];
      means[p] = advanced(&means[p], memory, now);
      const Tensors rough = tensors_sub(tensors_sub(now, means[p].first),
                                        tensors_sub(means[p].first, means[p].second));
      most = lanes_max(tensors_ddot(rough, rough), most);
    }
  }
  r->roughness[patch - e->patches.items] =
      sqrt(lanes_greatest(most)) / solid_impedance(patch->material);
}

void ringing_commit(Elements *e, double t) {
  Ringing *r = e->ringing;
  if (t == r->time)
    return;
  elements_each(e, commit_patch, &t);
  double roughness = 0;
  for (size_t p = 0; p < e->patches.count; p++)
    roughness = fmax(roughness, r->roughness[p]);
  r->limit = fmin(r->front, ROUGHNESS_MARGIN * roughness);
  r->time = t;
}

KERNEL void ringing_read(const Elements *e, const Patch *patch, size_t k, double t,
                         BatchStresses *stresses) {
  const Ringing *r = e->ringing;
  const double limit = r->limit * solid_impedance(patch->material);
  const Lanes memory = memory_of(r, k, t), one = lanes_all(1);
  for (int p = 0; p < TET10_POINTS; p++) {
    const Tensors now = e->stresses[k].stress[p];
    const Tensors change = tensors_sub(advanced(&r->batches[k].points[p], memory, now).second, now);
    const Lanes share = lanes_min(limit / lanes_sqrt(tensors_ddot(change, change)), one);
    stresses->stress[p] = tensors_mix(one, now, share, change);
  }
}
