// Solves frictionless contact by an active-set method.
//
// Each node and obstacle has a slack, gap + n.u, and a force. Neither is negative, and one is zero.
// Which nodes touch is found by trials, each of which solves only the small system of their
// flexibilities. At first all that are wrong change at once. If that stalls, the method of Lawson
// and Hanson takes over, in which the energy always falls.
//
// Rigid motions that the regions leave free are tied by weak springs, whose anchors then follow the
// body until they carry nothing. So a motion that nothing drives or resists stays zero.
#include "models/elastostatic/contact.h"

#include "models/elastostatic/rounding.h"
#include "physics/linalg/compare.h"

#include <float.h>
#include <stdlib.h>

// A trial may always add FEWEST_ADDED contacts. After PATIENCE trials without progress, the method
// of Lawson and Hanson takes over.
enum { FEWEST_ADDED = 8, PATIENCE = 12, MAX_TRIALS = 2000, MAX_ANCHORINGS = 12 };
#define TOLERANCE 1e-11 // It is relative to the greatest displacement or force.
#define WEAK 1e-6       // The stiffness of the weak springs, as a share of the body's own.
// A node cannot yield to an obstacle if supports leave less than this of the normal free.
#define HELD 1e-8

static const char no_set[] = "no set of touching nodes was found; do two obstacles coincide?";

typedef struct {
  Structure *structure;
  const ElasticSetup *setup;
  Arena *arena;
  size_t count;
  NodalContact *candidates;
  // The slacks without contact, and those of the latest trial.
  double *unloaded, *slacks;
  // For each candidate that has been tried, how a unit force there changes all slacks.
  double **influences;
  bool *is_active;
  double reach; // The greatest displacement under the loads alone.

  // The components of these are along the free motions.
  double *mobilities; // [free motion][candidate]
  // The motion is measured from the anchor, so that it keeps its digits.
  RigidMode loads, anchor, motion;
  double spring;
} ActiveSet;

static RigidMode along_free(const ElasticSetup *s, RigidMode wrench) {
  RigidMode parts = {0};
  for (size_t q = 0; q < s->nfree; q++)
    parts.at[q] = rigid_dot(s->free[q], wrench);
  return parts;
}

static Objection list_candidates(ActiveSet *c, double t, const double *u) {
  const ElasticSetup *s = c->setup;
  const size_t nnodes = s->body->nnodes, most = nnodes * s->scene->obstacles.count;
  const Vec3 *held = held_directions(s, c->arena);
  for (size_t dof = 0; dof < s->body->ndofs; dof++)
    c->reach = greater(c->reach, fabs(u[dof]));
  c->candidates = ARENA_NEW(c->arena, NodalContact, most);
  c->unloaded = ARENA_NEW(c->arena, double, most);
  for (size_t i = 0; i < most; i++) {
    NodalContact touch = {.node = i % nnodes, .obstacle = i / nnodes};
    touch.gap = setup_gap(s, touch.obstacle, touch.node, t, &touch.normal);
    touch.sector = sector_against(s->body, touch.node, &touch.normal);
    const double slack = touch.gap + dot(touch.normal, vec3_load(u + 3 * touch.node));
    if (norm((1 - held[touch.node]) * touch.normal) > HELD) {
      c->candidates[c->count] = touch;
      c->unloaded[c->count++] = slack;
    } else if (slack < -TOLERANCE * s->body->size) {
      return "an obstacle runs into a node that is held";
    }
  }
  c->slacks = ARENA_NEW(c->arena, double, c->count);
  c->influences = ARENA_NEW(c->arena, double *, c->count);
  c->is_active = ARENA_NEW(c->arena, bool, c->count);
  c->mobilities = ARENA_NEW(c->arena, double, c->count * s->nfree);
  for (size_t i = 0; s->nfree && i < c->count; i++) {
    const NodalContact *touch = &c->candidates[i];
    const RigidMode parts =
        along_free(s, wrench_of(s->body, body_vertex(s->body, touch->node), touch->normal));
    for (size_t q = 0; q < s->nfree; q++)
      c->mobilities[q * c->count + i] = parts.at[q];
  }
  return NULL;
}

static void add_response(Structure *st, const NodalContact *touch, double force, size_t length,
                         double *response) {
  for (size_t k = 0; k < 3; k++)
    if (touch->normal[k] != 0)
      dense_add(length, force * touch->normal[k], st->columns[3 * touch->sector + k], response);
}

