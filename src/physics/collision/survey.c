// Lists the meetings of two shapes' features that are near to touching.
#include "physics/collision/manifold.h"

// The fixed points of a rim that lies flat. Under impulses they bound the support, so that a
// cylinder tips at most 0.5% too soon.
enum { FIXED_UNDER_FORCES = 8, FIXED_UNDER_IMPULSES = 32 };
// A point's name holds its variant, and the kind and index of each feature.
enum { VARIANT_BITS = 8, FEATURE_BITS = 28 };

static uint64_t name_of(const FeatureMeeting *at) {
  uint64_t name = 0;
  for (int s = 1; s >= 0; s--)
    name = name << FEATURE_BITS | (uint64_t)at->features[s].index << 2 | at->features[s].kind;
  return name << VARIANT_BITS | (uint64_t)at->variant;
}

static int count_fixed(const Manifold *m) {
  return uses_impulses(m) ? FIXED_UNDER_IMPULSES : FIXED_UNDER_FORCES;
}

// A face weighs 4 in all, like that of a box. A rim that is tilted has 1 at its lowest and highest
// points and 2 at its centre, which gives it the same stiffness against tilting as one that is
// flat. Sharp curves count less as they become parallel, since their crossing then runs about.
static double nominal_weight(const Manifold *m, const FeatureMeeting *at) {
  const ShapeFeature *f = at->features;
  if (is_rim_on_face(at))
    return is_fixed_on_rim(at) ? 4.0 / count_fixed(m) : at->variant / 2 == RIM_CENTRE ? 2 : 1;
  if (f[0].radius + f[1].radius > 0)
    return 1;
  return feature_weight(&f[0]) * feature_weight(&f[1]) * at->sine;
}

void manifold_follow(const Manifold *m, size_t held, ManifoldPoint *point) {
  const HeldPoint *h = &m->held[held];
  FeatureMeeting *at = &point->at;
  at->variant = (int)(h->feature % (1 << VARIANT_BITS));
  for (int s = 0; s < 2; s++) {
    const uint64_t feature =
        (h->feature >> (VARIANT_BITS + s * FEATURE_BITS)) % (1 << FEATURE_BITS);
    feature_place(&m->placed[s], (FeatureKind)(feature % 4), (int)(feature / 4), &at->features[s]);
  }
  meeting_solve(at, &(MeetingQuery){count_fixed(m), INFINITY, INFINITY, &h->radial, &h->normal});
  point->held = (int)held;
  point->name = h->feature;
  point->weight = nominal_weight(m, at);
}

// The lowest point of a rim runs about as the rim comes to lie flat, so points that are fixed in
// the cylinder take over: once the rim is pressed in all round, and for as long as it touches all
// round.
bool manifold_rim_is_flat(const Manifold *m, const FeatureMeeting *at) {
  const int low = meeting_lower(at);
  const ShapeFeature *rim = &at->features[low], *face = &at->features[!low];
  const Vec3 normal = at->variant % 2 ? -face->axis : face->axis;
  const double tilt = rim->owner->shape->radius * norm(cross(normal, rim->axis));
  const double depth =
      uses_impulses(m) ? m->reach / 4 : dot(normal, face->points[0] - rim->points[0]);
  double limit = at_least(depth, 0) / 2 + m->noise / 2;
  for (size_t i = 0; i < m->nheld && tilt > limit && tilt <= 2 * limit; i++) {
    const FeatureMeeting *held = &m->points.items[i].at;
    if (is_fixed_on_rim(held) && meeting_lower(held) == low &&
        held->features[low].index == rim->index)
      return true;
  }
  return tilt <= limit;
}

typedef struct {
  Manifold *m;
  SurveyScope scope;
  int side;             // Of the lower feature.
  FeatureKind kinds[2]; // The lower one, and the higher.
  bool is_witness;      // Whether their meetings can only show a distance.
  FeatureMeeting at;
  double span; // Of the lower feature.
} FeatureSurvey;

static void try_variant(FeatureSurvey *s, int variant) {
  Manifold *m = s->m;
  FeatureMeeting *at = &s->at;
  at->variant = variant;

  const MeetingQuery query = {count_fixed(m), m->window,
                              .greatest_rise = s->is_witness ? STRICT_RISE : LENIENT_RISE};
  if (!meeting_solve(at, &query))
    return;
  *LIST_PUSH(m->pair->arena, m->points) =
      (ManifoldPoint){*at, -1, .name = name_of(at), .weight = nominal_weight(m, at)};
  if (s->scope == SURVEY_DISTANCE && at->excess <= m->play && at->gap > 0)
    m->window = at_most(at->gap + m->play, m->window);
}

