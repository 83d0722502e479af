// The tangent stiffness and damping of the elements, for Newton's method and for export.
//
// The matrices are those of small strains on the present shape, with the mean stiffening of large
// ones. They are never negative. What they leave out slows Newton's method a little, and does not
// change where it ends.
#include "models/solid/tangent.h"

#include "models/solid/batch.h"
#include "models/solid/cohesion.h"

// Times the point's volume, a strain e gives the stress hooke(shear, bulk, e) - (flow : e) flow.
typedef struct {
  Mats duals;
  Lanes shear, bulk;
  Lanes weight; // The whole element adds the energy (SUM weight tr e)^2 / 2.
  Tensors flow; // It is set only in materials that yield.
} PointSlopes;

typedef struct {
  double of_stiffness, of_damping;
  const Vec3 *x;
  size_t stride;
  Lanes *slots;
} Product;

typedef struct Tangent {
  PointSlopes (*slopes)[TET10_POINTS]; // Per batch.
  Product chosen;
} Tangent;

// At the latest evaluation.
INLINE Tensors back_stress_at(const Elements *e, const Material *m, size_t k, int p,
                              const Deformation *F) {
  return m->kinematic_hardening > 0 ? finite_kinematic_stress(&e->trial_back[k].points[p], F)
                                    : (Tensors){0};
}

// The return takes a share of the shear modulus across the direction of flow, and more along it.
// The recovery of the back stress X also turns that direction. That term is not symmetric, and is
// left out.
INLINE void soften(const SolidMaterial *material, Lanes before, Lanes reached, Tensors deviator,
                   Tensors X, PointSlopes *s) {
  const Material *m = &material->law;
  const double G = material->shear, C = m->kinematic_hardening, gamma = m->kinematic_recovery;
  const Lanes gain = reached - before, drop = 3 * G * gain, zero = {0};
  const Lanes radius = hardening_flow_stress(m, reached);
  const Tensors direction = tensors_mix(zero + 1, deviator, zero - 1 / G, X);
  const Lanes slope =
      hardening_slope(m, reached) + (C - 1.5 * gamma * G * tensors_ddot(direction, X) / radius);
  const Lanes across = drop / (radius + drop + C * hardening_decay(gamma, gain).integral);
  const Lanes radial = 2 * s->shear * (3 * G / (3 * G + lanes_max(slope, zero)) - across);
  const Lanes size = lanes_sqrt(lanes_max(radial, zero) / tensors_ddot(direction, direction));
  s->flow = tensors_scaled(lanes_select(gain > 0, size, zero), direction);
  s->shear *= 1 - across;
}

KERNEL static void find_patch_slopes(Elements *e, Patch *patch, const void *history) {
  const SolidMaterial *material = patch->material;
  for (size_t k = patch->first_batch; k < patch->end_batch; k++) {
    const TetBatch *batch = &e->batches.items[k];
    const FiniteJ2 *reached = ((const BatchHistory *)history)[k].points;
    PointSlopes *s = e->tangent->slopes[k];
    PointVectors tangents;
    batch_gather(batch, &e->stage->motion.nodes.now->x, 2, &tangents);
    const BulkModuli bulk = batch_bulk(material, batch, &e->committed[k]);
    Lanes volume = {0};
    for (int p = 0; p < TET10_POINTS; p++) {
      const Deformation F = point_deformation(batch, &tangents, p);
      const Distortion b = finite_j2_distortion(&reached[p], &F);
      s[p].duals = F.duals;
      s[p].shear = batch->volumes[p] * material->shear * b.mean;
      s[p].bulk = batch->volumes[p] * bulk.point * finite_j2_stiffening(F.J);
      volume += s[p].weight = batch->volumes[p] * F.J;
      if (!isinf(material->law.yield_stress))
        soften(material, e->committed[k].points[p].plastic_strain, reached[p].plastic_strain,
               b.deviator, back_stress_at(e, &material->law, k, p, &F), &s[p]);
    }
    const Lanes rest = points_sum(batch->volumes);
    const Lanes root = lanes_sqrt(bulk.mean * finite_j2_stiffening(volume / rest) * rest);
    for (int p = 0; p < TET10_POINTS; p++)
      s[p].weight *= lanes_select(rest > 0, root / volume, rest);
  }
}

