#include "models/affine/dynamics.h"
#include "models/affine/loads.h"
#include "models/affine/monitor.h"
#include "models/affine/outputs.h"

extern const char affine_example_yaml[]; // the build embeds example.yaml

const Model affine_model = {
    .name = "affine",
    .doc = "A soft body that deforms affinely, remodels, bounces and crawls among planes",
    .example = affine_example_yaml,
    .revision = 2,
    .default_rtol = 1e-10,
    .params = affine_params,
    .params_size = sizeof(AffineParams),
    .scene = &affine_scene,
    .signals = affine_signals,
    .nsignals = sizeof(AffineSignals) / sizeof(double),
    .nintegrals = AFFINE_INTEGRALS,
    .default_outputs = (const char *const[]){"position", "velocity", "gap", "force", NULL},
    .warnings = affine_warnings,
    .check = affine_check,
    .is_large = affine_is_large,
    .create = affine_create,
    .start = affine_start,
    .ode = {affine_rate, affine_residual, affine_multipliers},
    .lanes = {.pack_size = sizeof(AffinePack),
              .kind = affine_kind,
              .load = affine_load,
              .rate = affine_lane_rate},
    .sense = affine_sense,
    .monitor = affine_monitor,
    .integrands = affine_integrands,
    .observe = affine_observe,
    .observe_item = affine_observe_item,
    .frame = affine_frame,
    .place_nodes = affine_place_nodes,
    .place_relaxed_nodes = affine_place_relaxed_nodes,
};
