#include "base/supervisor.h"

#include "base/clock.h"
#include "base/process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define TICK 0.05 // s
#define GRACE 1.0 // s, for what a program leaves running, such as a `tee`, to finish
enum { OUTPUT, ERRORS, CHANNEL, DEATHS, NWATCHED };

// The pipes serve every program, since no writer outlives its turn.
static struct pollfd watched[NWATCHED];
static int write_ends[2];
static double last_asked;
static volatile pid_t *running_group;

// Of the latest program.
static pid_t program;        // It is 0 once that has ended.
static volatile int refusal; // The errno of `exec`, if that has failed.
static int channel = -1;     // Our end.

int supervisor_start(volatile pid_t *group, Error *err) {
  running_group = group;
  sigset_t deaths;
  sigemptyset(&deaths);
  sigaddset(&deaths, SIGCHLD);
  for (const int *number = (const int[]){SIGCHLD, SIGPIPE, SIGXFSZ, 0}; *number; number++)
    signal(*number, SIG_DFL);
  pthread_sigmask(SIG_BLOCK, &deaths, NULL);
  watched[DEATHS] = (struct pollfd){signalfd(-1, &deaths, SFD_CLOEXEC | SFD_NONBLOCK), POLLIN, 0};
  for (int stream = OUTPUT; stream <= ERRORS; stream++) {
    int ends[2];
    if (watched[DEATHS].fd < 0 || pipe2(ends, O_CLOEXEC))
      return error_set(err, "cannot start a process: %s", strerror(errno));
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    watched[stream] = (struct pollfd){ends[0], POLLIN, 0};
    write_ends[stream] = ends[1];
  }
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, 0);
  prctl(PR_SET_CHILD_SUBREAPER, 1); // orphans become ours, even those with sessions of their own
  return 0;
}

void supervisor_set_environment(const char *directory) {
  setenv("GAMBOL_STUDY_DIRECTORY", directory, true);
  setenv("OMP_NUM_THREADS", "1", true); // There is a program for each core.
  unsetenv("PWD");
  environment_forget_launcher();
}

// This runs in the child of vfork, which shares the supervisor's memory.
__attribute__((noinline, no_sanitize_address)) _Noreturn static void become(const Errand *errand,
                                                                            int far_end) {
  static const sigset_t none;
  setpgid(0, 0);
  *running_group = getpid();
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  sigprocmask(SIG_SETMASK, &none, NULL);
  dup2(write_ends[OUTPUT], STDOUT_FILENO);
  dup2(write_ends[ERRORS], STDERR_FILENO);
  if (far_end >= 0 && dup2(far_end, CHANNEL_FILENO) >= 0)
    fcntl(CHANNEL_FILENO, F_SETFD, 0); // dup2 does nothing if it had that number already.
  if (chdir(errand->folder) == 0)
    execve(errand->program, errand->argv, environ);
  refusal = errno;
  _exit(EXIT_FAILURE);
}

// posix_spawn cannot tie the program's life to ours.
__attribute__((noinline)) static pid_t launch(const Errand *errand, int far_end) {
  const pid_t id = vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork)
  if (id == 0)
    become(errand, far_end); // NOLINT(clang-analyzer-unix.Vfork)
  return id;
}

// Passes on what one stream holds. Returns whether there may be more.
static bool pass_on(const Errand *errand, int stream) {
  static char block[1 << 16];
  const ssize_t got = read(watched[stream].fd, block, sizeof block);
  static const int numbers[] = {STDOUT_FILENO, STDERR_FILENO, CHANNEL_FILENO};
  if (got > 0)
    errand->take(errand->taker, numbers[stream], block, (size_t)got);
  else if (stream == CHANNEL && (got == 0 || errno != EINTR))
    watched[CHANNEL].fd = -1; // The program has closed its end.
  return got == sizeof block;
}

// Gives whether any child is left.
static bool reap(Ending *ending) {
  (void)!read(watched[DEATHS].fd, &(struct signalfd_siginfo){0}, sizeof(struct signalfd_siginfo));
  pid_t id;
  for (int status; (id = waitpid(-1, &status, WNOHANG)) > 0;)
    if (id == program) {
      ending->status = status;
      program = 0;
    }
  return id == 0;
}