void tangent_find_slopes(Elements *e, const BatchHistory *reached) {
  Arena *arena = e->stage->motion.nodes.arena;
  if (!e->tangent) {
    e->tangent = ARENA_NEW(arena, Tangent, 1);
    e->tangent->slopes = arena_alloc(arena, e->batches.count, sizeof *e->tangent->slopes);
  }
  elements_each(e, find_patch_slopes, reached);
}

typedef struct {
  Lanes shear, bulk;
} Moduli;

INLINE Moduli chosen_moduli(const SolidMaterial *material, const Product *chosen,
                            const PointSlopes *s, Lanes volume) {
  const double viscous = chosen->of_damping * material->damping_time;
  return (Moduli){chosen->of_stiffness * s->shear + viscous * material->shear * volume,
                  chosen->of_stiffness * s->bulk + viscous * material->viscous_bulk * volume};
}

INLINE void apply_to_batch(const Elements *e, const SolidMaterial *material, size_t k,
                           const Product *chosen, PointVectors *vectors, NodeVectors *forces) {
  const PointSlopes *s = e->tangent->slopes[k];
  Tensors strains[TET10_POINTS];
  Lanes swelling = {0};
  for (int p = 0; p < TET10_POINTS; p++) {
    strains[p] = point_strain_of(vectors, p, s[p].duals);
    swelling += s[p].weight * tensors_trace(strains[p]);
  }
  for (int p = 0; p < TET10_POINTS; p++) {
    const Moduli moduli = chosen_moduli(material, chosen, &s[p], e->batches.items[k].volumes[p]);
    Tensors load = tensors_shifted(point_hooke(moduli.shear, moduli.bulk, strains[p]),
                                   chosen->of_stiffness * swelling * s[p].weight);
    if (!isinf(material->law.yield_stress))
      load = tensors_add(
          load,
          tensors_scaled(-chosen->of_stiffness * tensors_ddot(s[p].flow, strains[p]), s[p].flow));
    point_set_forces(vectors, p, s[p].duals, load);
  }
  batch_integrate(vectors, forces);
}

KERNEL static void apply_to_patch(Elements *e, Patch *patch, const void *product) {
  const SolidMaterial material = *patch->material;
  const Product chosen = *(const Product *)product;
  patch_clear(patch, chosen.slots);
  for (size_t k = patch->first_batch; k < patch->end_batch; k++) {
    PointVectors vectors;
    NodeVectors forces;
    batch_gather(&e->batches.items[k], chosen.x, chosen.stride, &vectors);
    apply_to_batch(e, &material, k, &chosen, &vectors, &forces);
    batch_scatter(&e->batches.items[k], &forces, chosen.slots);
  }
}

const Lanes *tangent_apply(Elements *e, double of_stiffness, double of_damping, const Vec3 *x,
                           size_t stride) {
  const Product product = {of_stiffness, of_damping, x, stride, e->spare[2].items};
  elements_each(e, apply_to_patch, &product);
  return product.slots;
}

INLINE Tensors square_of(Vecs a) {
  return tensors_of(mats_outer(a, a));
}

// The block of node a with itself.
INLINE Tensors own_block(const Elements *e, const SolidMaterial *material, size_t k, int a) {
  const Product *chosen = &e->tangent->chosen;
  const Lanes of_stiffness = lanes_all(chosen->of_stiffness), one = lanes_all(1);
  Tensors block = {0};
  Vecs mean = {0};
  for (int p = 0; p < TET10_POINTS; p++) {
    const PointSlopes *s = &e->tangent->slopes[k][p];
    const Moduli moduli = chosen_moduli(material, chosen, s, e->batches.items[k].volumes[p]);
    const Vecs g = mats_apply(mats_transpose(s->duals), vecs_all(tet10_slopes(a, tet10_point(p))));
    block = tensors_mix(one, block, moduli.bulk + 1.0 / 3 * moduli.shear, square_of(g));
    block = tensors_shifted(block, moduli.shear * vecs_dot(g, g));
    if (!isinf(material->law.yield_stress))
      block =
          tensors_mix(one, block, -of_stiffness, square_of(mats_apply(tensors_full(s->flow), g)));
    mean = vecs_mix(one, mean, s->weight, g);
  }
  return tensors_mix(one, block, of_stiffness, square_of(mean));
}

