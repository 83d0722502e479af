// The commands `plot` and `animate`, which the Python package in analysis/ carries out.
#include "base/file.h"
#include "cli/command.h"

#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

// Finding the modules is quick; importing them is not.
static char probe[] = "import importlib.util as u, sys; "
                      "sys.exit(not all(map(u.find_spec, ['xarray', 'matplotlib', 'netCDF4'])))";
// The folder goes first, and in place of the current one, so that no other `gambol` is imported.
static char start[] = "import sys; sys.path[0] = sys.argv.pop(1); "
                      "from gambol.__main__ import main; sys.exit(main())";

static bool has_modules(const char *python) {
  pid_t child;
  int status = 1;
  char *const argv[] = {(char *)python, "-c", probe, NULL};
  return posix_spawnp(&child, python, NULL, NULL, argv, environ) == 0 &&
         waitpid(child, &status, 0) == child && status == 0;
}

// The first on the PATH may be one without the system's packages.
static const char *find_python(Error *err) {
  const char *chosen = getenv("GAMBOL_PYTHON");
  const char *const usual[] = {"python3", "/usr/bin/python3", NULL}, *const only[] = {chosen, NULL};
  for (const char *const *python = chosen && *chosen ? only : usual; *python; python++)
    if (has_modules(*python))
      return *python;
  error_write(err,
              "pictures need Python 3 with xarray, matplotlib and netCDF4, and %s%s. On Debian: "
              "apt install python3-xarray python3-matplotlib python3-netcdf4; elsewhere, use pip "
              "or conda, and name the interpreter in GAMBOL_PYTHON if it is not python3",
              chosen && *chosen ? chosen : "python3", " is missing or lacks them");
  return NULL;
}

// Installed beside the program, or else in the checkout that it was built from.
static const char *find_package(const char *program, Arena *arena) {
  const char *installed = path_join(path_directory(program, arena), GAMBOL_INSTALLED_PYTHON, arena);
  return file_exists(path_join(installed, "gambol", arena)) ? installed : GAMBOL_SOURCE_PYTHON;
}

static gambol_exit run(const Arguments *a) {
  Error err;
  const char *program = command_program_path(a->arena, &err),
             *python = program ? find_python(&err) : NULL;
  if (!python)
    return command_fail(a, GAMBOL_EXIT_ERROR, &err);
  const char *package = find_package(program, a->arena), **argv = NULL;
  if (!file_exists(path_join(package, "gambol", a->arena))) {
    error_write(&err,
                "pictures need gambol's Python package, which is not in '%s'; use cmake --install",
                package);
    return command_fail(a, GAMBOL_EXIT_ERROR, &err);
  }
  size_t argc = 0;
  for (const char *const *word = (const char *const[]){python, "-B", "-c", start, package, NULL};
       *word; word++)
    *ARENA_PUSH(a->arena, argv, argc) = *word;
  for (char *const *word = a->rest; *word; word++)
    *ARENA_PUSH(a->arena, argv, argc) = *word;
  *ARENA_PUSH(a->arena, argv, argc) = NULL;
  setenv("GAMBOL_PROGRAM", program, 1); // for replays
  execvp(python, (char *const *)argv);
  error_write(&err, "cannot run %s: %s", python, strerror(errno));
  return command_fail(a, GAMBOL_EXIT_ERROR, &err);
}

const Command plot_command = {
    "plot", {"FILE"}, "Draw a result", .reads_own_arguments = true, .run = run};
const Command animate_command = {
    "animate", {"FILE"}, "Make a film of one case", .reads_own_arguments = true, .run = run};
