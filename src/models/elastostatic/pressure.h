// The pressure and area of contact, from the forces on the nodes.
#pragma once

#include "models/elastostatic/contact.h"

typedef struct {
  Vec3 force;
  double area, peak;
  double *pressures; // on each sector of each node; NULL if nothing touches
} ContactPatch;

// Of the obstacles that are flagged, or of all for NULL.
void pressure_recover(const ElasticBody *body, const ContactSolution *contact,
                      const bool *obstacles, ContactPatch *patch, Arena *arena);
