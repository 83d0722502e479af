// Finds the nearest of some points, in any number of dimensions (Friedman, Bentley and Finkel,
// 1977).
#pragma once

#include "base/arena.h"

typedef struct {
  size_t d, count;
  double *points;  // A copy of the points, with the median of each subtree at its middle.
  size_t *numbers; // The number that the caller gave each point.
} KdTree;

typedef struct {
  const double *point; // NULL if the tree is empty.
  double distance;
  size_t number;
} NearestPoint;

// Builds the tree of the points that have these numbers.
KdTree kd_tree_create(const double *points, size_t d, const size_t *numbers, size_t count,
                      Arena *arena);
NearestPoint kd_tree_nearest(const KdTree *tree, const double *x);
// Gives the nearest neighbour of a point of the tree. Points at the same place do not count.
NearestPoint kd_tree_neighbour(const KdTree *tree, const double *x);
