#include "base/usercode/compile.h"

#include "base/encoding.h"
#include "base/hash.h"
#include "base/process.h"
#include "base/usercode/source.h"

#include "base/words.h"
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#define MAX_LIBRARY_BYTES 1000000000U

extern const char routine_short_names_c[]; // the build embeds it

// Like the built-in laws, users' code is compiled without contraction. With -Bsymbolic, a library's
// calls reach its own functions first.
#define COMMON_FLAGS "-O2 -fPIC -shared -ffp-contract=off -fno-math-errno -Wl,-Bsymbolic"

#define FORTRAN_DIALECT                                                                            \
  "-std=legacy -fd-lines-as-comments -ffixed-line-length-none "                                    \
  "-ffree-line-length-none -freal-4-real-8"

static const struct {
  const char *name, *variable, *program;
  const char *flags[2]; // by kind
} compilers[] = {
    [LANGUAGE_C] = {"C",
                    "CC",
                    "cc",
                    {"-w -lm", "-Werror=incompatible-pointer-types -Werror=return-type "
                               "-Werror=implicit-function-declaration -lm"}},
    [LANGUAGE_CXX] = {"C++",
                      "CXX",
                      "c++",
                      {"-w -fpermissive -fvisibility-inlines-hidden",
                       "-Werror=return-type -fvisibility=hidden"}},
    [LANGUAGE_FORTRAN] = {"Fortran",
                          "FC",
                          "gfortran",
                          {"-w -fno-automatic -finit-local-zero " FORTRAN_DIALECT, ""}},
};

typedef struct {
  CodeKind kind;
  SourceFile source;
  const char *path;
  Arena *arena;
  char *folder; // to work in
} Build;

static const char *compiler_of(const Build *b) {
  const char *chosen = getenv(compilers[b->source.language].variable);
  return chosen && chosen[strspn(chosen, " ")] ? chosen : compilers[b->source.language].program;
}

// Identifies a program by its path and size, which the nodes of a cluster agree on.
static const char *identify_program(const char *command, Arena *arena) {
  const char *path = program_on_path(arena_text(arena, command, strcspn(command, " ")), arena);
  struct stat status;
  return path && stat(path, &status) == 0
             ? arena_printf(arena, "%s %jd", path, (intmax_t)status.st_size)
             : "";
}

static uint64_t hash_build(const Build *b) {
  struct utsname system = {0};
  uname(&system);
  const char *const parts[] = {b->source.text,
                               b->source.extension,
                               compiler_of(b),
                               identify_program(compiler_of(b), b->arena),
                               COMMON_FLAGS,
                               compilers[b->source.language].flags[b->kind],
                               source_supplied_header("gambol.h"),
                               source_supplied_header("stdafx.h"),
                               source_supplied_header("DllFunc.h"),
                               routine_short_names_c,
                               system.machine};
  uint64_t hash = HASH_START;
  for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
    hash = hash_text(hash, parts[i]);
  Bytes content;
  for (size_t i = 0; i < b->source.nincluded; i++)
    if (!file_read(b->source.included[i], MAX_LIBRARY_BYTES, b->arena, &content, &(Error){""}))
      hash = hash_bytes(hash, content.data, content.size + 1);
  return hash;
}

