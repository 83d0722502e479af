#include "models/near_wall/dynamics.h"
#include "models/near_wall/events.h"
#include "models/near_wall/monitor.h"
#include "models/near_wall/outputs.h"

extern const char near_wall_example_yaml[]; // the build embeds example.yaml

const Model near_wall_model = {
    .name = "near_wall",
    .doc = "A sphere in Stokes flow near a wall, such as a microrobot in a channel",
    .example = near_wall_example_yaml,
    .revision = 2,
    .default_rtol = DEFAULT_RTOL,
    .params = near_wall_params,
    .params_size = sizeof(NearWallParams),
    .signals = near_wall_signals,
    .nsignals = sizeof(NearWallSignals) / sizeof(double),
    .default_outputs = (const char *const[]){"position", "velocity", "gap", "force", NULL},
    .warnings = near_wall_warnings,
    .check = near_wall_check,
    .create = near_wall_create,
    .start = near_wall_start,
    .ode.rate = near_wall_rate,
    .lanes = {sizeof(SpherePack), near_wall_kind, near_wall_load, near_wall_pack_rate},
    .guards = near_wall_guards,
    .jump = near_wall_jump,
    .jumps_at_impacts = true,
    .sense = near_wall_sense,
    .monitor = near_wall_monitor,
    .observe = near_wall_observe,
    .frame = near_wall_frame,
    .place_nodes = near_wall_place_nodes,
};
