#include "physics/collision/manifold.h"

#include "physics/collision/distance.h"
#include "physics/collision/hertz.h"

// These are shares of the smaller shape's size.
#define PLAY 1e-6
#define WIDEST_WINDOW 0.25
#define NARROWEST_WINDOW 0.02
// The share of the depth by which the shapes move before their points may change again.
#define LEAST_TRAVEL 0.02

static Manifold *place(ShapePair *pair, const BodyMotion *a, const BodyMotion *b) {
  if (!pair->manifold)
    pair->manifold = ARENA_NEW(pair->arena, Manifold, 1);
  Manifold *m = pair->manifold;
  const CollisionShape *first = pair->shapes[0], *second = pair->shapes[1];
  const PairTolerances *tolerance = pair->tolerance;
  m->pair = pair;
  m->held = pair->held.items;
  m->nheld = pair->held.count;
  m->placed[0] = (PlacedShape){first, a->rotation, vec3(0, 0, 0)};
  m->placed[1] = (PlacedShape){second, b->rotation, -origin_offset(a, b)};
  m->size = second->kind == SHAPE_PLANE ? first->size : at_most(first->size, second->size);
  m->noise = (uses_impulses(m) ? tolerance->skin : tolerance->graze) + 4 * tolerance->blur;
  m->play = at_least(PLAY * m->size, m->noise);
  return m;
}

// A fine mesh has many features, so it is surveyed only a little way ahead.
static double usual_window(const Manifold *m) {
  if (m->placed[1].shape->kind == SHAPE_PLANE)
    return INFINITY;
  double window = WIDEST_WINDOW * m->size;
  for (int s = 0; s < 2; s++) {
    const CollisionShape *shape = m->placed[s].shape;
    if (shape->mesh)
      window = at_most(shape->scale * shape->mesh->mean_edge / 2, window);
  }
  return at_least(window, NARROWEST_WINDOW * m->size);
}

// Time steps are short, and need not look ahead.
static double finding_window(const Manifold *m) {
  const bool is_narrow = m->pair->tolerance->is_stepped && m->placed[1].shape->kind != SHAPE_PLANE;
  return at_least(is_narrow ? NARROWEST_WINDOW * m->size : usual_window(m), m->reach);
}

// A lower bound on the gap, from the least ball about the smaller shape.
static double rough_gap(const Manifold *m) {
  const PlacedShape *p = m->placed;
  const int large = p[1].shape->kind >= SHAPE_SHEET || p[1].shape->size > p[0].shape->size;
  const Vec3 centre = apply_t(p[large].rotation, p[!large].origin - p[large].origin);
  return shape_distance(p[large].shape, &centre).distance - p[!large].shape->size;
}

INLINE bool is_contact(const ManifoldPoint *p) {
  return p->is_valid && p->at.kind != MEETING_WITNESS;
}

// A new point that seems to be deep may lie beside the other shape, which only a witness can show.
static void survey_and_sift(Manifold *m, double window, SurveyScope scope) {
  manifold_survey(m, window, scope);
  manifold_sift(m);
  for (size_t i = m->nheld; i < m->points.count && scope == SURVEY_CONTACTS; i++)
    if (m->points.items[i].is_valid && depth_of(&m->points.items[i]) > m->play) {
      survey_and_sift(m, window, SURVEY_WITNESSES);
      return;
    }
}

// Shapes that begin in a deep overlap have no held points to widen the window.
static void find_contacts(Manifold *m, double window, SurveyScope scope) {
  for (double deepest = 0;; window = 3 * deepest) {
    survey_and_sift(m, window, scope);
    for (size_t i = 0; i < m->points.count; i++)
      if (is_contact(&m->points.items[i]))
        deepest = at_least(depth_of(&m->points.items[i]), deepest);
    if (m->nheld || 2 * deepest <= m->window || m->window > m->size)
      return;
  }
}

// Hertz's law holds where a ball meets the side of a cylinder, or two sides cross (Johnson, 1985).
static double stiffening(const ShapePair *pair, const FeatureMeeting *at) {
  const ShapeFeature *f = &at->features[meeting_lower(at)], *g = &at->features[!meeting_lower(at)];
  if (!pair->tolerance->is_hertzian || f->radius == 0 || g->radius == 0 || g->kind != FEATURE_RIDGE)
    return 1;
  const double own = 1 / f->radius, other = 1 / g->radius;
  if (f->kind == FEATURE_CORNER)
    return sqrt(hertz_radius(own, own + other) / pair->radius);
  const double mean = (own + other) / 2;
  const double spread = sqrt(at_least(mean * mean - own * other * at->sine * at->sine, 0));
  return sqrt(hertz_radius(mean - spread, mean + spread) / pair->radius);
}

