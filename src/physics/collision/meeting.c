// Each kind of meeting has an exact gap, whose gradient is the normal at its points.
#include "physics/collision/meeting.h"

#include "physics/collision/method.h"

#include <float.h>

#define PARALLEL 1e-12 // The sine below which two directions cannot be told apart.
// The longest steps of Newton's method round a rim, in rad: from a seed, and from a held point.
#define LONGEST_STEP 0.5
#define FOLLOWING_STEP 0.05
#define FIRMNESS 0.2 // Of the bending at zero gap. A minimum that has less is about to vanish.
enum { MOST_STEPS = 40 };

// The lower feature, the higher one, and a point on the point, line, circle or plane of each.
typedef struct {
  const ShapeFeature *f, *g;
  Vec3 x, y;
  Vec3 normal; // Towards x.
} Cores;

static void meet_face(FeatureMeeting *m, const MeetingQuery *query, Cores *c) {
  c->normal = m->variant % 2 ? -c->g->axis : c->g->axis;
  c->x = c->f->points[0];
  const int point = m->variant / 2;
  if (c->f->kind == FEATURE_RIM && point >= RIM_FIXED) {
    const double angle = 2 * M_PI * (point - RIM_FIXED) / query->nfixed;
    c->x +=
        c->f->owner->shape->radius * apply(c->f->owner->rotation, vec3(cos(angle), sin(angle), 0));
  } else if (c->f->kind == FEATURE_RIM && point != RIM_CENTRE) {
    m->sine = norm(cross(c->normal, c->f->axis));
    c->x += c->f->owner->shape->radius *
            perpendicular_towards(c->f->axis, point == RIM_LOWEST ? -c->normal : c->normal);
  }
  c->y = feature_nearest(c->g, c->x);
  m->kind = MEETING_FACE;
}

// A ball that is centred on a rim's axis is equally far from all of the rim, and may take any
// point.
static void meet_corner(FeatureMeeting *m, Cores *c) {
  c->x = c->f->points[0];
  c->y = feature_nearest(c->g, c->x);
  m->kind = c->f->radius + c->g->radius > 0 ? MEETING_ROUND : MEETING_WITNESS;
}

static Vec3 tangent_at(const ShapeFeature *curve, Vec3 point) {
  if (curve->kind == FEATURE_RIDGE)
    return curve->axis;
  return cross(curve->axis, point - curve->points[0]) / curve->owner->shape->radius;
}

// One of the two radial directions u with u . direction = level, or the one that comes nearest.
static Vec3 radial_at_level(const ShapeFeature *rim, Vec3 direction, double level, int which) {
  const Vec3 towards = perpendicular_towards(rim->axis, direction);
  const double cosine = at_least(at_most(level / dot(towards, direction), 1), -1);
  return cosine * towards +
         (which ? -1 : 1) * sqrt(1 - cosine * cosine) * cross(rim->axis, towards);
}

// The other curve is where two surfaces cross at right angles: two planes, or a plane and a sphere.
// A rim that touches the curve passes through both there, and through one of them steeply. So the
// points at which it does are good places to begin.
static Vec3 rim_seed(const ShapeFeature *rim, const ShapeFeature *curve, int variant) {
  const double radius = rim->owner->shape->radius, other = curve->owner->shape->radius;
  const Vec3 offset = curve->points[0] - rim->points[0];
  if (curve->kind == FEATURE_RIM && variant / 2)
    return radial_at_level(rim, offset,
                           (dot(offset, offset) + radius * radius - other * other) / (2 * radius),
                           variant % 2);
  Vec3 normal = curve->axis;
  if (curve->kind == FEATURE_RIDGE) {
    normal = perpendicular_towards(curve->axis, rim->axis);
    if (variant < 2)
      normal = cross(curve->axis, normal);
  }
  return radial_at_level(rim, normal, dot(normal, offset) / radius, variant % 2);
}

// The first two derivatives of half the squared distance from a point of the rim to the other
// curve, by the angle round the rim, over the rim's radius.
typedef struct {
  double slope, bending;
} RimDescent;

static RimDescent descent_at(Cores *c, Vec3 radial) {
  const ShapeFeature *rim = c->f, *curve = c->g;
  const double radius = rim->owner->shape->radius;
  c->x = rim->points[0] + radius * radial;
  c->y = feature_nearest(curve, c->x);
  const Vec3 offset = c->x - c->y, tangent = cross(rim->axis, radial);
  const double along = dot(tangent, tangent_at(curve, c->y));
  // The nearest point of a circle moves faster than a point that lies within the circle.
  const double gearing =
      curve->kind == FEATURE_RIDGE
          ? 1
          : curve->owner->shape->radius / norm(cross(c->x - curve->points[0], curve->axis));
  return (RimDescent){dot(offset, tangent),
                      radius * (1 - gearing * along * along) - dot(offset, radial)};
}

