// Judges each meeting by itself: whether it lies on its features, and whether the surfaces face
// each other there. In each test a held point has some advantage, so that no choice flickers.
#include "physics/collision/manifold.h"

// The angle, in rad, by which the pieces of a flat face may differ.
#define FLAT 1e-11
// The sine below which sharp curves are parallel.
#define LEAST_SINE 1e-6
// The cosine of the angle that a crossing may travel round a rim in one mode.
#define RIM_TRAVEL 0.955

INLINE bool is_ball(const ShapeFeature *f) {
  return f->kind == FEATURE_CORNER && f->radius > 0;
}

bool manifold_is_behind(const Manifold *m, const FeatureMeeting *at, const FeatureMeeting *other,
                        int side) {
  const ShapeFeature *f = &other->features[side];
  const Vec3 outward = side ? at->normal : -at->normal;
  const double height = feature_extent(f, outward) - dot(outward, at->points[side]) - m->play;
  return height <= 0 ||
         (at->rise[side] > 0 &&
          height <=
              2 * at->rise[side] * (norm(feature_middle(f) - at->points[side]) + feature_span(f)));
}

// Where a point is pressed into a concave corner, it lies beyond the end of each face, by about its
// depth in the other. So each face goes on behind the other, as a plane would.
static bool goes_on_behind(const Manifold *m, const FeatureMeeting *at,
                           const FeatureMeeting *other) {
  const double cosine = dot(at->normal, other->normal);
  if (cosine > SAME_NORMAL || (cosine >= 0 && at->excess > -6 * other->gap))
    return false;
  const double opening = cosine < 0 ? at_least(sqrt(1 - cosine * cosine), 0.05) : 1;
  for (int side = 0; side < 2; side++) {
    const Vec3 outward = side ? other->normal : -other->normal;
    const double depth = dot(outward, other->points[side] - at->points[!side]);
    if (depth > 0 && depth < -3 * other->gap &&
        at->excess * opening <= 2 * (depth + at_least(-at->gap, 0) * at_least(-cosine, 0)) &&
        !manifold_is_behind(m, other, at, side))
      return true;
  }
  return false;
}

// Lists in `order` the points that are surely real overlaps, behind which a face may go on.
static void list_overlaps(Manifold *m) {
  const double shallow = HEAD_START * m->size;
  m->order.count = 0;
  for (size_t i = 0; i < m->points.count; i++) {
    const FeatureMeeting *at = &m->points.items[i].at;
    if (at->gap < 0 && (i < m->nheld || (at->kind == MEETING_FACE && at->gap >= -shallow &&
                                         at->excess <= 4 * shallow)))
      *LIST_PUSH(m->pair->arena, m->order) = (KeyedIndex){.index = (int)i};
  }
}

// A flat face or a straight edge may be cut into several features, which give the same meeting.
// This is the one that lies best within its own, if that is another.
static const FeatureMeeting *nearer_twin(const Manifold *m, const FeatureMeeting *at) {
  const FeatureMeeting *best = at;
  for (size_t i = m->nheld; i < m->points.count; i++) {
    const FeatureMeeting *other = &m->points.items[i].at;
    if (other->excess < best->excess &&
        fabs(other->gap - at->gap) <= 8 * m->pair->tolerance->blur &&
        norm(other->normal - at->normal) <= FLAT &&
        norm(other->points[0] - at->points[0]) <= m->play &&
        other->features[0].kind == at->features[0].kind &&
        other->features[1].kind == at->features[1].kind)
      best = other;
  }
  return best == at ? NULL : best;
}

// A held point is judged by the piece that it has reached, so it crosses a flat mesh without
// events.
static void move_to_twins(Manifold *m) {
  for (size_t i = 0; i < m->nheld; i++) {
    FeatureMeeting *at = &m->points.items[i].at;
    const FeatureMeeting *twin = at->excess > m->play ? nearer_twin(m, at) : NULL;
    if (twin)
      *at = *twin;
  }
}

