// What is observed of a case: its signals, its frames and its matrices.
#pragma once

#include "models/solid/system.h"
#include "physics/deformable/readings.h"

typedef struct {
  Readings common;
  double elastic_energy, plastic_work, volume;
  double stress[9], peak_von_mises_stress, peak_principal_stress, peak_plastic_strain;
  double fracture_work, crack_area, fragment_count, mesh_error;
} SolidSignals;

// Of a body or a region. An obstacle has the first member alone.
typedef struct {
  ItemReadings common;
  double displacement[3];
  ItemMeans means;
  SolidPeaks peaks;
} SolidItemSignals;

enum { SOLID_ITEM_VALUES = sizeof(SolidItemSignals) / sizeof(double) };
enum { NEEDS_SURVEY = NEEDS_INTERIOR << 1 };

extern const Signal solid_signals[], solid_item_signals[];
extern const NodeField solid_node_fields[];

// Whether outputs with these needs may read stresses at nodes.
bool solid_reads_nodes(unsigned needs);
Objection solid_observe(void *self, double t, const double *y, const double *integrals,
                        unsigned needs, double *signals);
Objection solid_observe_item(void *self, double t, const double *y, ItemKind kind, size_t index,
                             unsigned needs, double *signals);
Objection solid_observe_nodes(void *self, double t, const double *y, double *const *values);
void solid_list_matrix(void *self, MatrixKind kind, EntryVisitor *visit, void *context);
