// The material of each element: that of its body, with the keys of the regions that hold it.
#pragma once

#include "models/solid/elements.h"
#include "models/solid/params.h"

// Whether the body or any of its regions has a strength.
bool materials_can_break(const Scene *scene, size_t body);
// Derives the strength or the energy of fracture from the other, for a body of that size.
void materials_complete(SolidKeys *keys, double size);
Material materials_law(const SolidKeys *keys);

// Sets an entry per tetrahedron of the body's mesh, which must stand where it starts. Cells of the
// same material get the same pointer, into the arena.
int materials_assign(const Scene *scene, size_t body, const Mesh *placed, double size, Arena *arena,
                     const SolidMaterial **cell_materials, const char **culprit, Error *err);
