// The command `mesh`: shows the size of a mesh, and warns of its defects.
#include "physics/mesh/mesh.h"
#include "base/text/json.h"
#include "base/text/quote.h"
#include "cli/command.h"

static void print_json(const Mesh *mesh, const MeshSize *size) {
  json_t *object = json_object();
  json_put(object, "vertices", json_of_count(mesh->nvertices));
  json_put(object, "triangles", json_of_count(mesh->ntriangles));
  json_put(object, "tetrahedra", json_of_count(mesh->ntetrahedra));
  json_put(object, "volume", json_of_number(size->volume));
  json_put(object, "area", json_of_number(size->area));
  json_put(object, "open_edges", json_of_count(size->nopen_edges));
  json_print(stdout, object);
}

static void print_text(const Mesh *mesh, const MeshSize *size) {
  printf("vertices    %zu\ntriangles   %zu\ntetrahedra  %zu\nvolume      %.9g\narea        %.9g\n"
         "open_edges  %zu\n",
         mesh->nvertices, mesh->ntriangles, mesh->ntetrahedra, size->volume, size->area,
         size->nopen_edges);
  for (size_t g = 0; g < mesh->ngroups; g++) {
    fputs("group       \"", stdout);
    quote_terminal(stdout, mesh->groups[g].name);
    printf("\": %zu vertices\n", mesh->groups[g].nvertices);
  }
}

static gambol_exit run(const Arguments *a) {
  const char *path = a->operands[0];
  Bytes content;
  Mesh mesh;
  Error err;
  if (file_load(path, MAX_MESH_BYTES, a->arena, &content, &err) ||
      mesh_parse_partly(content, path, a->arena, &mesh, &err))
    return command_fail(a, GAMBOL_EXIT_BAD_INPUT, &err);
  const MeshSize size = mesh_size(&mesh);
  if (mesh_check_whole(&mesh, path, &err) ||
      (!size.nopen_edges && mesh_check_solid(&mesh, path, &err)))
    tell_warning(CODE(mesh_defect), "%s", err.text);
  if (mesh.ninverted)
    tell_warning(CODE(mesh_defect), "%s: inverted or flat tetrahedra: %zu of %zu", path,
                 mesh.ninverted, mesh.ntetrahedra);
  (option_text(a, "--json") ? print_json : print_text)(&mesh, &size);
  return GAMBOL_EXIT_OK;
}

static const Option options[] = {{"--json", .doc = "For scripts"}, {0}};

const Command mesh_command = {
    "mesh", {"FILE"}, "Show a mesh's counts, volume, area and open edges", options, .run = run};
