// A bounding volume hierarchy with four branches at each fork.
#include "physics/mesh/boxes.h"

#include <float.h>
#include <stdlib.h>

// Single precision, rounded outwards, so that four boxes are tested at once on any CPU.
typedef float Floats __attribute__((vector_size(16)));
typedef int Ints __attribute__((vector_size(16)));

typedef struct Fork {
  Floats low[3], high[3];
  Ints last; // the highest item in each branch; -1 if it is empty
} Fork;

static inline float rounded(double x, double direction) {
  const double beyond = x + direction * (FLT_EPSILON * fabs(x) + FLT_MIN);
  return beyond > FLT_MAX ? INFINITY : beyond < -FLT_MAX ? -INFINITY : (float)beyond;
}

typedef struct {
  const Vec3 *points;
  int axis;
} PointOrder;

static int compare_along(const void *first, const void *second, void *context) {
  const PointOrder *order = context;
  const int a = *(const int *)first, b = *(const int *)second;
  const double difference = order->points[a][order->axis] - order->points[b][order->axis];
  return difference != 0 ? (difference > 0) - (difference < 0) : a - b;
}

int box_sort_points(const BoundingBox *box, const Vec3 *points, int *indices, size_t count) {
  const Vec3 sides = box->high - box->low;
  PointOrder order = {points, sides[2] > fmax(sides[0], sides[1]) ? 2 : sides[1] > sides[0]};
  qsort_r(indices, count, sizeof *indices, compare_along, &order);
  return order.axis;
}

BoundingBox box_of_points(const Vec3 *points, const int *indices, size_t count) {
  BoundingBox box = box_around(points[indices[0]], 0);
  for (size_t i = 1; i < count; i++)
    box = box_with(box, points[indices[i]]);
  return box;
}

// Halves along the longest side, at a power of two so that forks hold whole halves.
void box_order_points(const Vec3 *points, int *indices, size_t count) {
  if (count <= 4)
    return;
  const BoundingBox box = box_of_points(points, indices, count);
  box_sort_points(&box, points, indices, count);
  size_t half = 4;
  while (2 * half < count)
    half *= 2;
  box_order_points(points, indices, half);
  box_order_points(points, indices + half, count - half);
}

int *boxes_resize(BoxTree *tree, size_t count, Arena *arena) {
  LIST_RESERVE(arena, tree->order, count);
  tree->order.count = count;
  for (tree->nlevels = 0; count > (tree->nlevels ? 1 : 0); tree->nlevels++) {
    count = (count + 3) / 4;
    tree->level_start[tree->nlevels + 1] = tree->level_start[tree->nlevels] + count;
  }
  LIST_RESERVE(arena, tree->forks, tree->level_start[tree->nlevels]);
  return tree->order.items;
}

void boxes_sort(BoxTree *tree, Arena *arena) {
  const size_t count = tree->boxes.count;
  int *order = boxes_resize(tree, count, arena);
  SCOPED Arena scratch = {0};
  Vec3 *centers = ARENA_NEW(&scratch, Vec3, count); // Doubled, which keeps their order.
  for (size_t i = 0; i < count; i++) {
    order[i] = (int)i;
    centers[i] = tree->boxes.items[i].low + tree->boxes.items[i].high;
  }
  box_order_points(centers, order, count);
}

static void fit_branch(Fork *fork, size_t branch, const Fork *below) {
  for (int i = 0; i < 4 && below->last[i] >= 0; i++) {
    for (int k = 0; k < 3; k++) {
      const float low = fork->low[k][branch], high = fork->high[k][branch];
      fork->low[k][branch] = i && low < below->low[k][i] ? low : below->low[k][i];
      fork->high[k][branch] = i && high > below->high[k][i] ? high : below->high[k][i];
    }
    if (below->last[i] > fork->last[branch])
      fork->last[branch] = below->last[i];
  }
}

