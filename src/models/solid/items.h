// What the elements of a body or a region give: its displacement, stresses and plastic strain.
#pragma once

#include "models/solid/stresses.h"

// A term of a mean. It names its node by a cell, so that it follows that through cracks.
typedef struct {
  int cell, node;                // The second counts within the cell.
  const SolidMaterial *material; // NULL: whichever has the greatest stress there.
  double weight;
} ItemSample;

// Means are by volume if it has cells. Otherwise it has samples.
typedef struct {
  Indices cells;
  LIST(ItemSample) samples;
} SolidItem;

// Once the elements are allocated. `cells` gives the cell of each tetrahedron of the body's mesh,
// whose nodes start at `first`. `region` is NULL for the whole body.
SolidItem item_create(const Elements *elements, const SceneItem *region, const Mesh *placed,
                      int first, const int *cells);

void item_find_displacement(const Elements *elements, const SolidItem *item, double mean[3]);

typedef struct {
  double volume, elastic_energy, plastic_work;
  double stress[9], von_mises_stress, principal_stress, plastic_strain;
} ItemMeans;

// With the elements observed. An item without cells needs their stresses extrapolated too.
void item_find_means(const Elements *elements, const SolidItem *item, ItemMeans *means);
// With the stresses extrapolated.
SolidPeaks item_find_peaks(const Elements *elements, const SolidItem *item);
