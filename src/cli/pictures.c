// The commands `plot` and `animate`, which the Python package in analysis/ carries out.
//
// The current folder may be a stranger's. So Python starts in the package's folder, where relative
// entries of PATH and PYTHONPATH are harmless and matplotlib finds no matplotlibrc, and goes back
// once its search path is absolute.
#include "base/file.h"
#include "cli/command.h"

#include "base/process.h"
#include "base/words.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Finding the modules is quick; importing them is not.
static char probe[] = "import importlib.util as u, sys; "
                      "sys.exit(not all(map(u.find_spec, ['xarray', 'matplotlib', 'netCDF4'])))";
// The package's folder goes first, so that no other `gambol` is imported.
static char start[] = "import os, sys; sys.path[:] = map(os.path.abspath, ['', *sys.path]); "
                      "import matplotlib; os.chdir(sys.argv.pop(1)); "
                      "from gambol.__main__ import main; sys.exit(main())";

static bool has_modules(const char *python, Arena *arena, Error *err) {
  ProcessResult outcome;
  return !process_run((const char *[]){python, "-c", probe, NULL}, false, arena, &outcome, err) &&
         !outcome.failed;
}

// The first on the PATH may be one without the system's packages.
static const char *find_python(const char *here, Arena *arena, Error *err) {
  const char *chosen = getenv("GAMBOL_PYTHON");
  if (chosen && strchr(chosen, '/'))
    chosen = path_join(here, chosen, arena);
  const char *const usual[] = {"python3", "/usr/bin/python3", NULL}, *const only[] = {chosen, NULL};
  for (const char *const *python = chosen && *chosen ? only : usual; *python; python++)
    if (has_modules(*python, arena, err))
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
  const char *program = command_program_path(a->arena, &err), *here = path_absolute(".", a->arena);
  if (!program)
    return command_fail(a, GAMBOL_EXIT_ERROR, &err);
  const char *package = find_package(program, a->arena), *style = getenv("MATPLOTLIBRC");
  if (style && *style) // The user has named it, and perhaps from the current folder.
    setenv("MATPLOTLIBRC", path_join(here, style, a->arena), 1);
  if (!file_exists(path_join(package, "gambol", a->arena)) || chdir(package)) {
    error_write(&err,
                "pictures need gambol's Python package, which is not in '%s'; use cmake --install",
                package);
    return command_fail(a, GAMBOL_EXIT_ERROR, &err);
  }
  const char *python = find_python(here, a->arena, &err);
  if (!python)
    return command_fail(a, GAMBOL_EXIT_ERROR, &err);
  Words argv = {.arena = a->arena};
  words_add_all(&argv, (const char *[]){python, "-B", "-c", start, here, NULL});
  words_add_all(&argv, (const char *const *)a->rest);
  setenv("GAMBOL_PROGRAM", program, 1); // for replays
  // Many clusters' file systems have no locks, and a result is never changed in place.
  setenv("HDF5_USE_FILE_LOCKING", "FALSE", 1);
  execvp(python, (char *const *)argv.items);
  error_write(&err, "cannot run %s: %s", python, strerror(errno));
  return command_fail(a, GAMBOL_EXIT_ERROR, &err);
}

const Command plot_command = {
    "plot", {"FILE"}, "Draw a result", .reads_own_arguments = true, .run = run};
const Command animate_command = {
    "animate", {"FILE"}, "Make a film of one case", .reads_own_arguments = true, .run = run};
