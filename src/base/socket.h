// Messages between two processes of this program, over a local socket.
#pragma once

#include "base/arena.h"

#include <stdbool.h>

// These send or receive all the bytes, or return false.
bool socket_send(int socket, const void *data, size_t size);
bool socket_receive(int socket, void *data, size_t size);
// These pass an open file. The receiver gets -1 on failure.
bool socket_send_file(int socket, int file);
int socket_receive_file(int socket);
// These pass bytes with their count. The receiver gets them with a zero byte added, or NULL.
bool socket_send_text(int socket, const char *text, size_t size);
char *socket_receive_text(int socket, Arena *arena, size_t *size);
// Makes sending and receiving fail once they have stalled for so long.
void socket_set_patience(int socket, double seconds);
// Whether there is something to read, or the other side has gone, within that many seconds.
bool socket_is_ready(int socket, double seconds);
