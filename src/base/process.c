#include "base/process.h"

#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static int wait_for(pid_t id) {
  int status = 0;
  while (waitpid(id, &status, 0) < 0 && errno == EINTR)
    continue;
  return status;
}

int process_run(const char *const *argv, bool takes_errors, Arena *arena, Outcome *outcome,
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
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0)
      return path;
  }
  return NULL;
}

static void exit_at_once(int status, void *unused) {
  (void)unused;
  fflush(stdout);
  _exit(status);
}

// Else our locks would outlive us, and a sibling's socket would never report its end.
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

#ifdef __SANITIZE_ADDRESS__
void __sanitizer_purge_allocator(void); // gcc has it, but no header for it

// glibc frees its allocator's locks in a child. gcc 12's ASan does not (google/sanitizers#774), so
// a child born while another thread allocates may hang. It therefore takes those locks once, and is
// replaced if it does not report back.
static pid_t fork_unlocked(const int ends[2]) {
  for (double patience = 0.1;; patience *= 1.25) { // s
    const pid_t id = fork();
    if (id == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      void *volatile large = malloc(1 << 20); // these have a lock of their own
      free(large);
      __sanitizer_purge_allocator();
      socket_send(ends[1], "", 1);
    }
    if (id <= 0 || (socket_is_ready(ends[0], patience) && socket_receive(ends[0], &(char){0}, 1)))
      return id;
    kill(id, SIGKILL);
    wait_for(id);
    recv(ends[0], &(char){0}, 1, MSG_DONTWAIT); // a report that came too late
  }
}
#else
#define fork_unlocked(ends) fork()
#endif

int child_start(Child *child, void (*body)(void *context, int socket), void *context, Error *err) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
    return error_set(err, "cannot start a process: %s", strerror(errno));
  const pid_t parent = getpid(), id = fork_unlocked(ends);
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

bool socket_send(int socket, const void *data, size_t size) {
  for (const char *at = data, *end = at + size; at < end;) {
    const ssize_t sent = send(socket, at, (size_t)(end - at), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR)
      return false;
    at += sent > 0 ? sent : 0;
  }
  return true;
}

bool socket_receive(int socket, void *data, size_t size) {
  for (char *at = data, *end = at + size; at < end;) {
    const ssize_t got = read(socket, at, (size_t)(end - at));
    if (got == 0 || (got < 0 && errno != EINTR))
      return false;
    at += got > 0 ? got : 0;
  }
  return true;
}

bool socket_is_ready(int socket, double seconds) {
  return poll(&(struct pollfd){socket, POLLIN, 0}, 1, (int)(1e3 * seconds)) > 0;
}
