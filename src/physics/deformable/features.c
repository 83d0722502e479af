// Weights each close pair of a vertex and a triangle, or of two edges, by the rules of features.h.
#include "physics/deformable/features.h"

// A contact's normal may lean by this angle beyond those of the faces beside it, in rad.
#define TILT 0.1
// A feature that stands out by this share of the reach acts in full.
#define PROMINENT 0.25
#define LEVEL_SLOPE 5e-3 // Below this slope, a rigid contact counts as lying flat.

// From 0 to 1 as x does, with no kink at either end.
INLINE double fade_in(double x) {
  return x <= 0 ? 0 : x >= 1 ? 1 : x * x * (3 - 2 * x);
}

// How a surface falls away from the other one, round a vertex or an edge.
typedef struct {
  double least, most; // sines of the slopes
  double height;      // the greatest, m
} Relief;

INLINE Relief relief_with(Relief r, double height, double square) {
  const double slope = square > 0 ? height / sqrt(square) : 0;
  return (Relief){slope < r.least ? slope : r.least, slope > r.most ? slope : r.most,
                  height > r.height ? height : r.height};
}

// Beyond the rim of a sheet there is nothing, as if it fell away steeply.
INLINE Relief relief_at_rim(Relief r) {
  return (Relief){r.least, 1, INFINITY};
}

INLINE Relief relief_of_vertex(const Collider *c, int node, Vec3 away) {
  const Particle *now = c->nodes->now;
  Relief relief = {0};
  const int *k;
  FOR_FAN(k, &c->surface, node)
  for (int j = 0; j < 3; j++) {
    const Vec3 side = now[k[j]].x - now[node].x;
    if (k[j] != node)
      relief = relief_with(relief, dot(side, away), dot(side, side));
  }
  return c->surface.is_on_rim[node] ? relief_at_rim(relief) : relief;
}

INLINE Relief relief_of_edge(const Collider *c, const int ends[2], Vec3 away) {
  const Particle *now = c->nodes->now;
  const Vec3 edge = now[ends[1]].x - now[ends[0]].x;
  Relief relief = {0};
  int nwings = 0;
  const int *k;
  FOR_FAN(k, &c->surface, ends[0]) {
    const int wing = face_wing(k, ends[0], ends[1]);
    if (wing < 0)
      continue;
    const Vec3 side = now[wing].x - now[ends[0]].x, across = cross(side, edge);
    relief = relief_with(relief, dot(side, away), dot(across, across) / dot(edge, edge));
    nwings++;
  }
  return nwings < 2 ? relief_at_rim(relief) : relief;
}

// A flat part that is tilted rises on one side as much as it falls on the other.
INLINE double prominence(Relief r, double reach) {
  return r.most > 0
             ? fade_in(r.height / (PROMINENT * reach)) * fade_in(1 + r.least / (TILT * r.most))
             : 0;
}

INLINE bool can_bend(const Collider *c, int node) {
  return c->nodes->body[node] != OBSTACLE_BODY && isfinite(c->rank[c->nodes->body[node]]);
}

// Raises the ease of the feature with that node, as the touch sinks into the barrier.
INLINE double deepened(const Collider *c, const Touch *touch, int node, double ease) {
  if (!can_bend(c, node))
    return ease;
  return ease + (1 - ease) * fade_in((1 - touch->gap / touch->reach) / c->deep - 1);
}

// The share of the barrier that the nodes of one side bring with them. Obstacles set no limit.
INLINE double portion_of(const Nodes *n, const Touch *touch, int first, int end) {
  double sum = 0;
  for (int k = first; k < end; k++)
    sum += fabs(touch->weights[k]) * n->portion[touch->nodes[k]];
  return n->body[touch->nodes[first]] == OBSTACLE_BODY ? INFINITY : sum;
}

INLINE double lesser_portion(const Nodes *n, const Touch *touch, int split) {
  const double first = portion_of(n, touch, 0, split), second = portion_of(n, touch, split, 4);
  return first < second ? first : second;
}

INLINE bool has_corner(const Touch *touch, int node) {
  return touch->nodes[1] == node || touch->nodes[2] == node || touch->nodes[3] == node;
}

// Whether the nearest point of a touch lies on the other's triangle too.
INLINE bool lies_on(const Touch *touch, const Touch *other) {
  for (int k = 1; k < 4; k++)
    if (touch->weights[k] != 0 && !has_corner(other, touch->nodes[k]))
      return false;
  return true;
}

INLINE bool is_within_face(const Touch *touch) {
  return touch->weights[1] != 0 && touch->weights[2] != 0 && touch->weights[3] != 0;
}

// A bit for each corner of the triangle, or for those that bear the touch. Triangles whose marks
// have no bit in common share no corner, which spares most comparisons.
INLINE uint64_t mark_of(const Touch *touch, bool is_whole) {
  uint64_t mark = 0;
  for (int k = 1; k < 4; k++)
    if (is_whole || touch->weights[k] != 0)
      mark |= (uint64_t)1 << ((uint32_t)touch->nodes[k] * 0x9e3779b1U >> 26);
  return mark;
}

// Of those that meet at one point, the first is kept, whatever rounding makes of their gaps.
INLINE bool is_covered(const Touch *touches, const uint64_t *marks, size_t count, size_t i) {
  const Touch *touch = &touches[i];
  const uint64_t mark = mark_of(touch, false);
  for (size_t j = 0; !is_within_face(touch) && j < count; j++) {
    if ((marks[j] & mark) != mark || j == i || !lies_on(touch, &touches[j]))
      continue;
    if (lies_on(&touches[j], touch) ? j < i : touches[j].gap < touch->gap)
      return true;
  }
  return false;
}

