#include "base/process.h"

#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static int wait_for(pid_t id) {
  int status = 0;
  while (waitpid(id, &status, 0) < 0 && errno == EINTR)
    continue;
  return status;
}

int process_run(const char *const *argv, bool takes_errors, Arena *arena, ProcessResult *outcome,
                Error *err) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC))
    return error_set(err, "cannot run %s: %s", argv[0], strerror(errno));
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  if (takes_errors)
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
  pid_t id;
  const int cause = posix_spawnp(&id, argv[0], &actions, NULL, (char *const *)argv, environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  Text text;
  FILE *out = text_open(&text);
  char block[4096];
  for (ssize_t got; (got = read(ends[0], block, sizeof block)) > 0;)
    fwrite(block, 1, (size_t)got, out);
  close(ends[0]);
  outcome->output = text_close(&text, arena);
  if (cause)
    return error_set(err, "cannot run %s: %s", argv[0], strerror(cause));
  outcome->failed = wait_for(id) != 0;
  return 0;
}

const char *program_on_path(const char *name, Arena *arena) {
  const char *folders = getenv("PATH");
  for (size_t length; folders && *folders; folders += length + (folders[length] != 0)) {
    length = strcspn(folders, ":");
    const char *path = path_join(length ? arena_text(arena, folders, length) : ".", name, arena);
    if (file_is_plain(path, true) && access(path, X_OK) == 0)
      return path;
  }
  return NULL;
}

// The names, or their beginnings, that MPI's launchers and srun give to the tasks of a step. Those
// that describe the job as a whole, such as SLURM_JOB_ID, are not among them. The old spellings
// SLURM_JOBID and SLURM_NODELIST are, since by those an mpirun would spread over the job's nodes.
static bool is_of_a_launcher(const char *entry) {
  static const char *const starts[] = {"PMI_",
                                       "PMIX_",
                                       "OMPI_COMM_WORLD_",
                                       "OMPI_MCA_ess",
                                       "OMPI_MCA_orte_",
                                       "OMPI_MCA_pmix",
                                       "OMPI_UNIVERSE_SIZE=",
                                       "SLURM_STEP",
                                       "SLURM_PROCID=",
                                       "SLURM_LOCALID=",
                                       "SLURM_NODEID=",
                                       "SLURM_GTIDS=",
                                       "SLURM_NTASKS",
                                       "SLURM_NPROCS=",
                                       "SLURM_NNODES=",
                                       "SLURM_TASK",
                                       "SLURM_CPUS_PER_TASK=",
                                       "SRUN_CPUS_PER_TASK=",
                                       "SLURM_TRES_",
                                       "SLURM_CPU_BIND",
                                       "SLURM_MEM_",
                                       "SLURM_DISTRIBUTION=",
                                       "SLURM_PMIX_MAPPING",
                                       "SLURM_PMIXP_",
                                       "SLURM_SRUN_COMM_",
                                       "SLURM_LAUNCH_NODE",
                                       "SLURM_PTY_",
                                       "SLURM_JOBID=",
                                       "SLURM_NODELIST="};
  for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
    if (strncmp(entry, starts[i], strlen(starts[i])) == 0)
      return true;
  return false;
}

void environment_forget_launcher(void) {
  char **kept = environ;
  for (char **entry = environ; *entry; entry++)
    if (!is_of_a_launcher(*entry))
      *kept++ = *entry;
  *kept = NULL;
}

static void exit_at_once(int status, UNUSED void *unused) {
  fflush(stdout);
  _exit(status);
}

// A child closes our files, or our locks would outlive us, and a sibling's socket would never
// report its end.
static void close_files_but(int kept) {
  DIR *open_files = opendir("/proc/self/fd");
  if (!open_files)
    return;
  for (const struct dirent *entry; (entry = readdir(open_files));) {
    const int file = (int)strtol(entry->d_name, NULL, 10);
    if (file > STDERR_FILENO && file != kept && file != dirfd(open_files))
      close(file);
  }
  closedir(open_files);
}

static void leave_home(pid_t parent, int socket) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent)
    _exit(EXIT_FAILURE);
  for (const int *crash = (const int[]){SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, 0}; *crash;
       crash++)
    signal(*crash, SIG_DFL);
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
  close_files_but(socket);
  __fpurge(stdout);
  on_exit(exit_at_once, NULL);
}

int child_start(Child *child, ChildBody *body, void *context, Error *err) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
    return error_set(err, "cannot start a process: %s", strerror(errno));
  const pid_t parent = getpid(), id = fork();
  if (id == 0) {
    leave_home(parent, ends[1]);
    body(context, ends[1]);
    exit_at_once(EXIT_SUCCESS, NULL);
  }
  const int cause = errno;
  close(ends[1]);
  if (id < 0) {
    close(ends[0]);
    return error_set(err, "cannot start a process: %s", strerror(cause));
  }
  *child = (Child){id, ends[0]};
  return 0;
}

int child_end(Child *child) {
  if (!child->id)
    return 0;
  kill(child->id, SIGKILL);
  close(child->socket);
  const int status = wait_for(child->id);
  child->id = 0;
  return status;
}

const char *child_fate(int status, Arena *arena) {
  if (WIFEXITED(status))
    return arena_printf(arena, "called exit(%d)", WEXITSTATUS(status));
  const int number = WTERMSIG(status);
  return number == SIGSEGV   ? "crashed with a segmentation fault"
         : number == SIGABRT ? "aborted"
         : number == SIGKILL
             ? "was killed, perhaps for want of memory"
             : arena_printf(arena, "crashed with signal %d (%s)", number, strsignal(number));
}