KERNEL static void sum_patch_blocks(Elements *e, Patch *patch, UNUSED const void *context) {
  patch_clear(patch, e->spare[0].items);
  patch_clear(patch, e->spare[1].items);
  for (size_t k = patch->first_batch; k < patch->end_batch; k++)
    for (int a = 0; a < TET10_NODES; a++)
      batch_add_tensor(e, &e->batches.items[k], a, own_block(e, patch->material, k, a),
                       lanes_all(0), lanes_all(0));
}

void tangent_prepare_blocks(void *elements, const Linearisation *chosen) {
  Elements *e = elements;
  tangent_find_slopes(e, chosen->shift ? e->trial : e->committed);
  e->tangent->chosen =
      (Product){.of_stiffness = chosen->of_stiffness, .of_damping = chosen->of_damping};
  elements_each(e, sum_patch_blocks, NULL);
  if (chosen->shift)
    tangent_apply(e, chosen->of_damping, 0, &chosen->shift->x, 2);
}

KERNEL void tangent_linearise(void *elements, const Share *share, const Linearisation *chosen) {
  const Elements *e = elements;
  for (size_t i = share->first; i < share->end; i++) {
    chosen->blocks[i].diagonal += elements_sum(e, e->spare[0].items, i);
    chosen->blocks[i].off += elements_sum(e, e->spare[1].items, i);
    if (chosen->shift)
      chosen->forces[i] -= elements_sum(e, e->spare[2].items, i);
  }
  if (e->cohesion)
    cohesion_linearise(e->cohesion, share, chosen);
}

void tangent_prepare_product(void *elements, const Vec3 *x) {
  Elements *e = elements;
  tangent_apply(e, e->tangent->chosen.of_stiffness, e->tangent->chosen.of_damping, x, 1);
}

KERNEL void tangent_multiply(void *elements, const Share *share, const Vec3 *x, Vec3 *sum) {
  const Elements *e = elements;
  for (size_t i = share->first; i < share->end; i++)
    sum[i] += elements_sum(e, e->spare[2].items, i);
  if (e->cohesion)
    cohesion_multiply(e->cohesion, share, e->tangent->chosen.of_stiffness, x, 1, sum);
}

// A single point may turn this many times as far as the mean. Each node that joins a contact turns
// the stresses beside it, and would otherwise set the steps of the whole body.
#define LOCAL_TURNS 10.0

typedef struct {
  Lanes elastic; // A limit may bind a step late, so this goes half of the way to the yield surface.
  Lanes turning; // In this time the stress would turn by one radian on that surface.
} PointTimes;

// Here s is the deviator of the stress less the back stress X, and r is its elastic rate.
INLINE PointTimes times_at(const SolidMaterial *material, const FiniteJ2 *state,
                           const Deformation *F, Tensors X, Tensors strain_rate) {
  const Lanes G = lanes_all(material->shear), zero = {0};
  const Tensors s = tensors_sub(tensors_scaled(G, finite_j2_distortion(state, F).deviator), X);
  const Tensors r = tensors_scaled(2 * G, tensors_dev(strain_rate));
  const Lanes radius = sqrt(2.0 / 3) * hardening_flow_stress(&material->law, state->plastic_strain);
  const Lanes ss = tensors_ddot(s, s), sr = tensors_ddot(s, r), rr = tensors_ddot(r, r);
  const Lanes sideways = lanes_sqrt(lanes_max(rr - lanes_select(ss > 0, sr * sr / ss, zero), zero));
  return (PointTimes){(radius - lanes_sqrt(ss)) / (2 * lanes_sqrt(rr)), radius / sideways};
}

