#include "base/socket.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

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

typedef union {
  struct cmsghdr header;
  char room[CMSG_SPACE(sizeof(int))];
} FileMessage;

bool socket_send_file(int socket, int file) {
  FileMessage control = {.header = {CMSG_LEN(sizeof file), SOL_SOCKET, SCM_RIGHTS}};
  memcpy(CMSG_DATA(&control.header), &file, sizeof file);
  const struct msghdr message = {.msg_iov = &(struct iovec){"", 1},
                                 .msg_iovlen = 1,
                                 .msg_control = &control,
                                 .msg_controllen = sizeof control};
  return TEMP_FAILURE_RETRY(sendmsg(socket, &message, MSG_NOSIGNAL)) == 1;
}

int socket_receive_file(int socket) {
  FileMessage control = {0};
  struct msghdr message = {.msg_iov = &(struct iovec){&(char){0}, 1},
                           .msg_iovlen = 1,
                           .msg_control = &control,
                           .msg_controllen = sizeof control};
  int file = -1;
  if (TEMP_FAILURE_RETRY(recvmsg(socket, &message, MSG_CMSG_CLOEXEC)) == 1 &&
      control.header.cmsg_type == SCM_RIGHTS)
    memcpy(&file, CMSG_DATA(&control.header), sizeof file);
  return file;
}

bool socket_send_text(int socket, const char *text, size_t size) {
  return socket_send(socket, &size, sizeof size) && socket_send(socket, text, size);
}

char *socket_receive_text(int socket, Arena *arena, size_t *size) {
  if (!socket_receive(socket, size, sizeof *size))
    return NULL;
  char *text = arena_alloc(arena, *size + 1, 1);
  return socket_receive(socket, text, *size) ? text : NULL;
}

void socket_set_patience(int socket, double seconds) {
  const struct timeval patience = {.tv_sec = (time_t)seconds};
  setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  setsockopt(socket, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
}

bool socket_is_ready(int socket, double seconds) {
  return poll(&(struct pollfd){socket, POLLIN, 0}, 1, (int)(1e3 * seconds)) > 0;
}