// Against an obstacle the point is the body's own, and between bodies it divides the overlap.
static PairPoint pair_point(const Manifold *m, const ManifoldPoint *p, double weight) {
  const FeatureMeeting *at = &p->at;
  const bool meets_obstacle = m->placed[1].shape->kind >= SHAPE_SHEET;
  const Vec3 arm = at->points[0] + (meets_obstacle ? 0 : 0.5) * (at->points[1] - at->points[0]);
  return (PairPoint){at->normal,
                     {arm, arm - m->placed[1].origin},
                     .gap = at->gap,
                     .weight = weight,
                     .feature = p->name};
}

static void find(ShapePair *pair, const BodyMotion *a, const BodyMotion *b, double reach) {
  Manifold *m = place(pair, a, b);
  m->reach = at_least(reach, 0);

  if (!m->nheld && rough_gap(m) > reach + m->play)
    return;
  find_contacts(m, finding_window(m), SURVEY_CONTACTS);
  for (size_t i = 0; i < m->points.count; i++) {
    const ManifoldPoint *p = &m->points.items[i];
    if (!is_contact(p) || p->at.gap > reach)
      continue;
    if (!m->nheld && !pair->points.count)
      m->stiffening = stiffening(pair, &p->at);
    const double weight = p->held < 0 ? m->stiffening * p->weight : m->held[p->held].weight;
    *LIST_PUSH(pair->arena, pair->points) = pair_point(m, p, weight);
  }
  m->is_as_found = true;
}

static bool holds_all(const Manifold *m) {
  for (size_t i = 0; i < m->nheld; i++)
    if (!m->points.items[i].is_valid)
      return false;
  return true;
}

// The second shape as the first one sees it.
static PlacedShape relative_place(const Manifold *m) {
  const Mat3 own = m->placed[0].rotation;
  return (PlacedShape){m->placed[1].shape, mul_tn(own, m->placed[1].rotation),
                       apply_t(own, m->placed[1].origin)};
}

// How far the shapes have moved against each other since the mode began, in m.
static double travel(const Manifold *m) {
  const PlacedShape now = relative_place(m);
  const Mat3 turn = sub(now.rotation, m->anchor.rotation);
  return norm(now.origin - m->anchor.origin) + m->size * sqrt(ddot(turn, turn));
}

// Time steps may find a new point only after it has gone some way in.
static void hold(ShapePair *pair, const BodyMotion *a, const BodyMotion *b) {
  Manifold *m = place(pair, a, b);
  m->held = pair->earlier.items;
  m->nheld = pair->earlier.count;
  if (!m->is_as_found)
    find_contacts(m, finding_window(m), SURVEY_CONTACTS);
  m->order.count = 0;
  for (size_t i = 0; i < pair->held.count; i++) {
    size_t at = 0;
    while (at + 1 < m->points.count && !(is_contact(&m->points.items[at]) &&
                                         m->points.items[at].name == pair->held.items[i].feature))
      at++;
    *LIST_PUSH(pair->arena, m->order) = (KeyedIndex){.index = (int)at};
  }
  manifold_hand_over(m, pair, m->noise + (pair->tolerance->is_stepped && m->nheld ? travel(m) : 0));
  m->anchor = relative_place(m);
  m->is_as_found = false;
}

static void follow(ShapePair *pair, const BodyMotion *a, const BodyMotion *b, PairPoint *points) {
  const Manifold *m = place(pair, a, b);
  for (size_t i = 0; i < m->nheld; i++) {
    ManifoldPoint p;
    manifold_follow(m, i, &p);
    points[i] = pair_point(m, &p, m->held[i].weight);
  }
}

// How fast the surfaces can move. A round shape's spin about its axis moves nothing.
typedef struct {
  Vec3 spins[2];
  double speed, acceleration;
  double wobble;  // m s-2: what the angular accelerations add.
  double turning; // rad/s
} SurfacePace;

static SurfacePace pace_of(const Manifold *m, const BodyMotion *const motions[2],
                           const PairOutlook *outlook) {
  SurfacePace pace = {.speed = norm(motions[0]->velocity - motions[1]->velocity)};
  for (int s = 0; s < 2; s++) {
    const CollisionShape *shape = m->placed[s].shape;
    const Vec3 axis = column(motions[s]->rotation, 2), spin = motions[s]->spin;
    pace.spins[s] = spin - (shape->radius > 0 ? dot(spin, axis) : 0) * axis;
    // The axis of a spinning top turns about the angular momentum, as fast as the top spins.
    const double rate = norm(pace.spins[s]),
                 wobble = outlook->wobble[s] + 2 * rate * norm(spin - pace.spins[s]);
    pace.speed += rate * shape->size;
    pace.wobble += 3 * wobble * shape->size;
    pace.turning += rate + sqrt(wobble);
  }
  pace.acceleration = norm(outlook->acceleration) + outlook->unknown + pace.wobble;
  return pace;
}

