#include "mesh/mesh.h"
#include "base/number.h"
#include "cli/command.h"

static void print_json(const Mesh *mesh, const MeshSize *size) {
  printf("{\"vertices\": %zu, \"triangles\": %zu, \"tetrahedra\": %zu, \"volume\": %s, "
         "\"area\": %s, \"open_edges\": %zu}\n",
         mesh->nvertices, mesh->ntriangles, mesh->ntetrahedra, number_text(size->volume).text,
         number_text(size->area).text, size->nopen_edges);
}

static void print_text(const Mesh *mesh, const MeshSize *size) {
  printf("vertices    %zu\ntriangles   %zu\ntetrahedra  %zu\nvolume      %.9g\narea        %.9g\n"
         "open_edges  %zu\n",
         mesh->nvertices, mesh->ntriangles, mesh->ntetrahedra, size->volume, size->area,
         size->nopen_edges);
  for (size_t g = 0; g < mesh->ngroups; g++)
    printf("group       \"%s\": %zu vertices\n", mesh->groups[g].name, mesh->groups[g].nvertices);
}

static gambol_exit run(const Arguments *a) {
  const char *path = a->operands[0];
  Bytes content;
  Mesh mesh;
  Error err;
  if (file_read(path, MAX_MESH_BYTES, a->arena, &content, &err)) {
    error_prepend(&err, "cannot read '%s'", path);
    return command_fail(a, GAMBOL_EXIT_BAD_INPUT, &err);
  }
  if (mesh_parse_partly(content, path, a->arena, &mesh, &err))
    return command_fail(a, GAMBOL_EXIT_BAD_INPUT, &err);
  const MeshSize size = mesh_size(&mesh);
  if (mesh_check_whole(&mesh, path, &err) ||
      (!size.nopen_edges && mesh_check_solid(&mesh, path, &err)))
    fprintf(stderr, "gambol: warning: %s\n", err.text);
  if (mesh.ninverted)
    fprintf(stderr, "gambol: warning: %s: inverted or flat tetrahedra: %zu of %zu\n", path,
            mesh.ninverted, mesh.ntetrahedra);
  (option_text(a, "--json") ? print_json : print_text)(&mesh, &size);
  return GAMBOL_EXIT_OK;
}

static const Option options[] = {{"--json", .doc = "For scripts"}, {0}};

const Command mesh_command = {
    "mesh", {"FILE"}, "Show a mesh's counts, volume, area and open edges", options, .run = run};