static bool is_our_child(const char *id) {
  char text[512];
  snprintf(text, sizeof text, "/proc/%s/stat", id);
  const int file = open(text, O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return false;
  const ssize_t got = read(file, text, sizeof text - 1);
  close(file);
  text[got > 0 ? got : 0] = 0;
  const char *fields = strrchr(text, ')'); // "id (name) state parent"
  return fields && strlen(fields) > 4 && strtol(fields + 4, NULL, 10) == getpid();
}

// Gives how many it has found.
static int kill_children(void) {
  int count = 0;
  DIR *all = opendir("/proc");
  if (!all)
    return 0;
  for (const struct dirent *entry; (entry = readdir(all));) {
    const pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);
    count += id > 0 && is_our_child(entry->d_name) && kill(id, SIGKILL) == 0;
  }
  closedir(all);
  return count;
}

// Kills the program and all its descendants. Each generation becomes our children as the one before
// it dies.
static void end_family(void) {
  if (program)
    kill(-program, SIGKILL);
  for (int count; (count = kill_children());)
    while (count--)
      waitpid(-1, NULL, 0);
}

static bool is_interrupted(const Errand *errand, double now) {
  if (now - last_asked < TICK)
    return false;
  last_asked = now;
  return errand->interrupted(errand->context);
}

// Gives whether any process is left.
static bool watch(const Errand *errand, double timeout, Ending *ending) {
  for (double deadline = clock_now() + timeout;;) {
    poll(watched, NWATCHED, (int)(1e3 * TICK));
    for (int stream = OUTPUT; stream <= CHANNEL; stream++)
      if (watched[stream].revents)
        pass_on(errand, stream);
    const bool was_running = program;
    if (watched[DEATHS].revents && !reap(ending))
      return false;
    const double now = clock_now();
    if (was_running && !program)
      deadline = now + GRACE;
    if (is_interrupted(errand, now))
      ending->kind = ERRAND_INTERRUPTED;
    else if (program && watched[CHANNEL].revents && errand->has_answer(errand->taker))
      ending->kind = ERRAND_ANSWERED;
    else if (now > deadline)
      ending->kind = program ? ERRAND_TIMED_OUT : ERRAND_ENDED;
    else
      continue;
    return true;
  }
}

static void close_channel(void) {
  if (channel >= 0)
    close(channel);
  watched[CHANNEL].fd = channel = -1;
}

static void clean_up(const Errand *errand, bool is_any_left) {
  if (is_any_left)
    end_family();
  *running_group = program = 0;
  close_channel();
  for (int stream = OUTPUT; stream <= ERRORS; stream++)
    while (pass_on(errand, stream))
      continue;
}

int supervisor_launch(const Errand *errand, Error *err) {
  int ends[2] = {-1, -1};
  if (errand->has_answer && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
    return error_set(err, "cannot start a process: %s", strerror(errno));
  watched[CHANNEL] = (struct pollfd){channel = ends[0], POLLIN, 0};
  refusal = 0;
  program = launch(errand, ends[1]);
  const int cause = errno;
  if (ends[1] >= 0)
    close(ends[1]);
  return program < 0 ? error_set(err, "cannot start a process: %s", strerror(cause)) : 0;
}

Ending supervisor_await(const Errand *errand) {
  Ending ending = {ERRAND_ENDED, 0};
  const bool is_any_left = watch(errand, errand->timeout, &ending);
  if (ending.kind == ERRAND_ANSWERED)
    return ending;
  clean_up(errand, is_any_left);
  if (refusal)
    return (Ending){ERRAND_REFUSED, refusal};
  if (ending.kind == ERRAND_ENDED && is_interrupted(errand, clock_now()))
    ending.kind = ERRAND_INTERRUPTED;
  return ending;
}

void supervisor_send(const void *data, size_t size) {
  socket_send(channel, data, size);
}

static bool never(UNUSED void *unused) {
  return false;
}

// The program may have files to flush, so not even an interruption cuts its moment short.
void supervisor_dismiss(const Errand *errand) {
  Errand last = *errand;
  last.interrupted = never;
  close_channel();
  clean_up(errand, watch(&last, GRACE, &(Ending){0}));
}