// A meeting cannot touch sooner than its points could cover the distance between them. Nor can it
// touch sooner than its gap could close, which curves the more sharply the nearer to parallel its
// curves are.
static double time_to_touch(const Manifold *m, const FeatureMeeting *at,
                            const BodyMotion *const motions[2], const SurfacePace *pace,
                            const PairOutlook *outlook) {
  const double room = room_left(m->pair, outlook, at->gap);
  const Vec3 velocity = motions[0]->velocity + cross(motions[0]->spin, at->points[0]) -
                        motions[1]->velocity -
                        cross(motions[1]->spin, at->points[1] - m->placed[1].origin);
  const double tilting =
      norm(cross(pace->spins[0], at->normal)) + norm(cross(pace->spins[1], at->normal));
  const double curving = tilting > 0 ? 3 * tilting * pace->speed / at->sine : 0;
  const double pull =
      curving + pace->wobble + outlook->unknown - dot(at->normal, outlook->acceleration);
  const double way = at_least(at->excess * at->sine, room);
  return at_least(time_to_meet(room, dot(at->normal, velocity), pull),
                  time_to_meet(way, -pace->speed, pace->acceleration));
}

static PairClearance clearance(ShapePair *pair, const BodyMotion *a, const BodyMotion *b,
                               const PairOutlook *outlook) {
  Manifold *m = place(pair, a, b);
  const BodyMotion *const motions[] = {a, b};
  const SurfacePace pace = pace_of(m, motions, outlook);

  const double window = finding_window(m), rough = m->nheld ? 0 : rough_gap(m);
  if (rough > window)
    return (PairClearance){rough, INFINITY, time_to_meet(rough, -pace.speed, pace.acceleration)};
  survey_and_sift(m, window, SURVEY_CONTACTS);
  // No points change under load until the shapes have moved a little, so that time always advances.
  const double least_travel = m->noise + LEAST_TRAVEL * manifold_held_depth(m);
  const bool is_young = m->nheld && travel(m) < least_travel;
  const bool holds = is_young || (holds_all(m) && !manifold_has_outgrown_fit(m));
  PairClearance least = {window, holds ? m->size : -m->size, LONGEST_TURN / pace.turning};
  if (isfinite(window))
    least.horizon = at_most(time_to_meet(window, -pace.speed, pace.acceleration), least.horizon);
  for (size_t i = m->nheld; i < m->points.count; i++) {
    const ManifoldPoint *p = &m->points.items[i];
    const FeatureMeeting *at = &p->at;
    const bool is_ahead = at->gap > m->noise && at->kind != MEETING_WITNESS;
    const bool must_wait = is_young && depth_of(p) > m->play + least_travel;
    if (!is_ahead && (!is_contact(p) || must_wait))
      continue;
    least.gap =
        at_most(is_contact(p) ? at->gap : at_least(at->excess * at->sine, at->gap), least.gap);
    least.horizon = at_most(time_to_touch(m, at, motions, &pace, outlook), least.horizon);
  }
  return least;
}

static double least_valid_gap(const Manifold *m) {
  double least = INFINITY;
  for (size_t i = 0; i < m->points.count; i++)
    if (m->points.items[i].is_valid)
      least = at_most(m->points.items[i].at.gap, least);
  return least;
}

// Shapes that are apart have their least gap between two points that lie on them.
static double gap(ShapePair *pair, const BodyMotion *a, const BodyMotion *b) {
  if (pair->shapes[1]->kind == SHAPE_PLANE) {
    const Vec3 normal = apply(b->rotation, pair->shapes[1]->normal),
               down = -apply_t(a->rotation, normal);
    return dot(normal, origin_offset(a, b)) - shape_extent(pair->shapes[0], &down);
  }
  Manifold *m = place(pair, a, b);
  const double window = usual_window(m), rough = m->nheld ? 0 : rough_gap(m);
  double least = INFINITY;
  if (rough <= window) {
    find_contacts(m, window, m->nheld && !uses_impulses(m) ? SURVEY_CONTACTS : SURVEY_WITNESSES);
    least = least_valid_gap(m);
  }
  if (least <= window)
    return least;
  manifold_survey(m, at_least(rough, 0) + 2 * (m->placed[0].shape->size + m->size),
                  SURVEY_DISTANCE);
  for (size_t i = 0; i < m->points.count; i++) {
    const FeatureMeeting *at = &m->points.items[i].at;
    if (at->excess <= m->play)
      least = at_most(norm(at->points[0] - at->points[1]), least);
  }
  return least;
}

static double longest_way(ShapePair *pair, const BodyMotion *a, const BodyMotion *b) {
  return pair->held.count ? usual_window(place(pair, a, b)) : INFINITY;
}

const PairMethod manifold_method = {.find = find,
                                    .hold = hold,
                                    .follow = follow,
                                    .clearance = clearance,
                                    .gap = gap,
                                    .longest_way = longest_way};
