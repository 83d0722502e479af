// Finds the springs that have reached their limits, and removes them or splits their nodes.
#include "models/springs/fracture.h"

#include "physics/deformable/split.h"

// Springs this near their limits break together, as symmetry demands.
#define AT_ONCE 1e-12
// A spring whose node has split may stretch by this share more while it recoils.
#define REPRIEVE 0.25

// How far the squared length is from the nearer limit. It is negative beyond either.
INLINE double slack(const Spring *spring, const Particle *now) {
  const Vec3 span = spring_span(spring, now);
  const double square = dot(span, span), to_longest = spring->longest - square;
  const double to_shortest = spring->shortest > 0 ? square - spring->shortest : INFINITY;
  return to_longest < to_shortest ? to_longest : to_shortest;
}

INLINE double margin(const Spring *spring, const Particle *now) {
  return slack(spring, now) / (spring->rest * spring->rest);
}

KERNEL static double least_margin(const Network *net) {
  double least = INFINITY;
  for (size_t s = 0; s < net->springs.count; s++) {
    const Spring *spring = &net->springs.items[s];
    if (slack(spring, net->nodes->now) < least * spring->rest * spring->rest &&
        spring_is_active(spring))
      least = margin(spring, net->nodes->now);
  }
  return least;
}

double springs_guards(void *self, double t, const double *y, double *guards) {
  SpringSystem *s = self;
  nodes_place(&s->stage.motion.nodes, t, (const Particle *)y);
  guards[0] = least_margin(&s->network);
  return INFINITY;
}

static bool is_tied(const Nodes *n, int node) {
  for (size_t f = 0; f < n->followers.count; f++)
    if (n->followers.items[f].node == node || n->leader[n->followers.items[f].node] == node)
      return true;
  return false;
}

// A spring along the crack is shared between its lips, and a brace across it is removed.
static void share_springs(SpringSystem *s, int node, int twin, const Vec3 *direction) {
  Network *net = &s->network;
  const Particle *now = net->nodes->now;
  for (size_t i = 0, count = net->springs.count; i < count; i++) {
    Spring *spring = &net->springs.items[i];
    if (spring->a != node && spring->b != node) {
      spring->is_broken |= (s->sides[spring->a] ^ s->sides[spring->b]) == (SIDE_OLD | SIDE_NEW) &&
                           s->sides[spring->a] && s->sides[spring->b];
      continue;
    }
    const int other = spring->a + spring->b - node, side = s->sides[other];
    if (side == (SIDE_OLD | SIDE_NEW)) {
      spring->stiffness /= 2;
      const Spring copy = *spring;
      spring = LIST_PUSH(net->nodes->arena, net->springs);
      *spring = copy;
    }
    if (side ? side & SIDE_NEW : dot(now[other].x - now[node].x, *direction) > 0)
      *(spring->a == node ? &spring->a : &spring->b) = twin;
  }
}

// Returns the new node, or why there is none.
static int split_either_end(SpringSystem *s, Spring spring, Particle *state) {
  Collider *c = &s->stage.motion.collider;
  const Nodes *n = c->nodes;
  int outcome = SPLIT_IMPOSSIBLE;
  for (int end = 0; end < 2; end++) {
    const int node = end ? spring.b : spring.a;
    const Vec3 direction = (end ? -1.0 : 1.0) * spring_span(&spring, n->now);
    const int twin = is_tied(n, node)
                         ? SPLIT_IMPOSSIBLE
                         : split_node(c, &s->stage.cells, node, &direction, state, s->sides);
    if (twin >= 0) {
      share_springs(s, node, twin, &direction);
      return twin;
    }
    outcome = twin == SPLIT_BLOCKED ? twin : outcome;
  }
  return outcome;
}

// Returns whether anything broke: a spring holds if there is no cut to make at either node.
static bool fail(SpringSystem *s, Spring *spring, Particle *state) {
  const Nodes *n = &s->stage.motion.nodes;
  const double length = norm(spring_span(spring, n->now));
  if (body_of(s, (size_t)spring->body)->fracture == FRACTURE_SPLIT && spring->is_edge &&
      length > spring->rest && n->count < n->capacity) {
    const double longest = length + REPRIEVE * (length - spring->rest) + AT_ONCE * length;
    spring->longest = longest * longest;
    const int outcome = split_either_end(s, *spring, state);
    if (outcome != SPLIT_BLOCKED)
      return outcome >= 0;
  }
  spring->is_broken = true;
  if (spring->is_edge)
    cells_cut(&s->stage.cells, spring->a, spring->b, 2);
  return true;
}

// The inside of a crushed solid may be tangled. Cells that would bare a crossing crumble away, and
// leave their nodes and springs.
static void renew_surface(SpringSystem *s, double t) {
  Collider *c = &s->stage.motion.collider;
  for (Overlap o;;) {
    cells_find_surface(&s->stage.cells, t);
    collider_arrange(c, &s->stage.cells, t);
    if (!s->has_solids || !c->has_pairs || !collider_overlaps(c, &o) || o.plane)
      return;
    bool has_cut = false;
    for (int side = 1; side >= 0 && !has_cut; side--) {
      const int *nodes = o.nodes[side], body = c->nodes->body[nodes[0]];
      has_cut = body != OBSTACLE_BODY && body_can_break(body_of(s, (size_t)body)) &&
                cells_cut(&s->stage.cells, nodes[0], nodes[1], 4);
    }
    if (!has_cut)
      return;
  }
}

void springs_break(SpringSystem *s, double t, Particle *state) {
  size_t count = 0;
  for (size_t i = 0; s->can_break && i < s->network.springs.count; i++) {
    Spring *spring = &s->network.springs.items[i];
    if (spring_is_active(spring) && margin(spring, s->network.nodes->now) < AT_ONCE)
      count += fail(s, spring, state);
  }
  if (!count)
    return;
  stage_count_breaks(&s->stage, count, t);
  network_arrange(&s->network);
  renew_surface(s, t);
}
