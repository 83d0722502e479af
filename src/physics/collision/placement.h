// Where a sphere is set down on an obstacle's mesh.
#pragma once

#include "physics/collision/shape.h"
#include "physics/mesh/boxes.h"

// The height of the lowest point at which a sphere over (x, y) just touches the sheet, in the
// sheet's axes. It is NaN if nothing is there to lie on. `is_enclosed` is set if the sphere then
// lies in a closed box, which may have been meant as a solid block.
double sheet_touching_height(const CollisionShape *sheet, double radius, double x, double y,
                             bool *is_enclosed);

// The least box that holds the sheet, in m.
BoundingBox sheet_bounds(const CollisionShape *sheet);
