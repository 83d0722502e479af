// The broad phase: which of many shapes are near enough to need a closer look.
#pragma once

#include "physics/collision/pair.h"
#include "physics/mesh/boxes.h"

typedef struct {
  int first, second; // first < second
} Neighbours;

// Zero at first. It keeps its memory from one search to the next.
typedef struct {
  LIST(Neighbours) pairs; // In rising order.
  BoxTree tree;
  Indices found;
} BroadPhase;

// Lists at least the pairs whose gap is less than `margin`. The first `nbodies` shapes are bodies,
// and the others are obstacles, which do not meet each other. The list holds every pair that can
// touch until some point of a shape has moved by half the margin.
void neighbours_find(BroadPhase *phase, const CollisionShape *shapes, const BodyMotion *motions,
                     size_t nbodies, size_t count, double margin, Arena *arena);
