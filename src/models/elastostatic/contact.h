// Frictionless contact of the nodes with rigid obstacles.
#pragma once

#include "models/elastostatic/restraints.h"

typedef struct {
  size_t node, sector, obstacle;
  Vec3 normal;  // It points out of the obstacle.
  double gap;   // The gap before the body deforms.
  double force; // It acts along the normal.
} NodalContact;

typedef struct {
  // The contacts that carry a force. The caller gives room for each pair of a node and an obstacle.
  NodalContact *touches;
  size_t ntouches;
  // The rigid motion that the regions leave free. It is kept out of the response, so that strains
  // keep their digits.
  RigidMode motion;
} ContactSolution;

// Takes `response` as that to `share` times the loads, and adds the response to the forces of
// contact at time t. It always starts from no contact, so the result depends on nothing that came
// before.
Objection elastic_contact_solve(Structure *structure, double t, double share,
                                const Resultant *loads, double *response, ContactSolution *contact);
