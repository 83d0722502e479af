// Tests each corner node against its criterion of fracture, and splits those that fail.
#include "models/solid/fracture.h"

#include "models/solid/cohesion.h"
#include "models/solid/cuts.h"
#include "models/solid/notches.h"
#include "models/solid/separation.h"
#include "models/solid/stresses.h"

#include <stdlib.h>

// Nodes are tested after so many explicit steps. A crack needs more to cross a cell.
enum { STEPS_PER_LOOK = 8 };
#define DUE (1 - 1e-9) // Nodes this near their limits are split without a further event.
#define ALARM 0.5      // Below this share of a limit, a bound on the stress will do.
// A run is slow if a wave can cross the body so many times in it.
#define SLOW_RUN 1000.0
// A crack may end at nodes that have split already, with no bond left to mark its front. They split
// again at this many times the strength of a bond, which Griffith's load exceeds at a tip.
#define BLUNT_TIP 2.0

typedef struct {
  CutPlane plane;
  double used;      // The share of its limit that the node has reached.
  bool is_too_weak; // It is beyond the strength of the material, so any cut will do.
} Candidate;

struct Fracture {
  Elements *elements;
  Nodes *nodes;
  Notches *notches;
  bool has_strengths, has_thresholds;

  // Per node.
  Candidate *candidates;
  bool *is_tied, *is_on_front;
  bool *may_split; // It is indexed by the original node that a node stems from.
  size_t *rested;  // The round in which a neighbour was split.

  bool *sides; // Per cell, of the cut that is being planned.
  size_t round, ndue;
  double latest_look, latest_use, next_look;
};

Fracture *fracture_create(Elements *e) {
  Nodes *n = &e->stage->motion.nodes;
  const Cells *cells = &e->stage->cells;
  Fracture *f = ARENA_NEW(n->arena, Fracture, 1);
  *f = (Fracture){e,
                  n,
                  notches_create(e),
                  .candidates = ARENA_NEW(n->arena, Candidate, n->capacity),
                  .is_tied = ARENA_NEW(n->arena, bool, n->capacity),
                  .is_on_front = ARENA_NEW(n->arena, bool, n->capacity),
                  .may_split = ARENA_NEW(n->arena, bool, n->count),
                  .rested = ARENA_NEW(n->arena, size_t, n->capacity),
                  .sides = ARENA_NEW(n->arena, bool, cells->all.count),
                  .latest_look = NAN};
  e->cohesion = cohesion_create(e);
  for (const Hold *h = n->followers.items; h != n->followers.items + n->followers.count; h++)
    f->is_tied[h->node] = f->is_tied[n->leader[h->node]] = true;
  for (int c = 0; c < (int)cells->all.count; c++) {
    const SolidMaterial *material = elements_material(e, c);
    f->has_strengths |= isfinite(material->law.tensile_strength);
    f->has_thresholds |= isfinite(material->separation_threshold);
    for (int k = 0; isfinite(material->fracture_energy) && k < 4; k++) {
      const int node = cells->all.items[c].corners[k];
      f->may_split[node] = !f->is_tied[node] && !n->is_driven[node];
    }
  }
  return f;
}

static bool may_split(const Fracture *f, size_t node) {
  return f->may_split[f->nodes->origin[node]];
}

KERNEL static void weigh_separations(void *fracture, const Share *share) {
  const Fracture *f = fracture;
  for (size_t i = share->first; i < share->end; i++) {
    Candidate *c = &f->candidates[i];
    if (may_split(f, i))
      c->used = separation_weigh(f->elements, (int)i, &c->plane.normal);
  }
}

static double mean_volume(const Elements *e, int node) {
  const IndexRange star = e->stars[node];
  double volume = 0;
  for (int i = star.first; i < star.first + star.count; i++)
    volume += elements_volume(e, e->cells_of[i]);
  return volume / star.count;
}

// The stress at a tip is nearly the same along the crack as across it. Its mean over the cells
// round the tip is not.
INLINE Vec3 normal_at_tip(const Elements *e, int node) {
  const IndexRange star = e->stars[node];
  Mat3 sum = {0};
  for (int i = star.first; i < star.first + star.count; i++) {
    const CellPlace at = elements_place(e, e->cells_of[i]);
    const BatchStresses *own = &e->stresses[at.batch];
    for (int p = 0; p < TET10_POINTS; p++)
      sum = add(sum, scaled(own->volumes[p][at.lane], tensors_lane(&own->stress[p], at.lane)));
  }
  const SymMat3 mean = sym_of(sum);
  return sym_eigenvector(&mean, sym_eigenvalues(&mean)[0]);
}

