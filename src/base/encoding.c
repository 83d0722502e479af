#include "base/encoding.h"

#include <iconv.h>
#include <stdint.h>
#include <string.h>

static bool starts_with(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool is_utf8(Bytes bytes) {
  const unsigned char *at = (const unsigned char *)bytes.data, *end = at + bytes.size;
  while (at < end) {
    unsigned lead = *at++;
    if (lead < 0x80)
      continue;
    if (lead < 0xc2 || lead > 0xf4)
      return false;
    for (int more = 1 + (lead >= 0xe0) + (lead >= 0xf0); more; more--)
      if ((*at++ & 0xc0) != 0x80) // the closing zero byte stops this at the end
        return false;
  }
  return true;
}

// NULL for UTF-8. Without a mark, UTF-16 shows by the zero half of its first character.
static const char *guess_encoding(Bytes bytes) {
  const char *data = bytes.data;
  if (bytes.size >= 2 && (starts_with(data, "\xff\xfe") || (data[0] && !data[1])))
    return "UTF-16LE";
  if (bytes.size >= 2 && (starts_with(data, "\xfe\xff") || (!data[0] && data[1])))
    return "UTF-16BE";
  return is_utf8(bytes) ? NULL : "WINDOWS-1252";
}

static bool to_utf8(const char *encoding, Arena *arena, Bytes *bytes) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if ((intptr_t)converter == -1)
    return false;
  size_t room = 3 * bytes->size;
  char *start = arena_alloc(arena, room + 1, 1), *out = start;
  size_t status = iconv(converter, &bytes->data, &bytes->size, &out, &room);
  iconv_close(converter);
  *bytes = (Bytes){start, (size_t)(out - start)};
  return status != (size_t)-1;
}

static void simplify(char *text) {
  static const struct {
    const char *from;
    char to; // 0: nothing
  } swaps[] = {
      {"\r\n", '\n'},        {"\r", '\n'}, {"\xef\xbb\xbf", 0}, // byte-order mark
      {"\xe2\x80\x8b", 0},                                      // zero-width space
      {"\xc2\xa0", ' '},                                        // no-break space
      {"\xe2\x80\xaf", ' '},                                    // narrow no-break space
      {"\xe2\x88\x92", '-'},                                    // minus sign
      {"\x1a", 0},                                              // end of file in DOS
  };
  const size_t nswaps = sizeof swaps / sizeof *swaps;
  char *out = text;
  while (*text) {
    size_t s = *text >= ' ' && *text <= '~' ? nswaps : 0;
    while (s < nswaps && !starts_with(text, swaps[s].from))
      s++;
    if (s == nswaps) {
      *out++ = *text++;
      continue;
    }
    text += strlen(swaps[s].from);
    if (swaps[s].to)
      *out++ = swaps[s].to;
  }
  *out = 0;
}

int encoding_normalise(Bytes bytes, Arena *arena, char **text, Error *err) {
  const char *encoding = guess_encoding(bytes);
  if ((encoding && !to_utf8(encoding, arena, &bytes)) || strlen(bytes.data) != bytes.size)
    return error_set(err, "it is not a text file");
  simplify(bytes.data);
  *text = bytes.data;
  return 0;
}

int text_file_read(const char *path, size_t max_size, Arena *arena, char **text, Error *err) {
  Bytes bytes;
  if (file_read(path, max_size, arena, &bytes, err))
    return -1;
  return encoding_normalise(bytes, arena, text, err);
}

char *text_next_line(char **cursor) {
  char *line = *cursor;
  if (!*line)
    return NULL;
  char *end = line + strcspn(line, "\n");
  *cursor = *end ? end + 1 : end;
  *end = 0;
  return line;
}