void boxes_fit(BoxTree *tree) {
  Fork *forks = tree->forks.items;
  for (size_t f = 0; f < tree->level_start[tree->nlevels]; f++)
    forks[f].last = (Ints){-1, -1, -1, -1};
  for (size_t i = 0; i < tree->order.count; i++) {
    const int item = forks[i / 4].last[i % 4] = tree->order.items[i];
    for (int k = 0; k < 3; k++) {
      forks[i / 4].low[k][i % 4] = rounded(tree->boxes.items[item].low[k], -1);
      forks[i / 4].high[k][i % 4] = rounded(tree->boxes.items[item].high[k], 1);
    }
  }
  const size_t *start = tree->level_start;
  for (int level = 1; level < tree->nlevels; level++)
    for (size_t i = 0; i < start[level] - start[level - 1]; i++)
      fit_branch(&forks[start[level] + i / 4], i % 4, &forks[start[level - 1] + i]);
}

// Level by level, with the branches that are met queued in `found` itself, and without a jump that
// depends on a box.
void boxes_search(const BoxTree *tree, const BoundingBox *box, int first, Arena *arena,
                  Indices *found) {
  float low[3], high[3];
  for (int k = 0; k < 3; k++) {
    low[k] = rounded(box->low[k], -1);
    high[k] = rounded(box->high[k], 1);
  }
  found->count = 0;
  if (!tree->nlevels)
    return;
  *LIST_PUSH(arena, *found) = 0;
  size_t begin = 0, end = 1;
  for (int level = tree->nlevels - 1; level >= 0; level--) {
    int *queue = LIST_RESERVE(arena, *found, end + 4 * (end - begin));
    for (const size_t stop = end; begin < stop; begin++) {
      const int index = queue[begin];
      const Fork *fork = &tree->forks.items[tree->level_start[level] + (size_t)index];
      Ints meets = fork->last >= first;
      for (int k = 0; k < 3; k++)
        meets &= (fork->low[k] <= high[k]) & (fork->high[k] >= low[k]);
      for (int i = 0; i < 4; i++) {
        queue[end] = 4 * index + i;
        end += (size_t)(meets[i] & 1);
      }
    }
  }
  for (found->count = 0; begin < end; begin++)
    found->items[found->count++] = tree->order.items[found->items[begin]];
}

typedef struct {
  const BoxTree *tree;
  Vec3 point;
  double reach;
  BoxVisitor *visit;
  void *context;
} BoxQuery;

KERNEL static void descend(BoxQuery *query, int level, size_t index) {
  const Fork *fork = &query->tree->forks.items[query->tree->level_start[level] + index];
  Lanes squares = {0};
  for (int k = 0; k < 3; k++) {
    const Lanes below = __builtin_convertvector(fork->low[k], Lanes) - query->point[k];
    const Lanes above = query->point[k] - __builtin_convertvector(fork->high[k], Lanes);
    const Lanes outside = lanes_max(lanes_max(below, above), lanes_all(0));
    squares += outside * outside;
  }
  int order[4], count = 0;
  for (int i = 0; i < 4 && fork->last[i] >= 0; i++) {
    if (!(squares[i] <= query->reach * query->reach))
      continue;
    int at = count++;
    for (; at > 0 && squares[order[at - 1]] > squares[i]; at--)
      order[at] = order[at - 1];
    order[at] = i;
  }
  for (int i = 0; i < count && squares[order[i]] <= query->reach * query->reach; i++)
    if (level)
      descend(query, level - 1, 4 * index + (size_t)order[i]);
    else
      query->reach = query->visit(query->context, fork->last[order[i]]);
}

void boxes_visit(const BoxTree *tree, const Vec3 *point, double reach, BoxVisitor *visit,
                 void *context) {
  if (tree->nlevels)
    descend(&(BoxQuery){tree, *point, reach, visit, context}, tree->nlevels - 1, 0);
}

BoxTree boxes_of_triangles(const Mesh *mesh, Arena *arena) {
  BoxTree tree = {0};
  for (size_t t = 0; t < mesh->ntriangles; t++) {
    BoundingBox box = box_empty();
    for (int k = 0; k < 3; k++)
      box = box_with(box, mesh_corner(mesh, t, k));
    *LIST_PUSH(arena, tree.boxes) = box;
  }
  boxes_sort(&tree, arena);
  boxes_fit(&tree);
  return tree;
}