// The greatest principal stress; or if that is well below the limit, a close bound on it.
INLINE double tension_of(Mat3 stress, double limit) {
  const double bound = trace(stress) / 3 + sqrt(2.0 / 3 * ddot(dev(stress), dev(stress)));
  return bound < ALARM * limit ? bound : sym_eigenvalues((SymMat3[]){sym_of(stress)})[0];
}

// The share of its limit that the tip of a crack or a notch uses. A notch must pass the test of a
// front as well as that of energy, so one that is pressed shut starts no crack. The crack that
// would start there is about Irwin's length.
INLINE double weigh_tip(const Fracture *f, int node, const SolidMaterial *material, Mat3 stress) {
  const double volume = mean_volume(f->elements, node), limit = cohesion_strength(material, volume);
  if (f->is_on_front[node])
    return tension_of(stress, limit) / limit;
  if (f->nodes->is_on_crack[node])
    return tension_of(stress, BLUNT_TIP * limit) / (BLUNT_TIP * limit);
  notches_project(f->notches, node, &stress);
  const double used = tension_of(stress, limit) / limit;
  if (used < ALARM)
    return used;
  const Material *m = &material->law;
  const double length =
      m->young_modulus * material->fracture_energy / (m->tensile_strength * m->tensile_strength);
  const double rate = notches_release_rate(f->notches, node, length / cbrt(6 * volume));
  return fmin(used, sqrt(rate / material->fracture_energy));
}

// Raises the candidate's share to that of one of the node's materials.
INLINE void weigh_stress(const Fracture *f, int node, const SolidMaterial *material, Candidate *c) {
  NodeStress at;
  stresses_at(f->elements, node, material, &at);
  const double strength = material->law.tensile_strength;
  const double tension = tension_of(at.stress, strength);
  const bool is_at_tip =
      f->is_on_front[node] || f->nodes->is_on_crack[node] || notches_have(f->notches, node);
  const double of_tip = is_at_tip ? weigh_tip(f, node, material, at.stress) : 0;
  const double used = fmax(tension / strength, of_tip);
  if (!(used > c->used))
    return;
  *c = (Candidate){{.node = node, .is_smoothed = true}, used, tension >= DUE * strength};
  if (used >= DUE && of_tip >= DUE)
    c->plane.normal = normal_at_tip(f->elements, node);
  else if (used >= DUE)
    c->plane.normal = sym_eigenvector((SymMat3[]){sym_of(at.stress)}, tension);
}

KERNEL static void weigh_node(const Fracture *f, int node) {
  const Elements *e = f->elements;
  const IndexRange span = e->slot_spans[node];
  const SolidMaterial *latest = NULL;
  for (int i = span.first; i < span.first + span.count; i++) {
    const SolidMaterial *material = e->slot_materials.items[e->slots_of[i]];
    if (material != latest && isfinite(material->law.tensile_strength))
      weigh_stress(f, node, material, &f->candidates[node]);
    latest = material;
  }
}

// Notches share their sums, so they are left to one thread.
static void weigh_stresses(void *fracture, const Share *share) {
  const Fracture *f = fracture;
  for (size_t i = share->first; i < share->end; i++)
    if (may_split(f, i) && !notches_have(f->notches, (int)i))
      weigh_node(f, (int)i);
}

static void weigh_all(Fracture *f) {
  const size_t count = f->nodes->count;
  for (size_t i = 0; i < count; i++)
    f->candidates[i] = (Candidate){.plane.node = (int)i};
  if (f->has_thresholds) {
    separation_screen(f->elements);
    nodes_each(f->nodes, weigh_separations, f);
  }
  if (!f->has_strengths)
    return;
  stresses_extrapolate(f->elements);
  cohesion_find_fronts(f->elements->cohesion, f->is_on_front);
  nodes_each(f->nodes, weigh_stresses, f);
  notches_renew(f->notches);
  for (size_t i = 0; i < count; i++)
    if (may_split(f, i) && notches_have(f->notches, (int)i))
      weigh_node(f, (int)i);
}

static bool can_cut(Fracture *f, Candidate *c) {
  if (cut_plan(f->elements, &c->plane, f->sides))
    return true;
  c->plane.is_smoothed = false;
  return c->is_too_weak && cut_plan(f->elements, &c->plane, f->sides);
}