// The libraries in the folder will be run, so nobody else may write to it.
static bool is_own_folder(const char *path) {
  struct stat status;
  mkdir(path, S_IRWXU);
  return lstat(path, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
         !(status.st_mode & (S_IWGRP | S_IWOTH)) && access(path, W_OK) == 0;
}

static const char *find_cache(Arena *arena, Error *err) {
  const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
  if (!cache || *cache != '/')
    cache = home && *home == '/' ? path_join(home, ".cache", arena) : NULL;
  if (cache) {
    mkdir(cache, S_IRWXU);
    if (is_own_folder(cache = path_join(cache, "gambol", arena)))
      return cache;
  }
  cache = arena_printf(arena, "%s/gambol-%u", directory_for_scratch(), geteuid());
  if (is_own_folder(cache))
    return cache;
  error_write(err, "there is no folder to compile in; set XDG_CACHE_HOME to one of your own");
  return NULL;
}

static int write_file(const Build *b, const char *name, const char *text, Error *err) {
  return file_write(path_join(b->folder, name, b->arena), text, strlen(text), err);
}

// The marker makes the compiler's messages name the author's file.
static int write_sources(const Build *b, Words *argv, Error *err) {
  const SourceFile *source = &b->source;
  const char *name = arena_printf(b->arena, "routine%s", source->extension);
  const char *shown = strpbrk(b->path, "\"\\\n") ? name : b->path;
  for (size_t i = 0; i < source->nsupplied; i++)
    if (write_file(b, source->supplied[i], source_supplied_header(source->supplied[i]), err))
      return -1;
  words_add(argv, path_join(b->folder, name, b->arena));
  if (write_file(b, name, arena_printf(b->arena, "# 1 \"%s\"\n%s\n", shown, source->text), err))
    return -1;
  if (b->kind == CODE_PLUGIN)
    return 0;
  const bool is_fortran = source->language == LANGUAGE_FORTRAN;
  const char *extra = is_fortran ? "short_names.c" : "stdafx.h";
  words_add(argv, is_fortran ? arena_printf(b->arena, "-J%s", b->folder) : "-include");
  words_add(argv, path_join(b->folder, extra, b->arena));
  return write_file(b, extra, is_fortran ? routine_short_names_c : source_supplied_header(extra),
                    err);
}

#define FORTRAN_STEP(name)                                                                         \
  "      subroutine " name                                                                         \
  "(x_of_step, x0_of_step, h0_of_step, x1_of_step, h1_of_step, i, v, j)\n"                         \
  "      double precision x_of_step, x0_of_step, h0_of_step, x1_of_step, h1_of_step, v\n      "    \
  "end\n"

// Fortran would pass an integer's bits as a real's. The compiler notices only in calls of what the
// same file defines, so it reads the source once more, with dummies of the steps. Its exit status
// cannot tell these calls from the harmless mismatches of old code, so its messages are searched,
// for names and keywords alone, which no locale translates.
static int check_fortran_calls(const Build *b, Error *err) {
  Words argv = {.arena = b->arena};
  const char *name = arena_printf(b->arena, "calls%s", b->source.extension);
  const char *steps = FORTRAN_STEP("rd_havsin") FORTRAN_STEP("rd_step") FORTRAN_STEP("rd_step5");
  if (write_file(b, name, arena_printf(b->arena, "%s\n%s", b->source.text, steps), err))
    return -1;
  words_add_split(&argv, compiler_of(b));
  words_add_split(&argv, "-fsyntax-only -fno-diagnostics-show-caret " FORTRAN_DIALECT);
  words_add(&argv, arena_printf(b->arena, "-J%s", b->folder));
  words_add(&argv, arena_printf(b->arena, "-I%s", path_directory(b->path, b->arena)));
  words_add(&argv, path_join(b->folder, name, b->arena));
  ProcessResult outcome;
  if (process_run(argv.items, true, b->arena, &outcome, err))
    return -1;
  for (const char *line; (line = text_next_line(&outcome.output));)
    if (strstr(line, "_of_step") && strstr(line, "INTEGER") && strstr(line, name))
      return error_set(err, "line %ld gives a step an integer for a real; write 0.0, not 0",
                       strtol(strstr(line, name) + strlen(name) + 1, NULL, 10));
  return 0;
}

static int run_compiler(const Build *b, const char *target, Error *err) {
  Words argv = {.arena = b->arena};
  const char *built = path_join(b->folder, "routine.so", b->arena);
  words_add_split(&argv, compiler_of(b));
  words_add_split(&argv, COMMON_FLAGS);
  words_add(&argv, arena_printf(b->arena, "-I%s", b->folder));
  words_add(&argv, arena_printf(b->arena, "-I%s", path_directory(b->path, b->arena)));
  if (write_sources(b, &argv, err))
    return -1;
  words_add_split(&argv, compilers[b->source.language].flags[b->kind]);
  words_add_all(&argv, (const char *[]){"-o", built, NULL});
  ProcessResult outcome;
  if (process_run(argv.items, true, b->arena, &outcome, err))
    return error_prefix(err, "it needs a %s compiler; install one, or name it in $%s",
                        compilers[b->source.language].name, compilers[b->source.language].variable);
  if (outcome.failed)
    return error_set(err, "it does not compile. %s says:\n%s", argv.items[0], outcome.output);
  if (b->source.language == LANGUAGE_FORTRAN && check_fortran_calls(b, err))
    return -1;
  return file_commit(built, target, err);
}

// The lock only saves work, so it does not matter where a file system has none.
static int build_once(Build *b, const char *target, Error *err) {
  const int lock = open(arena_printf(b->arena, "%s.lock", target), O_RDWR | O_CREAT | O_CLOEXEC,
                        S_IRUSR | S_IWUSR);
  if (lock >= 0)
    flock(lock, LOCK_EX);
  int status = 0;
  b->folder = arena_printf(b->arena, "%s.XXXXXX", target);
  if (!file_exists(target)) {
    status = mkdtemp(b->folder)
                 ? run_compiler(b, target, err)
                 : error_set(err, "cannot create '%s': %s", b->folder, strerror(errno));
    directory_remove(b->folder);
  }
  if (lock >= 0) {
    unlink(arena_printf(b->arena, "%s.lock", target));
    close(lock);
  }
  return status;
}

static int find_or_build(Build *b, Bytes content, Arena *arena, Bytes *library, Error *err) {
  if (source_read(content, b->path, b->arena, &b->source, err))
    return -1;
  const char *cache = find_cache(b->arena, err);
  if (!cache)
    return -1;
  const char *target = arena_printf(b->arena, "%s/%016" PRIx64 ".so", cache, hash_build(b));
  if (!file_exists(target) && build_once(b, target, err))
    return -1;
  return file_load(target, MAX_LIBRARY_BYTES, arena, library, err);
}

int compile_source(CodeKind kind, Bytes content, const char *path, Arena *arena, Bytes *library,
                   Error *err) {
  SCOPED Arena scratch = {0};
  return find_or_build(&(Build){kind, .path = path, .arena = &scratch}, content, arena, library,
                       err);
}
