#include "methods/boundary/kd_tree.h"

#include "base/arrays.h"
#include "base/number.h"
#include "methods/rounds.h"

#include <stdlib.h>

enum { LEAF_SIZE = 12 };

typedef struct {
  const double *points;
  size_t d, axis;
} KdOrder;

static int by_coordinate(const void *first, const void *second, void *order) {
  const KdOrder *o = order;
  const size_t a = *(const size_t *)first, b = *(const size_t *)second;
  const int sign = number_compare(&o->points[a * o->d + o->axis], &o->points[b * o->d + o->axis]);
  return sign ? sign : (a > b) - (a < b);
}

// The axes take turns.
static void split(KdOrder order, size_t *numbers, size_t count) {
  if (count <= LEAF_SIZE)
    return;
  qsort_r(numbers, count, sizeof *numbers, by_coordinate, &order);
  order.axis = (order.axis + 1) % order.d;
  split(order, numbers, count / 2);
  split(order, numbers + count / 2 + 1, count - count / 2 - 1);
}

KdTree kd_tree_create(const double *points, size_t d, const size_t *numbers, size_t count,
                      Arena *arena) {
  size_t *sorted = ARRAY_COPY(arena, numbers, count);
  split((KdOrder){points, d, 0}, sorted, count);
  const KdTree tree = {d, count, ARENA_NEW(arena, double, count *d), sorted};
  for (size_t i = 0; i < count; i++)
    memcpy(tree.points + i * d, points + sorted[i] * d, d * sizeof *points);
  return tree;
}

// The distances here are squared.
typedef struct {
  const KdTree *tree;
  const double *x;
  double beyond; // Only points that are farther count.
  NearestPoint nearest;
} KdQuery;

static void consider(KdQuery *q, size_t i) {
  const double *point = q->tree->points + i * q->tree->d;
  const double distance = squared_distance(point, q->x, q->tree->d);
  if (distance < q->nearest.distance && distance > q->beyond)
    q->nearest = (NearestPoint){point, distance, q->tree->numbers[i]};
}

static void descend(KdQuery *q, size_t first, size_t count, size_t axis) {
  if (count <= LEAF_SIZE) {
    for (size_t i = first; i < first + count; i++)
      consider(q, i);
    return;
  }
  const size_t d = q->tree->d, middle = first + count / 2, next = axis + 1 < d ? axis + 1 : 0;
  const size_t firsts[] = {first, middle + 1}, counts[] = {count / 2, count - count / 2 - 1};
  const double offset = q->x[axis] - q->tree->points[middle * d + axis];
  descend(q, firsts[offset > 0], counts[offset > 0], next);
  if (offset * offset < q->nearest.distance) {
    consider(q, middle);
    descend(q, firsts[offset <= 0], counts[offset <= 0], next);
  }
}

static NearestPoint find(const KdTree *tree, const double *x, double beyond) {
  KdQuery q = {tree, x, beyond, {.distance = INFINITY}};
  descend(&q, 0, tree->count, 0);
  q.nearest.distance = sqrt(q.nearest.distance);
  return q.nearest;
}

NearestPoint kd_tree_nearest(const KdTree *tree, const double *x) {
  return find(tree, x, -1);
}

NearestPoint kd_tree_neighbour(const KdTree *tree, const double *x) {
  return find(tree, x, 0);
}