static void try_face(FeatureSurvey *s, int side_of_face) {
  if (s->kinds[0] == FEATURE_CORNER) {
    try_variant(s, side_of_face);
    return;
  }
  s->at.variant = side_of_face;
  const bool is_flat = manifold_rim_is_flat(s->m, &s->at);
  const int first = is_flat ? RIM_FIXED : 0, end = RIM_FIXED + is_flat * count_fixed(s->m);
  for (int point = first; point < end; point++)
    try_variant(s, 2 * point + side_of_face);
}

// A rim's meetings are costly, so some directions are first tried in which it may lie well apart.
static bool are_apart(const ShapeFeature *rim, const ShapeFeature *other, double distance) {
  if (other->owner->shape->kind == SHAPE_PLANE)
    return false;
  const Vec3 between = feature_middle(other) - rim->points[0];
  const Vec3 directions[] = {rim->axis, other->axis, perpendicular_towards(other->axis, between)};
  for (int k = 0; k < 3; k++) {
    const Vec3 way = copysign(1, dot(directions[k], between)) * directions[k];
    if (feature_extent(rim, way) + feature_extent(other, -way) < -distance)
      return true;
  }
  return false;
}

static double visit_higher(void *survey, int index) {
  FeatureSurvey *s = survey;
  const PlacedShape *owner = &s->m->placed[!s->side];
  feature_place(owner, s->kinds[1], index, &s->at.features[!s->side]);
  if (s->kinds[0] == FEATURE_RIM &&
      are_apart(&s->at.features[s->side], &s->at.features[!s->side], 2 * s->m->window))
    return s->span + s->m->window;
  if (s->kinds[1] == FEATURE_FACE)
    for (int side_of_face = 0; side_of_face <= (owner->shape->kind == SHAPE_SHEET); side_of_face++)
      try_face(s, side_of_face);
  else
    for (int variant = 0; variant < (s->kinds[0] == FEATURE_RIM ? RIM_SEEDS : 1); variant++)
      try_variant(s, variant);
  return s->span + s->m->window;
}

static double outer_reach(const FeatureSurvey *s) {
  const CollisionShape *other = s->m->placed[!s->side].shape;
  return other->kind == SHAPE_PLANE ? INFINITY : other->size + s->m->window;
}

// A ridge is not tried against faces, since it meets one at its end or at the face's border.
static double visit_lower(void *survey, int index) {
  FeatureSurvey *s = survey;
  ShapeFeature *lower = &s->at.features[s->side];
  feature_place(&s->m->placed[s->side], s->kinds[0], index, lower);
  s->span = feature_span(lower);
  const Vec3 middle = feature_middle(lower);
  const FeatureKind last = s->kinds[0] == FEATURE_RIDGE ? FEATURE_RIDGE : FEATURE_FACE;
  for (int kind = (int)last; kind >= (int)s->kinds[0] + s->side; kind--) {
    s->kinds[1] = (FeatureKind)kind;
    const bool is_round =
        lower->radius > 0 || (kind != FEATURE_RIM && s->m->placed[!s->side].shape->radius > 0);
    s->is_witness = s->kinds[0] == FEATURE_CORNER && kind != FEATURE_FACE && !is_round;
    if (!s->is_witness || s->scope != SURVEY_CONTACTS)
      features_visit(&s->m->placed[!s->side], s->kinds[1], middle, s->span + s->m->window,
                     visit_higher, s);
  }
  return outer_reach(s);
}

void manifold_survey(Manifold *m, double window, SurveyScope scope) {
  ManifoldPoint *points = LIST_RESERVE(m->pair->arena, m->points, m->nheld);
  m->points.count = m->nheld;
  m->is_as_found = false;
  m->window = window;
  for (size_t i = 0; i < m->nheld; i++) {
    manifold_follow(m, i, &points[i]);
    m->window = at_least(window + 2 * depth_of(&points[i]), m->window);
  }
  FeatureSurvey s = {.m = m, .scope = scope};
  for (s.kinds[0] = FEATURE_CORNER; s.kinds[0] < FEATURE_FACE; s.kinds[0]++)
    for (s.side = 0; s.side < (s.kinds[0] == FEATURE_RIDGE ? 1 : 2); s.side++)
      features_visit(&m->placed[s.side], s.kinds[0], m->placed[!s.side].origin, outer_reach(&s),
                     visit_lower, &s);
}
