// The tables of parameters and keys, and the checks that need no mesh.
#include "models/springs/params.h"

#include "base/rows.h"
#include "models/springs/outputs.h"

#define MAX_NODES 5e6

#define ROW_STRUCT SpringsParams
#define IF_BUILT_IN .used_when = "shape=sheet|box|chain"
#define IF_BREAKABLE .used_when = "breaking_strain or crushing_strain"

const Param springs_params[] = {
    {CHOICE(shape), "sheet", "sheet|box|chain|mesh",
     .doc = "A sheet in x and y, a solid lattice, a chain along x, or a mesh"},
    {REAL_VECTOR(edges), "m", "0.2", POSITIVE, .doc = "Size of the shape", IF_BUILT_IN},
    {MEMBER(node_count), PARAM_INTEGER, VECTOR, "1", "8", "[2, 1e6]",
     .doc = "Nodes along each edge", IF_BUILT_IN},
    {REAL(ripple_height), "m", "0", .doc = "Adds this times sin(k . x) to z, from the centre",
     IF_BUILT_IN},
    {REAL_VECTOR(ripple_wavenumber), "m-1", "0", .doc = "That k", IF_BUILT_IN},
    {MEMBER(mesh), PARAM_FILE, SCALAR, "1",
     .doc = "Triangles for a shell, or tetrahedra for a solid", .used_when = "shape=mesh",
     .load = scene_load_mesh, .companion = mesh_companion},
    {REAL(mesh_scale), "1", "1", POSITIVE, .doc = "Metres per unit of the mesh",
     .used_when = "shape=mesh"},
    {REAL(density), "kg m-3", "1000", POSITIVE, .doc = "Density", .used_when = "no mass"},
    {REAL(thickness), "m", "1e-3", POSITIVE,
     .doc = "Of a sheet or shell, or the side of a chain's square section; only for the mass",
     .used_when = "shape=sheet|chain|mesh and no mass"},
    {REAL(mass), "kg", NULL, POSITIVE, .doc = "Mass of the body"},

    {REAL(spring_stiffness), "N m-1", "1000", POSITIVE,
     .doc = "Stiffness of the spring on an edge"},
    {REAL(shear_stiffness), "N m-1", NULL, NOT_NEGATIVE,
     .doc = "Stiffness of a spring on a diagonal", .used_when = "shape=sheet|box"},
    {REAL(bending_stiffness), "N m-1", NULL, NOT_NEGATIVE,
     .doc = "Stiffness of a spring that skips a node, or crosses an edge of a shell",
     .used_when = "shape=sheet|chain|mesh"},
    {REAL(damping_time), "s", "1e-3", NOT_NEGATIVE,
     .doc = "Each damper over its spring's stiffness"},
    {REAL(yield_strain), "1", NULL, NOT_NEGATIVE,
     .doc = "Strain at first yield; never if not given"},
    {REAL(hardening_ratio), "1", "0", NOT_NEGATIVE,
     .doc = "Rise of the yield strain per plastic strain", .used_when = "yield_strain"},
    {REAL(creep_time), "s", "0", NOT_NEGATIVE,
     .doc = "Elastic strain beyond yield per rate of plastic strain, or 0 for no creep"},
    {REAL(breaking_strain), "1", NULL, POSITIVE,
     .doc = "Stretch that breaks a spring; none if not given"},
    {REAL(crushing_strain), "1", NULL, "(0, 1)",
     .doc = "Compression that breaks a spring; none if not given"},
    {REAL(strength_scatter), "1", "0", "[0, 1)",
     .doc = "Share by which those two vary either way from spring to spring", IF_BREAKABLE},
    {CHOICE(fracture), "remove", "remove|split", .doc = "Remove the spring, or split its node",
     IF_BREAKABLE},

    STAGE_PARAMS("barrier"),
    {0},
};

static const Param region_keys[] = {STAGE_REGION_KEYS("Force, spread as their mass is"), {0}};

const SceneForm springs_scene = {offsetof(StageParams, scene),
                                 stage_obstacle_keys,
                                 region_keys,
                                 sizeof(ObstacleKeys),
                                 sizeof(StageRegion),
                                 {[ITEM_BODY] = {springs_item_signals, ITEM_VALUES},
                                  [ITEM_OBSTACLE] = {obstacle_signals, ITEM_VALUES},
                                  [ITEM_REGION] = {springs_item_signals, ITEM_VALUES}},
                                 .has_elements = false};

double body_count_nodes(const SpringsParams *b) {
  if (b->shape == SPRINGS_MESH)
    return (double)((const Mesh *)b->mesh)->nvertices;
  return (double)b->node_count[0] * (b->shape == SPRINGS_CHAIN ? 1 : b->node_count[1]) *
         (b->shape == SPRINGS_BOX ? b->node_count[2] : 1);
}

static double count_nodes(const SpringsParams *p) {
  double count = 0;
  for (size_t b = 0; b < p->common.scene.bodies.count; b++)
    count += body_count_nodes(p->common.scene.bodies.items[b].values);
  return count;
}

int springs_check(const void *params, const char **culprit, Error *err) {
  const SpringsParams *p = params;
  *culprit = "node_count_x";
  if (count_nodes(p) > MAX_NODES)
    return error_set(err, "the bodies have %.3g nodes; the limit is %.0e", count_nodes(p),
                     MAX_NODES);
  *culprit = "creep_time";
  for (size_t b = 0; b < p->common.scene.bodies.count; b++) {
    const SpringsParams *body = p->common.scene.bodies.items[b].values;
    if (body->creep_time > 0 && isnan(body->yield_strain))
      return error_set(err, "creep_time needs a yield_strain; give 0 for creep under any load");
  }
  return stage_check(&p->common, culprit, err);
}

bool springs_is_large(const void *params) {
  return count_nodes(params) >= LARGE_SCENE_NODES;
}