static bool fetch_columns(ActiveSet *c, size_t nactive, const size_t *active, Arena *scratch) {
  size_t count = 0, *numbers = ARENA_NEW(scratch, size_t, 3 * nactive);
  for (size_t i = 0; i < nactive; i++)
    for (size_t k = 0; k < 3; k++)
      if (c->candidates[active[i]].normal[k] != 0)
        numbers[count++] = 3 * c->candidates[active[i]].sector + k;
  return restraints_fetch_columns(c->structure, count, numbers);
}

KERNEL static const double *influence_of(ActiveSet *c, size_t j, double *u) {
  if (!c->influences[j]) {
    const size_t n = c->setup->body->ndofs;
    add_response(c->structure, &c->candidates[j], 1, n, memset(u, 0, n * sizeof *u));
    c->influences[j] = ARENA_NEW(c->arena, double, c->count);
    for (size_t i = 0; i < c->count; i++)
      c->influences[j][i] = dot(c->candidates[i].normal, vec3_load(u + 3 * c->candidates[i].node));
  }
  return c->influences[j];
}

// Closes the slacks of the active candidates, and balances the free motions.
static Objection try_active(ActiveSet *c, Arena *scratch) {
  const ElasticSetup *s = c->setup;
  size_t k = 0, *active = ARENA_NEW(scratch, size_t, c->count);
  for (size_t i = 0; i < c->count; c->candidates[i++].force = 0)
    if (c->is_active[i])
      active[k++] = i;
  if (!fetch_columns(c, k, active, scratch))
    return rounding_objection;
  const size_t size = k + s->nfree;
  double *matrix = ARENA_NEW(scratch, double, size *size), *x = ARENA_NEW(scratch, double, size);
  double *u = ARENA_NEW(scratch, double, s->body->ndofs);
  for (size_t b = 0; b < k; b++) {
    const double *influence = influence_of(c, active[b], u);
    for (size_t a = 0; a < k; a++)
      matrix[b * size + a] = influence[active[a]];
    for (size_t q = 0; q < s->nfree; q++)
      matrix[b * size + k + q] = matrix[(k + q) * size + b] =
          c->mobilities[q * c->count + active[b]];
    x[b] = -c->unloaded[active[b]];
  }
  for (size_t q = 0; q < s->nfree; q++) {
    matrix[(k + q) * (size + 1)] = -c->spring;
    x[k + q] = -c->loads.at[q];
  }
  DenseLu lu;
  if (!dense_factor(&lu, size, matrix, scratch))
    return no_set;
  dense_solve(&lu, 1, x);
  memcpy(c->motion.at, x + k, s->nfree * sizeof *x);
  memcpy(c->slacks, c->unloaded, c->count * sizeof *x);
  dense_multiply_add(c->count, s->nfree, c->mobilities, x + k, c->slacks);
  for (size_t b = 0; b < k; b++) {
    c->candidates[active[b]].force = x[b];
    dense_add(c->count, x[b], c->influences[active[b]], c->slacks);
  }
  return NULL;
}

static double length_of(RigidMode a) {
  return sqrt(rigid_dot(a, a));
}

static double total_force(const ActiveSet *c) {
  double sum = 0;
  for (size_t i = 0; i < c->count; i++)
    sum += fabs(c->candidates[i].force);
  return sum;
}

static double displacement_scale(const ActiveSet *c) {
  return c->reach + length_of(c->motion) + 1e-4 * length_of(c->anchor); // only its rounding counts
}

// A force below this counts as zero.
static double least_force(const ActiveSet *c) {
  return 1e-3 * TOLERANCE * (total_force(c) + c->setup->body->size * displacement_scale(c));
}

// Adds the penetrating nodes to the active set, the deepest first. It at most doubles the set,
// since each new node costs a solve. Returns how many penetrate.
static size_t hold_overlaps(ActiveSet *c, Arena *scratch) {
  const double depth = -TOLERANCE * (displacement_scale(c) + total_force(c) / c->setup->body->size);
  KeyedIndex *overlaps = ARENA_NEW(scratch, KeyedIndex, c->count);
  size_t noverlaps = 0, nactive = 0;
  for (size_t i = 0; i < c->count; i++) {
    nactive += c->is_active[i];
    if (!c->is_active[i] && c->slacks[i] < depth)
      overlaps[noverlaps++] = (KeyedIndex){c->slacks[i], (int)i};
  }
  qsort(overlaps, noverlaps, sizeof *overlaps, compare_keyed); // The deepest come first.
  for (size_t i = 0; i < noverlaps && (i < FEWEST_ADDED || i < nactive); i++)
    c->is_active[overlaps[i].index] = true;
  return noverlaps;
}

