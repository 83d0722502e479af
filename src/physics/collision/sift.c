// Chooses the contacts among the valid meetings of two shapes' features.
//
// Where one overlap could be undone in several directions, the shortest way counts, and hides the
// others. Meetings at one place are one contact. A held point has some advantage in both.
#include "physics/collision/manifold.h"

// In place of ALIKE, for a held point that is not the deepest of its patch.
#define UNLIKE 0.7
// The share of its depth by which a held point may be deeper than another way out.
#define ADVANTAGE 0.02
// The sine below which the crossing of sharp curves is vague.
#define SLIGHT 0.1

// Whether undoing the first overlap would undo the second. On convex shapes it always would.
static bool covers(const Manifold *m, const FeatureMeeting *at, const FeatureMeeting *other) {
  return manifold_is_behind(m, at, other, 0) && manifold_is_behind(m, at, other, 1);
}

static void sort_order(Manifold *m) {
  if (m->order.count > 1)
    qsort(m->order.items, m->order.count, sizeof *m->order.items, compare_keyed);
}

// Invalidates the points that this one covers, if their normals differ from its own by more than
// the angle with that cosine.
static void hide_behind(Manifold *m, const FeatureMeeting *at, size_t first, double cosine) {
  for (ManifoldPoint *p = m->points.items + first; p < m->points.items + m->points.count; p++) {
    const bool may_stay = p->held >= 0 && greatest_rise(&p->at) > STRICT_RISE;
    if (p->is_valid && dot(p->at.normal, at->normal) < (may_stay ? UNLIKE : cosine) &&
        covers(m, at, &p->at))
      p->is_valid = false;
  }
}

// A gap that is positive hides all behind it too, so a shape is never taken to have passed through
// a thin one that it lies beside. Once it does press on one, the far side is hidden at any depth.
static void hide_longer_ways(Manifold *m) {
  for (size_t i = 0; i < m->nheld; i++)
    hide_behind(m, &m->points.items[i].at, m->nheld, -0.5);
  m->order.count = 0;
  for (size_t i = 0; i < m->points.count; i++) {
    const ManifoldPoint *p = &m->points.items[i];
    if (!p->is_valid || greatest_rise(&p->at) > STRICT_RISE)
      continue;
    const double way =
        2 * m->size * (at_least(p->at.rise[0], 0) + at_least(p->at.rise[1], 0)) - p->at.gap;
    const double advantage = p->held < 0 ? 0 : ADVANTAGE * depth_of(p) + m->noise;
    *LIST_PUSH(m->pair->arena, m->order) = (KeyedIndex){way - advantage, (int)i};
  }
  sort_order(m);
  for (size_t k = 0; k < m->order.count; k++) {
    const ManifoldPoint *p = &m->points.items[m->order.items[k].index];
    if (p->is_valid)
      hide_behind(m, &p->at, 0, ALIKE);
  }
}

// A point from which a surface rises has a deeper neighbour. If it has none, its features have only
// passed beside each other.
static void drop_strays(Manifold *m) {
  ManifoldPoint *points = m->points.items;
  double deepest = 0;
  for (size_t i = 0; i < m->points.count; i++)
    if (i < m->nheld || (points[i].is_valid && (greatest_rise(&points[i].at) <= STRICT_RISE ||
                                                is_fixed_on_rim(&points[i].at))))
      deepest = at_least(depth_of(&points[i]), deepest);
  for (size_t i = m->nheld; i < m->points.count; i++)
    points[i].is_valid &= depth_of(&points[i]) <= 1.2 * deepest + HEAD_START * m->size;
}

INLINE double sharp_sine(const FeatureMeeting *at) {
  return at->kind == MEETING_CROSSING && at->features[0].radius + at->features[1].radius == 0
             ? at->sine
             : 1;
}

// Where sharp curves cross at a small angle, their crossing is as vague as that angle makes it.
static bool is_same_contact(const Manifold *m, const ManifoldPoint *kept, const ManifoldPoint *p) {
  const FeatureMeeting *a = &kept->at, *b = &p->at;
  const double apart = (p->held < 0 ? 2 : 1) * (at_most(depth_of(kept), depth_of(p)) + 2 * m->play);
  const Vec3 across = cross(a->points[0] - b->points[0], a->normal);
  const double cosine = dot(a->normal, b->normal);
  if (dot(across, across) * sharp_sine(b) * sharp_sine(b) > apart * apart || cosine < ALIKE ||
      fabs(a->gap - b->gap) > apart)
    return false;
  for (int s = 0; s < 2; s++)
    if (a->features[s].kind == FEATURE_CORNER && b->features[s].kind == FEATURE_CORNER &&
        a->features[s].index != b->features[s].index)
      return false;
  return cosine > SAME_NORMAL || covers(m, a, b);
}

// The held points are kept first, then those on faces, and then those well within their features.
// Vague crossings come last.
static void merge_repeats(Manifold *m) {
  m->order.count = 0;
  for (size_t i = 0; i < m->points.count; i++) {
    const ManifoldPoint *p = &m->points.items[i];
    const double rank = (sharp_sine(&p->at) < SLIGHT ? 10 : 0) +
                        (p->held < 0 ? p->at.kind + p->at.excess / (p->at.excess + m->size) : -1);
    if (p->is_valid && p->at.kind != MEETING_WITNESS)
      *LIST_PUSH(m->pair->arena, m->order) = (KeyedIndex){rank, (int)i};
  }
  sort_order(m);
  size_t nkept = 0;
  for (size_t k = 0; k < m->order.count; k++) {
    ManifoldPoint *p = &m->points.items[m->order.items[k].index];
    for (size_t j = 0; j < nkept && p->is_valid; j++) {
      const ManifoldPoint *kept = &m->points.items[m->order.items[j].index];
      p->is_valid = !is_same_contact(m, kept, p);
    }
    // A held crossing may have left the seed after which it is named, and another may lie there
    // now.
    for (size_t j = 0; j < nkept && p->is_valid && is_rim_crossing(&p->at);) {
      const bool is_taken = m->points.items[m->order.items[j].index].name == p->name;
      p->name += is_taken;
      j = is_taken ? 0 : j + 1;
    }
    if (p->is_valid)
      m->order.items[nkept++] = m->order.items[k];
  }
}

void manifold_sift(Manifold *m) {
  manifold_validate(m);
  hide_longer_ways(m);
  drop_strays(m);
  manifold_keep_orphans(m);
  merge_repeats(m);
}
