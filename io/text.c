/* text.c: reads a file, tells its encoding, and turns it into UTF-8. */
#include "io/text.h"

#include "io/list.h"
#include "io/path.h"

#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef enum { UTF8, UTF16_LITTLE, UTF16_BIG, WINDOWS_1252 } Encoding;

typedef struct {
    const uint8_t *at, *end;
} Cursor;

enum {
    NOT_A_CHARACTER = -1,
    DOS_END_OF_FILE = 0x1a,
    HIGH_SURROGATE = 0xd800,
    LOW_SURROGATE = 0xdc00,
    BYTE_ORDER_MARK = 0xfeff,
    LAST_CHARACTER = 0x10ffff
};

/* Each take_ function needs at least one byte at the cursor. */

static int32_t take_windows_1252(Cursor *cursor) {
    /* Where it differs from Latin-1, which has only control codes from 0x80 to 0x9f. */
    static const uint16_t extras[32] = {
        0x20ac, 0x0081, 0x201a, 0x0192, 0x201e, 0x2026, 0x2020, 0x2021, 0x02c6, 0x2030, 0x0160,
        0x2039, 0x0152, 0x008d, 0x017d, 0x008f, 0x0090, 0x2018, 0x2019, 0x201c, 0x201d, 0x2022,
        0x2013, 0x2014, 0x02dc, 0x2122, 0x0161, 0x203a, 0x0153, 0x009d, 0x017e, 0x0178};
    uint8_t byte = *cursor->at++;
    return byte >= 0x80 && byte < 0xa0 ? extras[byte - 0x80] : byte;
}

static bool is_surrogate(int32_t code) { return (code & ~0x7ff) == HIGH_SURROGATE; }

/* Leaves the cursor where it is if the bytes there are not UTF-8. */
static int32_t take_utf8(Cursor *cursor) {
    static const int32_t least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    uint8_t lead = *cursor->at;
    if (lead < 0x80) return *cursor->at++;
    int length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
    if (lead < 0xc0 || lead >= 0xf8 || cursor->end - cursor->at < length) return NOT_A_CHARACTER;
    int32_t code = lead & (0x7f >> length);
    for (int i = 1; i < length; i++) {
        if ((cursor->at[i] & 0xc0) != 0x80) return NOT_A_CHARACTER;
        code = code << 6 | (cursor->at[i] & 0x3f);
    }
    if (code < least[length] || code > LAST_CHARACTER || is_surrogate(code)) return NOT_A_CHARACTER;
    cursor->at += length;
    return code;
}

static int32_t take_utf16_unit(Cursor *cursor, Encoding encoding) {
    if (cursor->end - cursor->at < 2) return NOT_A_CHARACTER;
    const uint8_t *unit = cursor->at;
    cursor->at += 2;
    return encoding == UTF16_BIG ? unit[0] << 8 | unit[1] : unit[1] << 8 | unit[0];
}

static int32_t take_utf16(Cursor *cursor, Encoding encoding) {
    int32_t high = take_utf16_unit(cursor, encoding);
    if (!is_surrogate(high)) return high;
    int32_t low = take_utf16_unit(cursor, encoding);
    if (high >= LOW_SURROGATE || !is_surrogate(low) || low < LOW_SURROGATE) return NOT_A_CHARACTER;
    return 0x10000 + ((high - HIGH_SURROGATE) << 10) + (low - LOW_SURROGATE);
}

static int32_t take(Cursor *cursor, Encoding encoding) {
    if (encoding == WINDOWS_1252) return take_windows_1252(cursor);
    if (encoding != UTF8) return take_utf16(cursor, encoding);
    /* A file that is marked as UTF-8 may since have met an older editor. */
    int32_t code = take_utf8(cursor);
    return code == NOT_A_CHARACTER ? take_windows_1252(cursor) : code;
}

static bool is_utf8(Cursor cursor) {
    while (cursor.at < cursor.end)
        if (take_utf8(&cursor) == NOT_A_CHARACTER) return false;
    return true;
}

