// Frictionless contact of the nodes with rigid obstacles.
#pragma once

#include "models/elastostatic/restraints.h"

typedef struct {
  size_t node, sector, obstacle;
  Vec3 normal;  // out of the obstacle
  double gap;   // before the body deforms
  double force; // along the normal
} NodalContact;

typedef struct {
  NodalContact *touches; // that carry a force. The caller gives room for each node and obstacle
  size_t ntouches;
  RigidMode motion; // that the regions leave free. The response lacks it, so that strains keep
                    // their digits
} ContactSolution;

// Takes the response to that share of the loads, and adds that to the forces of contact at time t.
// It always starts from no contact, so the result depends on nothing that came before.
Objection elastic_contact_solve(Structure *structure, double t, double share,
                                const Resultant *loads, double *response, ContactSolution *contact);