// Brings the nodes that are due, and can be cut, to the front of the candidates.
static double look(Fracture *f) {
  double most = 0;
  f->ndue = 0;
  if (elements_observe(f->elements))
    return 0;
  weigh_all(f);
  for (Candidate *c = f->candidates; c < f->candidates + f->nodes->count; c++) {
    if (c->used >= DUE && !can_cut(f, c))
      continue;
    most = c->used > most ? c->used : most;
    if (c->used >= DUE)
      f->candidates[f->ndue++] = *c;
  }
  return most;
}

static double last_time(const MeshStage *stage) {
  return stage->layout->stored_times[stage->layout->nstored_times - 1];
}

// The first crack is watched for at every step once it is near, and its moment is interpolated.
double fracture_assess(Fracture *f, double t) {
  MeshStage *stage = f->elements->stage;
  if (!stage->motion.is_marched)
    return look(f);
  if (t < f->next_look && t < last_time(stage))
    return 0;
  const double used = look(f), step = stage->motion.step;
  const double rate = (used - f->latest_use) / (t - f->latest_look); // NaN at the first look.
  if (used >= DUE && isnan(stage->fracture_time))
    stage->fracture_time = rate > 0 ? t - fmax(used - 1, 0) / rate : t;
  const bool is_far = used + 2 * STEPS_PER_LOOK * step * fabs(rate) < 1;
  f->next_look = t + (stage->nbroken || is_far ? STEPS_PER_LOOK - 0.5 : 0) * step;
  f->latest_look = t;
  f->latest_use = used;
  return used;
}

static int compare_candidates(const void *first, const void *second) {
  const Candidate *a = first, *b = second;
  return a->used != b->used ? (a->used < b->used ? 1 : -1) : a->plane.node - b->plane.node;
}

// The most loaded go first, and their neighbours must be weighed again.
static void split_round(Fracture *f, double t, Particle *state) {
  Elements *e = f->elements;
  size_t count = 0;
  qsort(f->candidates, f->ndue, sizeof *f->candidates, compare_candidates);
  f->round++;
  for (const Candidate *c = f->candidates; c < f->candidates + f->ndue; c++) {
    const IndexRange star = e->stars[c->plane.node];
    if (f->rested[c->plane.node] == f->round || !cut_plan(e, &c->plane, f->sides))
      continue;
    for (int i = 4 * star.first; i < 4 * (star.first + star.count); i++)
      f->rested[e->stage->cells.all.items[e->cells_of[i / 4]].corners[i % 4]] = f->round;
    cut_make(e, &c->plane, f->sides, f->is_tied, state);
    count++;
  }
  f->ndue = 0;
  stage_count_breaks(e->stage, count, t);
  elements_arrange(e);
  cohesion_arrange(e->cohesion);
}

// A body that snaps rings, and BDF would follow that for thousands of periods. So in a slow run it
// gets the viscosity that stops it within a few. No slow stress or rigid motion feels that.
// It replaces the automatic damping of contact, which is made for the slow speed and far too hard.
static void damp_ringing(Elements *e, double duration) {
  for (const Patch *p = e->patches.items; p < e->patches.items + e->patches.count; p++) {
    SolidMaterial *material = (SolidMaterial *)p->material; // It belongs to this case.
    const double transit =
        e->stage->sizes[p->body] * sqrt(material->density / material->law.young_modulus);
    if (isinf(material->fracture_energy) || duration < SLOW_RUN * transit)
      continue;
    material->damping_time = fmax(material->damping_time, transit / 2);
    e->stage->motion.collider.law.damping = given_or(e->stage->params->contact.damping, 0);
  }
}

// Explicit steps follow each round, in which the neighbours may unload. BDF needs a state in which
// nothing is due.
void fracture_break(Fracture *f, double t, Particle *state) {
  MeshStage *stage = f->elements->stage;
  const size_t before = stage->nbroken;
  if (!stage->motion.is_marched)
    while (look(f) >= DUE)
      split_round(f, t, state);
  else if (f->ndue)
    split_round(f, t, state);
  if (stage->nbroken == before)
    return;
  if (!before && !stage->motion.is_marched)
    damp_ringing(f->elements, last_time(stage));
  f->next_look = t + (STEPS_PER_LOOK - 0.5) * stage->motion.step;
  cells_find_surface(&stage->cells, t);
  collider_arrange(&stage->motion.collider, &stage->cells, t);
}
