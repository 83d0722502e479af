#include "physics/collision/neighbours.h"

#include "physics/collision/distance.h"
#include "physics/collision/method.h"
#include "physics/linalg/compare.h"

static BoundingBox box_of_body(const CollisionShape *shape, const BodyMotion *motion,
                               double margin) {
  Vec3 half = {0};
  for (int k = 0; k < 3; k++)
    half[k] = at_most(dot(lanes_abs(motion->rotation.row[k]), shape->half_sides), shape->size);
  const Vec3 centre = motion->datum + motion->position;
  return (BoundingBox){centre - half - margin / 2, centre + half + margin / 2};
}

// Whether the least ball about the first shape comes within the margin of the second. Between two
// meshes, that would cost more than it saves.
static bool is_near(const CollisionShape *first, const BodyMotion *a, const CollisionShape *second,
                    const BodyMotion *b, double margin) {
  const Vec3 centre = apply_t(b->rotation, origin_offset(a, b));
  const double distance = second->kind == SHAPE_MESH ? norm(centre) - second->size
                                                     : shape_distance(second, &centre).distance;
  return distance - first->size < margin;
}

// The bodies are sorted into a tree of boxes. Obstacles are few and large, so each body tries each.
void neighbours_find(BroadPhase *phase, const CollisionShape *shapes, const BodyMotion *motions,
                     size_t nbodies, size_t count, double margin, Arena *arena) {
  BoundingBox *boxes = LIST_RESERVE(arena, phase->tree.boxes, nbodies);
  phase->tree.boxes.count = nbodies;
  for (size_t i = 0; i < nbodies; i++)
    boxes[i] = box_of_body(&shapes[i], &motions[i], margin);
  boxes_sort(&phase->tree, arena);
  boxes_fit(&phase->tree);
  phase->pairs.count = 0;
  Indices *found = &phase->found;
  for (int i = 0; i < (int)nbodies; i++) {
    boxes_search(&phase->tree, &boxes[i], i + 1, arena, found);
    found->count = sort_unique(found->items, found->count, sizeof(int), compare_ints);
    for (size_t j = nbodies; j < count; j++)
      *LIST_PUSH(arena, *found) = (int)j;
    for (const int *j = found->items; j < found->items + found->count; j++)
      if (is_near(&shapes[i], &motions[i], &shapes[*j], &motions[*j], margin))
        *LIST_PUSH(arena, phase->pairs) = (Neighbours){i, *j};
  }
}
