#include "submit/sbatch.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_REPLY = 4096 };

static int save(const char *script, const char *path, Error *err) {
  FILE *file = file_create(path, err);
  if (!file)
    return -1;
  fputs(script, file);
  return file_finish(file, path, 0, err);
}

// Runs it without a shell. Its standard error is ours.
static int capture(const char *const *argv, char reply[MAX_REPLY], Error *err) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC))
    return error_set(err, "cannot run %s: %s", argv[0], strerror(errno));
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  pid_t child;
  int status = posix_spawnp(&child, argv[0], &actions, NULL, (char *const *)argv, environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  size_t size = 0;
  for (ssize_t got; (got = read(ends[0], reply + size, MAX_REPLY - 1 - size)) > 0;)
    size += (size_t)got;
  reply[size] = 0;
  close(ends[0]);
  if (status)
    return error_set(err, "cannot run %s: %s. Is this a Slurm login node?", argv[0],
                     strerror(status));
  if (waitpid(child, &status, 0) < 0 || status)
    return error_set(err, "%s refused the job", argv[0]);
  return 0;
}

int sbatch(const char *script, const char *path, const char *const *options, Arena *arena,
           const char **job_id, Error *err) {
  const char **argv = NULL;
  size_t argc = 0;
  *ARENA_PUSH(arena, argv, argc) = "sbatch";
  *ARENA_PUSH(arena, argv, argc) = "--parsable";
  for (; *options; options++)
    *ARENA_PUSH(arena, argv, argc) = *options;
  *ARENA_PUSH(arena, argv, argc) = path_absolute(path, arena);
  *ARENA_PUSH(arena, argv, argc) = NULL;
  char reply[MAX_REPLY];
  if (save(script, path, err) || capture(argv, reply, err))
    return -1;
  // The last line is "id" or "id;cluster"; a site may print its own before it.
  size_t end = strlen(reply);
  while (end && reply[end - 1] == '\n')
    reply[--end] = 0;
  const char *line = strrchr(reply, '\n') ? strrchr(reply, '\n') + 1 : reply;
  *job_id = arena_text(arena, line, strspn(line, "0123456789"));
  return **job_id ? 0 : error_set(err, "sbatch gave no job id, but: %.200s", reply);
}
