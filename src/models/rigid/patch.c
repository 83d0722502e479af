// Where a soft sphere overlaps an obstacle in more than one simple place.
//
// One force for each locally nearest point would double, at full overlap, as a second face of a
// shallow crease comes in. So the potential is summed over the faces, edges and vertices, each at
// its own nearest point, with the weights of mesh/weights.h. Most terms cancel: what is left is the
// minima of the distance, less its saddles, plus its maxima. That is continuous, and conserves
// energy.
#include "models/rigid/obstacle.h"

typedef struct {
  Body *body;
  const Motion *motion;
} Search;

// The same for a part in each of its triangles.
static uint64_t identify(const Body *body, size_t feature) {
  const int *corners = obstacle_of(body)->mesh.triangles[feature / FEATURES];
  const size_t part = feature % FEATURES;
  if (is_face(feature))
    return ~(uint64_t)feature;
  const uint64_t a = (uint64_t)corners[(part - PART_EDGE) % 3];
  const uint64_t b = part >= PART_CORNER ? a : (uint64_t)corners[part % 3];
  return a < b ? a << 32 | b : b << 32 | a;
}

// False if that feature does not overlap.
static bool add_term(const Search *s, size_t feature, int weight) {
  Body *body = s->body;
  const uint64_t identity = identify(body, feature);
  for (Term *term = body->terms; term < body->terms + body->nterms; term++)
    if (term->identity == identity) {
      if ((term->weight += weight) == 0)
        *term = body->terms[--body->nterms];
      return true;
    }
  const Touch touch = obstacle_support.touch(body, s->motion, feature);
  if (touch.gap >= 0)
    return false;
  if (body->nterms == body->term_room)
    ARENA_PUSH(body->arena, body->terms, body->term_room)->weight = 0;
  body->terms[body->nterms++] = (Term){touch, identity, weight};
  return true;
}

KERNEL static double add_triangle(void *search, int index) {
  const Search *s = search;
  const Body *body = s->body;
  const size_t first = (size_t)index * FEATURES;
  const Mat3 triangle = triangle_of(body, first);
  const Vec3 centre = centre_of(body, s->motion);
  const int *weights = obstacle_of(body)->weights[index];
  const bool overlaps = add_term(s, nearest_feature(triangle, first, centre), 1);
  for (int k = 0; overlaps && k < 3; k++) {
    if (weights[PART_EDGE + k])
      add_term(s, first + (size_t)nearest_part_of_edge(triangle, k, centre),
               weights[PART_EDGE + k]);
    if (weights[PART_CORNER + k])
      add_term(s, first + (size_t)(PART_CORNER + k), weights[PART_CORNER + k]);
  }
  return body->shape.radius / body->params.mesh_scale;
}

static void find_terms(Body *body, const Motion *motion) {
  double centre[3];
  vec3_store(centre_of(body, motion) / body->params.mesh_scale, centre);
  body->nterms = 0;
  tree_search(&obstacle_of(body)->tree, centre, body->shape.radius / body->params.mesh_scale,
              add_triangle, &(Search){body, motion});
}

bool patch_is_intricate(Body *body, const Motion *motion) {
  find_terms(body, motion);
  bool is_intricate = body->nterms > body->ncontacts;
  for (size_t i = 0; i < body->nterms; i++)
    is_intricate |= body->terms[i].weight != 1;
  return is_intricate;
}

// The two faces of a very shallow crease overlap just before their edge does, and are one piece.
int patch_count_pieces(Body *body, const Motion *motion) {
  find_terms(body, motion);
  int count = 0;
  for (const Term *term = body->terms; term < body->terms + body->nterms; term++)
    if (term->weight < 0 || -term->touch.gap > FLATNESS * body->shape.radius)
      count += term->weight;
  return count;
}