// The inner step of Lawson and Hanson. It moves `forces`, none of which is tensile, towards those
// of the trial until one vanishes, and releases that node. If `forces` are all zero, it releases
// every node that is in tension. Returns how many the trial has in tension.
static size_t free_pulled(ActiveSet *c, double *forces) {
  const double pull = -least_force(c);
  double share = 1;
  size_t npulled = 0;
  for (size_t i = 0; i < c->count; i++)
    if (c->candidates[i].force < pull)
      share = fmin(share, forces[i] / (forces[i] - c->candidates[i].force));
  for (size_t i = 0; i < c->count; i++) {
    const double trial = c->candidates[i].force;
    npulled += trial < pull;
    if (trial < pull && forces[i] / (forces[i] - trial) <= share)
      c->is_active[i] = false;
    forces[i] = c->is_active[i] ? fmax(forces[i] + share * (trial - forces[i]), 0) : 0;
  }
  return npulled;
}

static Objection find_touches(ActiveSet *c) {
  SCOPED Arena scratch = {0};
  double *forces = ARENA_NEW(c->arena, double, c->count);
  size_t nwrong = SIZE_MAX, fewest = SIZE_MAX;
  for (int trial = 0, stalls = 0; nwrong && trial < MAX_TRIALS; trial++) {
    const Objection objection = try_active(c, &scratch);
    if (objection)
      return objection;
    const bool is_bold = stalls < PATIENCE;
    nwrong = free_pulled(c, is_bold ? ARENA_NEW(&scratch, double, c->count) : forces);
    if (is_bold || !nwrong)
      nwrong += hold_overlaps(c, &scratch);
    stalls = is_bold && nwrong < fewest ? 0 : stalls + 1;
    fewest = nwrong < fewest ? nwrong : fewest;
    arena_reset(&scratch);
  }
  return nwrong ? no_set : NULL;
}

static Objection settle(ActiveSet *c, double load_scale) {
  double before = INFINITY;
  for (int i = 0; i < MAX_ANCHORINGS; i++) {
    const Objection objection = find_touches(c);
    const double stretch = length_of(c->motion), carried = c->spring * stretch;
    if (objection || carried <= 10 * TOLERANCE * (load_scale + total_force(c)) ||
        stretch <= DBL_EPSILON * length_of(c->anchor))
      return objection;
    c->anchor = rigid_add(c->anchor, 1, c->motion);
    dense_multiply_add(c->count, c->setup->nfree, c->mobilities, c->motion.at, c->unloaded);
    // Convergence is slow across a gap or on a slender body, so the springs are weakened there.
    c->spring *= carried > before / 100 ? 1e-3 : 1;
    before = carried;
  }
  return "the body is not held: the loads take it off the obstacles";
}

Objection elastic_contact_solve(Structure *st, double t, double share, const Resultant *loads,
                                double *response, ContactSolution *contact) {
  const ElasticSetup *s = &st->setup;
  SCOPED Arena scratch = {0};
  ActiveSet c = {st, s, &scratch, .spring = WEAK * s->body->size};
  c.loads = rigid_add(c.loads, share, along_free(s, loads->wrench));
  for (size_t q = 0; q < s->nfree; q++)
    if (fabs(c.loads.at[q]) <
        0.01 * TOLERANCE * share * loads->scale) // else rounding drives the motion
      c.loads.at[q] = 0;
  Objection objection = list_candidates(&c, t, response);
  if (!objection)
    objection = settle(&c, share * loads->scale);
  *contact = (ContactSolution){.touches = contact->touches};
  const double least = least_force(&c);
  for (size_t i = 0; !objection && i < c.count; i++)
    if (c.candidates[i].force > least) {
      contact->touches[contact->ntouches++] = c.candidates[i];
      add_response(st, &c.candidates[i], c.candidates[i].force, st->restraints->length, response);
    }
  for (size_t q = 0; q < s->nfree; q++)
    contact->motion = rigid_add(contact->motion, c.anchor.at[q] + c.motion.at[q], s->free[q]);
  return objection;
}