// In a hollow a vertex meets two triangles, and each of those forces includes that of the edge or
// corner which they share. It is taken off once, mostly from the touch that adds least to it.
INLINE void share_hollow(const Collider *c, Touch *a, Touch *b) {
  const Particle *now = c->nodes->now;
  int shared[3], count = 0;
  for (int k = 1; k < 4; k++)
    if (has_corner(b, a->nodes[k]))
      shared[count++] = a->nodes[k];
  if (!count)
    return;
  const Vec3 offset = now[a->nodes[0]].x - now[shared[0]].x;
  const Vec3 edge = now[shared[count - 1]].x - now[shared[0]].x;
  const double gap =
      norm(offset - unit_ratio(dot(offset, edge), dot(edge, edge)) * edge) - c->radius[a->nodes[0]];
  const double common = barrier_respond(&c->law, a->reach, a->reach - gap).force;
  if (common == 0)
    return;
  const double more_a =
      fmax(barrier_respond(&c->law, a->reach, a->reach - a->gap).force - common, 0);
  const double more_b =
      fmax(barrier_respond(&c->law, a->reach, a->reach - b->gap).force - common, 0);
  const double from_a = more_a + more_b > 0 ? more_b / (more_a + more_b) : 0.5;
  a->ease *= 1 - from_a * common / (common + more_a);
  b->ease *= 1 - (1 - from_a) * common / (common + more_b);
}

// Off the rim of the other mesh, a vertex that meets it as a plane must not lean towards that rim.
INLINE double ease_of_leading_vertex(const Collider *c, const Touch *touch) {
  if (is_within_face(touch))
    return 1;
  const Particle *now = c->nodes->now;
  const Vec3 x = now[touch->nodes[1]].x;
  const Vec3 face = cross(now[touch->nodes[2]].x - x, now[touch->nodes[3]].x - x);
  const double off = dot(face, face) > 0 ? norm(cross(face, touch->normal)) / norm(face) : 1;
  const double lean = -relief_of_vertex(c, touch->nodes[0], touch->normal).least;
  return fade_in(1 - (off < lean ? off : lean) / TILT);
}

INLINE double ease_of_vertex(const Collider *c, const Touch *touch) {
  const Nodes *n = c->nodes;
  const int vertex = touch->nodes[0], body = n->body[vertex], other = n->body[touch->nodes[1]];
  if (body != OBSTACLE_BODY && (other == OBSTACLE_BODY || c->rank[body] <= c->rank[other]))
    return n->portion[vertex] * deepened(c, touch, vertex, ease_of_leading_vertex(c, touch));
  const Relief relief = relief_of_vertex(c, vertex, touch->normal);
  // Rigid contacts do not add up, so where two bodies lie flat the nodes of both bear the load.
  if (c->law.is_rigid && body != OBSTACLE_BODY && relief.least > -LEVEL_SLOPE)
    return 1;
  return lesser_portion(n, touch, 1) * deepened(c, touch, vertex, prominence(relief, touch->reach));
}

KERNEL size_t features_sift_vertex(const Collider *c, Touch *touches, size_t count,
                                   uint64_t *marks) {
  for (size_t i = 0; i < count; i++)
    marks[i] = mark_of(&touches[i], true);
  for (size_t i = 0; count > 1 && i < count; i++)
    touches[i].ease = !is_covered(touches, marks, count, i);
  size_t kept = 0;
  for (size_t i = 0; i < count; i++) {
    if (touches[i].ease == 0 || (touches[i].ease = ease_of_vertex(c, &touches[i])) == 0)
      continue;
    if (kept != i)
      touches[kept] = touches[i];
    const uint64_t mark = marks[kept] = marks[i];
    for (size_t j = 0; !c->law.is_rigid && j < kept; j++)
      if (marks[j] & mark)
        share_hollow(c, &touches[j], &touches[kept]);
    kept++;
  }
  return kept;
}

bool features_may_act_at_ends(const Collider *c, double gap) {
  return gap < (1 - c->deep) * c->inner_reach;
}

// It is 0 if both surfaces are smooth across their edges, and 1 if either has a ridge.
INLINE double sharpness_of_edges(const Collider *c, const Touch *touch) {
  const double steepest = fmax(relief_of_edge(c, touch->nodes, touch->normal).most,
                               relief_of_edge(c, touch->nodes + 2, -touch->normal).most);
  return fade_in(steepest / TILT - 1);
}

// Close to the end of either edge, that vertex takes over. The vertices also bear the load where
// two smooth continua press on each other: their edges are only chords, and would come and go from
// step to step, which shakes the nodes.
KERNEL bool features_sift_edges(const Collider *c, Touch *touch) {
  const Particle *now = c->nodes->now;
  const Nodes *n = c->nodes;
  const bool are_continua = n->is_continuum && n->body[touch->nodes[0]] != n->body[touch->nodes[3]];
  const double sharpness = are_continua ? sharpness_of_edges(c, touch) : 1;
  double ease = lesser_portion(n, touch, 2);
  for (int first = 0; ease > 0 && first < 4; first += 2) {
    const int *ends = touch->nodes + first;
    const double nearer = fmin(fabs(touch->weights[first]), fabs(touch->weights[first + 1]));
    const double to_end = nearer * norm(now[ends[1]].x - now[ends[0]].x);
    const Relief relief = relief_of_edge(c, ends, (first ? -1.0 : 1.0) * touch->normal);
    const double own = fade_in(to_end / (TILT * touch->gap)) * prominence(relief, touch->reach);
    ease *= deepened(c, touch, ends[0], can_bend(c, ends[0]) ? sharpness * own : own);
  }
  touch->ease *= ease;
  touch->ease_slope *= ease;
  return ease > 0;
}