static Encoding detect_encoding(const uint8_t *bytes, size_t size) {
    if (size >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0) return UTF8;
    if (size >= 2 && memcmp(bytes, "\xff\xfe", 2) == 0) return UTF16_LITTLE;
    if (size >= 2 && memcmp(bytes, "\xfe\xff", 2) == 0) return UTF16_BIG;
    /* In UTF-16 each ASCII character has a zero byte, and in any language many are ASCII. */
    size_t zeros[2] = {0, 0};
    for (size_t i = 0; i < size; i++) zeros[i % 2] += bytes[i] == 0;
    if (zeros[0] + zeros[1] > size / 16) return zeros[0] > zeros[1] ? UTF16_BIG : UTF16_LITTLE;
    return is_utf8((Cursor){bytes, bytes + size}) ? UTF8 : WINDOWS_1252;
}

static char *put_utf8(char *at, int32_t code) {
    static const uint8_t leads[] = {0x00, 0xc0, 0xe0, 0xf0};
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *at++ = (char)(leads[more] | code >> 6 * more);
    while (more-- > 0) *at++ = (char)(0x80 | (code >> 6 * more & 0x3f));
    return at;
}

static bool is_text(int32_t code) { return code >= ' ' || (code >= '\t' && code <= '\r'); }

/* False at the first thing that no text holds, with its line in *line. */
static bool transcode(char *text, const uint8_t *bytes, size_t size, int *line) {
    Encoding encoding = detect_encoding(bytes, size);
    Cursor cursor = {bytes, bytes + size};
    for (int32_t code, previous = 0; cursor.at < cursor.end; previous = code) {
        bool is_first = cursor.at == bytes;
        code = take(&cursor, encoding);
        if (code == DOS_END_OF_FILE && cursor.at == cursor.end) break;
        if (!is_text(code)) return false;
        if ((code == BYTE_ORDER_MARK && is_first) || (code == '\n' && previous == '\r')) continue;
        *line += code == '\r' || code == '\n';
        text = put_utf8(text, code == '\r' ? '\n' : code);
    }
    *text = '\0';
    return true;
}

static bool refuse_size(const char *path, size_t limit, Diag *diag) {
    return diag_refuse(diag, (Place){path, 0}, "the file is too large: the limit is %g MB",
                       (double)limit / (1 << 20));
}

bool text_decode(char **out, const char *path, const void *bytes, size_t size, size_t limit,
                 Diag *diag) {
    if (size > limit) return refuse_size(path, limit, diag);
    char *text = malloc(3 * size + 1); /* the most: a byte of Windows-1252 may become three */
    if (!text) return diag_no_memory(diag);
    int line = 1;
    if (!transcode(text, size ? bytes : "", size, &line)) {
        free(text);
        return diag_refuse(diag, (Place){path, line},
                           "this is binary data, not text; save the file as plain text");
    }
    char *fitted = realloc(text, strlen(text) + 1);
    *out = fitted ? fitted : text;
    return true;
}

static bool refuse_reading(const char *path, int error, Diag *diag) {
    Place place = {path, 0};
    if (error == ENOENT) return diag_refuse(diag, place, "%s", path_explain_absence(path));
    if (error == EISDIR) return diag_refuse(diag, place, "this is a folder, not a file");
    return diag_refuse(diag, place, "cannot read the file: %s", strerror(error));
}

/* Reads to the end, or until past the limit: a pipe does not tell its size beforehand. */
static bool read_stream(char **out, FILE *file, const char *path, size_t limit, Diag *diag) {
    enum { BLOCK = 1 << 16 };
    LIST(char) bytes = {0};
    bool ok = true;
    for (size_t got = BLOCK; ok && got == BLOCK && bytes.count <= limit; bytes.count += got) {
        ok = list_reserve(&bytes.at, &bytes.capacity, bytes.count + BLOCK, 1) ||
             diag_no_memory(diag);
        got = ok ? fread(bytes.at + bytes.count, 1, BLOCK, file) : 0;
    }
    if (ok && ferror(file)) ok = refuse_reading(path, errno, diag);
    ok = ok && text_decode(out, path, bytes.at, bytes.count, limit, diag);
    free(bytes.at);
    return ok;
}

bool text_read(char **out, const char *path, size_t limit, Diag *diag) {
    FILE *file = fopen(path, "rbe");
    if (!file) return refuse_reading(path, errno, diag);
    struct stat status;
    bool too_large = fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode) &&
                     (size_t)status.st_size > limit;
    bool ok =
        too_large ? refuse_size(path, limit, diag) : read_stream(out, file, path, limit, diag);
    fclose(file);
    return ok;
}
