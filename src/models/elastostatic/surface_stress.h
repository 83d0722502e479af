// Makes the stresses at the nodes of the surface agree with the loads on it.
#pragma once

#include "models/elastostatic/contact.h"
#include "models/elastostatic/stress.h"

void surface_stress_impose(const ElasticSetup *setup, const double *amounts, double share,
                           const ContactSolution *contact, const NodalStress *stress);