static bool is_on_features(const Manifold *m, const ManifoldPoint *p) {
  const FeatureMeeting *at = &p->at;
  const double slack =
      p->held < 0 ? 0 : m->play + (is_ball(&at->features[meeting_lower(at)]) ? 0 : depth_of(p) / 2);
  if (at->excess <= m->play + slack)
    return true;
  if (m->order.count && depth_of(p) > 1.2 * manifold_held_depth(m) + HEAD_START * m->size)
    return false;
  for (size_t k = 0; k < m->order.count; k++) {
    const ManifoldPoint *other = &m->points.items[m->order.items[k].index];
    if ((other->held >= 0 || other->at.excess <= 4 * depth_of(p) + m->play) &&
        goes_on_behind(m, at, &other->at))
      return !nearer_twin(m, at);
  }
  return false;
}

// Whether the end of a capsule is one of the two points on which it lies along a ridge.
static bool lies_along(const ManifoldPoint *p, const ShapeFeature *end, const ShapeFeature *ridge) {
  const double sine = norm(cross(end->axis, ridge->axis));
  const double spread = 2 * end->owner->shape->half_length * sine;
  return 1 - sine * sine > ALIKE * ALIKE ||
         spread * spread < depth_of(p) * (end->radius + ridge->radius);
}

// A ball passes smoothly from one feature to the next, so only the nearest of them acts on it.
static bool faces_rightly(const Manifold *m, const ManifoldPoint *p) {
  const FeatureMeeting *at = &p->at;
  const double favour = p->held < 0 ? 1 : 1.2;
  for (int s = 0; s < 2; s++) {
    const ShapeFeature *own = &at->features[s], *other = &at->features[!s];
    double limit = uses_impulses(m) && fabs(at->gap) <= m->noise ? STRICT_RISE : LENIENT_RISE;
    if (is_ball(other))
      limit = m->play / other->radius;
    else if (is_ball(own) && other->kind != FEATURE_FACE &&
             !(other->kind == FEATURE_RIDGE && lies_along(p, own, other)))
      limit = m->play / own->radius;
    if (!(at->rise[s] <= favour * limit))
      return false;
  }
  return true;
}

// Round ridges that are nearly parallel rest on their ends. Their crossing counts once it stands
// out from those by a few per cent of its depth.
static bool crosses_clearly(const Manifold *m, const ManifoldPoint *p) {
  const ShapeFeature *f = p->at.features;
  const double radii = f[0].radius + f[1].radius;
  if (radii == 0)
    return p->at.sine > (p->held < 0 ? LEAST_SINE : LEAST_SINE / 2);
  if (f[0].kind != f[1].kind)
    return true;
  double length = INFINITY;
  for (int s = 0; s < 2; s++)
    if (f[s].radius > 0)
      length = at_most(2 * f[s].owner->shape->half_length, length);
  const double spread = length * p->at.sine;
  return spread * spread > (p->held < 0 ? 0.2 : 0.1) * (depth_of(p) + m->noise) * radii;
}

// A held point is renewed when it has changed so much that its weight or its place is out of date.
static bool is_current(const Manifold *m, const ManifoldPoint *p) {
  const HeldPoint *held = &m->held[p->held];
  if (is_rim_on_face(&p->at))
    return manifold_rim_is_flat(m, &p->at) == is_fixed_on_rim(&p->at);
  if (is_rim_crossing(&p->at) &&
      (!p->at.is_settled || dot(p->at.radial, held->radial) < RIM_TRAVEL))
    return false;
  return p->weight <= 2 * held->nominal_weight && held->nominal_weight <= 2 * p->weight;
}

static bool is_sound(const Manifold *m, const ManifoldPoint *p) {
  return isfinite(p->at.gap) && (p->held < 0 || is_current(m, p)) && faces_rightly(m, p) &&
         (p->at.kind != MEETING_CROSSING || crosses_clearly(m, p)) && is_on_features(m, p);
}

void manifold_validate(Manifold *m) {
  move_to_twins(m);
  list_overlaps(m);
  for (size_t i = 0; i < m->points.count; i++)
    m->points.items[i].is_valid = is_sound(m, &m->points.items[i]);
}

void manifold_keep_orphans(Manifold *m) {
  ManifoldPoint *points = m->points.items;
  for (size_t i = 0; i < m->points.count; i++)
    if (points[i].is_valid && depth_of(&points[i]) > m->play)
      return;
  for (size_t i = 0; i < m->nheld && manifold_held_depth(m) > m->play; i++)
    points[i].is_valid |= points[i].at.excess <= 2 * depth_of(&points[i]) &&
                          greatest_rise(&points[i].at) <= LENIENT_RISE &&
                          (is_rim_crossing(&points[i].at) || is_current(m, &points[i]));
}
