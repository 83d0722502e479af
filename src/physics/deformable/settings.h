// The stages in which stage_complete chooses the automatic settings of a case. Private to this
// folder.
#pragma once

#include "physics/deformable/stage.h"

// What is known of a case before its first step.
typedef struct {
  TypicalScales typical;
  double gap;         // The least gap between different bodies or obstacles, as far as known, in m.
  double speed;       // The speed at which they may strike each other, in m/s.
  double compression; // The expected compression of the smallest body, in m.
} StartEstimate;

// These are in estimates.c.
StartEstimate settings_estimate(const MeshStage *stage, TypicalScales typical, double last_time);
double settings_total_mass(const Nodes *nodes);
// The least gap at the start: within a body if `is_inner`, and else between different things.
double settings_least_gap(const Collider *collider, bool is_inner);
// Whether the study says where the body starts. If not, it starts where the plane begins to act.
bool settings_is_placed(const StageParams *params);

// The three stages must be called in this order. The last needs `stage->layout`.
void settings_choose_contact(MeshStage *stage, const StartEstimate *start);
void settings_choose_method(MeshStage *stage, const StartEstimate *start, const Layout *asked);
void settings_choose_tolerances(MeshStage *stage, const StartEstimate *start, double rtol);
