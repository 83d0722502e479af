// The search for a Pareto front: a population breeds as in NSGA-II (Deb et al., 2002), and is
// thinned by how much each member adds to the front.
#pragma once

#include "methods/optimize/goal.h"

enum { NSGA2_POPULATION = 100 };

typedef struct {
  Candidates candidates;
  size_t members[NSGA2_POPULATION]; // Each is a case that is usable.
  size_t ranks[NSGA2_POPULATION];   // A lower rank is better.
  double worth[NSGA2_POPULATION];   // What each member adds to the front of its rank.
  size_t count;
  size_t seen; // How many cases have been considered as members.
} Nsga2;

Propose nsga2_propose;