// Newton's method finds a local minimum of the distance, and returns whether it has found a firm
// one. A minimum that is being followed may flatten out and vanish. The search then stops where it
// was, so that the gap does not jump.
static bool search_rim(FeatureMeeting *m, const MeetingQuery *query, Cores *c) {
  const ShapeFeature *rim = c->f;
  const double radius = rim->owner->shape->radius;
  Vec3 u =
      query->radial ? apply(rim->owner->rotation, *query->radial) : rim_seed(rim, c->g, m->variant);
  double step = INFINITY, limit = query->radial ? FOLLOWING_STEP : LONGEST_STEP;
  RimDescent d = descent_at(c, u);
  const double first_bending = query->radial ? d.bending : INFINITY;
  for (int round = 0; round < MOST_STEPS && fabs(step) >= 1e-9; round++) {
    if (fabs(step) == limit && step * d.slope > 0) // The longest step has passed the minimum.
      limit /= 2;
    if (fabs(d.slope) <= 2 * DBL_EPSILON * radius && d.bending > -PARALLEL * radius)
      step = 0;
    else
      step = d.bending * limit > fabs(d.slope) ? -d.slope / d.bending : -copysign(limit, d.slope);
    const Vec3 next = perpendicular_towards(rim->axis, u + step * cross(rim->axis, u));
    const RimDescent there = descent_at(c, next);
    if (query->radial && d.bending > 0 && there.bending <= 0 && there.slope * d.slope > 0 &&
        fabs(step) > 1e-5) {
      descent_at(c, u);
      break;
    }
    u = next;
    d = there;
  }
  m->radial = apply_t(rim->owner->rotation, u);
  const Vec3 across = cross(tangent_at(rim, c->x), tangent_at(c->g, c->y));
  const double least = (query->radial ? FIRMNESS / 2 : FIRMNESS) * radius * dot(across, across);
  return fabs(step) < 1e-5 && d.bending >= least - PARALLEL * radius &&
         first_bending >= FIRMNESS * d.bending;
}

// Lines that are nearly parallel meet far away, where their points would lose their digits.
static void cross_ridges(Cores *c) {
  const Vec3 across = cross(c->f->axis, c->g->axis);
  const double length = dot(c->f->points[1] - c->f->points[0], c->f->axis);
  const double along =
      dot(cross(c->g->points[0] - c->f->points[0], c->g->axis), across) / dot(across, across);
  c->x = c->f->points[0] + at_least(at_most(along, 2 * length), -length) * c->f->axis;
  c->y = feature_nearest(c->g, c->x);
}

// Sharp curves have the normal at right angles to both.
static void meet_curves(FeatureMeeting *m, const MeetingQuery *query, Cores *c) {
  if (c->f->kind == FEATURE_RIM)
    m->is_settled = search_rim(m, query, c);
  else
    cross_ridges(c);
  const Vec3 across = cross(tangent_at(c->f, c->x), tangent_at(c->g, c->y));
  m->sine = norm(across);
  m->kind = MEETING_CROSSING;
  if (c->f->radius + c->g->radius > 0)
    return;
  if (m->sine > PARALLEL)
    c->normal = across / m->sine;
  else if (query->normal)
    c->normal = *query->normal;
  else
    m->kind = MEETING_WITNESS;
}

bool meeting_solve(FeatureMeeting *m, const MeetingQuery *query) {
  const int low = meeting_lower(m);
  Cores c = {.f = &m->features[low], .g = &m->features[!low]};
  const double radii = c.f->radius + c.g->radius;
  m->sine = 1;
  m->is_settled = true;
  if (c.g->kind == FEATURE_FACE)
    meet_face(m, query, &c);
  else if (c.f->kind == FEATURE_CORNER)
    meet_corner(m, &c);
  else
    meet_curves(m, query, &c);
  if (m->kind == MEETING_WITNESS || (m->kind != MEETING_FACE && radii > 0))
    c.normal = (c.x - c.y) / norm(c.x - c.y);

  const Vec3 offset = c.x - (m->kind == MEETING_FACE ? c.g->points[0] : c.y);
  m->gap = dot(c.normal, offset) - radii;
  if (!(fabs(m->gap) <= query->greatest_gap) || (!m->is_settled && !query->radial))
    return false;
  m->excess = at_least(feature_excess(c.f, c.x), feature_excess(c.g, c.y));
  if (m->excess > query->greatest_gap)
    return false;
  m->rise[low] = feature_rise(c.f, c.x, -c.normal);
  m->rise[!low] = feature_rise(c.g, c.y, c.normal);
  // The normal of sharp curves has the sense that their surfaces allow.
  if (m->kind == MEETING_CROSSING && radii == 0) {
    const double rise[] = {feature_rise(c.f, c.x, c.normal), feature_rise(c.g, c.y, -c.normal)};
    if (at_least(rise[0], rise[1]) < at_least(m->rise[0], m->rise[1])) {
      c.normal = -c.normal;
      m->gap = -m->gap;
      m->rise[low] = rise[0];
      m->rise[!low] = rise[1];
    }
  }
  m->normal = low ? -c.normal : c.normal;
  m->points[low] = c.x - c.f->radius * c.normal;
  m->points[!low] = c.y + c.g->radius * c.normal;
  return at_least(m->rise[0], m->rise[1]) <= query->greatest_rise;
}
