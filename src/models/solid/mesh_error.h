// Estimates the error of the mesh as Zienkiewicz and Zhu do: by how far the stress of each element
// lies from a smooth field through its means at the nodes.
#pragma once

#include "models/solid/elements.h"

// The share of the elastic energy that is in error, at the latest evaluation.
double mesh_error_estimate(const Elements *elements);