KERNEL double tangent_longest_step(const Elements *e, double angle) {
  const Particle *now = e->stage->motion.nodes.now;
  const Lanes zero = {0};
  Lanes longest = lanes_all(INFINITY), volume = zero, rates = zero;
  for (const Patch *patch = e->patches.items; patch < e->patches.items + e->patches.count;
       patch++) {
    if (isinf(patch->material->law.yield_stress))
      continue;
    for (size_t k = patch->first_batch; k < patch->end_batch; k++) {
      PointVectors tangents, velocities;
      batch_gather(&e->batches.items[k], &now->x, 2, &tangents);
      batch_gather(&e->batches.items[k], &now->v, 2, &velocities);
      for (int p = 0; p < TET10_POINTS; p++) {
        const Deformation F = point_deformation(&e->batches.items[k], &tangents, p);
        const Tensors X = back_stress_at(e, &patch->material->law, k, p, &F);
        const PointTimes times = times_at(patch->material, &e->trial[k].points[p], &F, X,
                                          point_strain_of(&velocities, p, F.duals));
        const Lanes local = LOCAL_TURNS * angle * times.turning;
        longest = lanes_min(lanes_max(times.elastic, local), longest);
        const Mask may_flow = (times.elastic < local) & (local < INFINITY);
        const Lanes own = e->batches.items[k].volumes[p];
        volume += lanes_select(may_flow, own, zero);
        rates +=
            lanes_select(may_flow, own / lanes_max(times.elastic, angle * times.turning), zero);
      }
    }
  }
  return fmin(-lanes_greatest(-longest), lanes_sum(volume) / lanes_sum(rates));
}

// Each column of an element's matrix is its response to a unit motion of one node.
KERNEL static void list_batch(const Elements *e, const Patch *patch, size_t k, BlockVisitor *visit,
                              void *context) {
  const TetBatch *batch = &e->batches.items[k];
  for (int b = 0; b < TET10_NODES; b++) {
    NodeVectors columns[3] = {0};
    for (int j = 0; j < 3; j++) {
      PointVectors vectors;
      columns[j].of[j][b] = lanes_all(1);
      batch_differentiate(&columns[j], &vectors);
      apply_to_batch(e, patch->material, k, &e->tangent->chosen, &vectors, &columns[j]);
    }
    for (int lane = 0; lane < LANES && batch->volumes[0][lane] > 0; lane++)
      for (int a = 0; a < TET10_NODES; a++) {
        Mat3 block;
        for (int i = 0; i < 3; i++)
          block.row[i] =
              vec3(columns[0].of[i][a][lane], columns[1].of[i][a][lane], columns[2].of[i][a][lane]);
        visit(context, batch->nodes[a][lane], batch->nodes[b][lane], &block);
      }
  }
}

void tangent_list_blocks(const Elements *e, BlockVisitor *visit, void *context) {
  for (const Patch *patch = e->patches.items; patch < e->patches.items + e->patches.count; patch++)
    for (size_t k = patch->first_batch; k < patch->end_batch; k++)
      list_batch(e, patch, k, visit, context);
}

typedef struct {
  EntryVisitor *visit;
  void *context;
} EntryLister;

static void list_entries(void *lister, int row, int column, const Mat3 *block) {
  const EntryLister *l = lister;
  for (size_t i = 0; i < 9; i++)
    l->visit(l->context, 3 * (size_t)row + i / 3, 3 * (size_t)column + i % 3,
             block->row[i / 3][i % 3]);
}

void tangent_list_matrix(Elements *e, MatrixKind kind, EntryVisitor *visit, void *context) {
  tangent_find_slopes(e, e->committed);
  e->tangent->chosen =
      (Product){.of_stiffness = kind == MATRIX_STIFFNESS, .of_damping = kind == MATRIX_DAMPING};
  tangent_list_blocks(e, list_entries, &(EntryLister){visit, context});
}
