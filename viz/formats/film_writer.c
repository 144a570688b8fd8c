/* film_writer.c: sends raw frames to ffmpeg's standard input. No text of the user's reaches its
   command line: it writes to a file that is already open. */
#include "viz/formats/film_writer.h"

#include <errno.h>
#include <math.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

struct FilmWriter {
    pid_t child;
    int input; /* a socket, since a write to a closed pipe would raise SIGPIPE */
    int log;
    bool was_cut_off;
};

/* Players want H.264 with even sides, and colours at half the resolution. */
static const char MP4_FILTER[] =
    "pad=ceil(iw/2)*2:ceil(ih/2)*2:color=white,scale=out_color_matrix=bt709,format=yuv420p";
/* A palette for each frame, since one for all would keep the whole film in memory. */
static const char GIF_FILTER[] =
    "split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1:dither=none";

/* Returns 0 or an errno. */
static int spawn(pid_t *child, const char *const *argv, const int streams[3]) {
    posix_spawn_file_actions_t files;
    int error = posix_spawn_file_actions_init(&files);
    if (error) return error;
    for (int i = 0; !error && i < 3; i++)
        error = posix_spawn_file_actions_adddup2(&files, streams[i], i);
    if (!error) error = posix_spawnp(child, argv[0], &files, NULL, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&files);
    return error;
}

static int start(FilmWriter *writer, int input, FILE *file, bool is_gif, const Canvas *canvas,
                 double fps) {
    char size[32], rate[32];
    snprintf(size, sizeof size, "%dx%d", canvas->width, canvas->height);
    snprintf(rate, sizeof rate, "%ld/1000", lround(1000 * fps));
    // clang-format off
#define INPUT "ffmpeg", "-loglevel", "error", "-y", "-f", "rawvideo", "-pixel_format", "rgba",     \
              "-video_size", size, "-framerate", rate, "-i", "pipe:0"
    const char *gif[] = {INPUT, "-vf", GIF_FILTER, "-f", "gif", "file:/dev/stdout", NULL};
    const char *mp4[] = {INPUT, "-vf", MP4_FILTER, "-colorspace", "bt709", "-q:v", "2",
                         "-movflags", "+faststart", "-f", "mp4", "file:/dev/stdout", NULL};
    // clang-format on
    return spawn(&writer->child, is_gif ? gif : mp4, (int[]){input, fileno(file), writer->log});
}

bool film_writer_open(FilmWriter **out, FILE *file, bool is_gif, const Canvas *canvas, double fps,
                      Diag *diag) {
    FilmWriter *writer = calloc(1, sizeof *writer);
    if (!writer) return diag_no_memory(diag);
    int ends[2] = {-1, -1};
    writer->log = memfd_create("ffmpeg", MFD_CLOEXEC);
    int error = writer->log < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0
                    ? errno
                    : start(writer, ends[1], file, is_gif, canvas, fps);
    writer->input = ends[0];
    if (ends[1] >= 0) close(ends[1]);
    if (!error) return *out = writer, true;
    if (ends[0] >= 0) close(ends[0]);
    if (writer->log >= 0) close(writer->log);
    free(writer);
    if (error != ENOENT) return diag_fail(diag, "cannot run ffmpeg: %s", strerror(error));
    return diag_refuse(diag, NOWHERE,
                       "a film needs the program ffmpeg, which is not on the PATH; install it, or "
                       "write an animated PNG: -o film.png --frame all");
}

bool film_writer_add(FilmWriter *writer, const Canvas *canvas) {
    const char *bytes = (const char *)canvas->pixels;
    size_t left = (size_t)canvas->width * (size_t)canvas->height * sizeof(Colour);
    while (left && !writer->was_cut_off) {
        ssize_t sent = send(writer->input, bytes, left, MSG_NOSIGNAL);
        if (sent >= 0) bytes += sent, left -= (size_t)sent;
        else writer->was_cut_off = errno != EINTR;
    }
    return !left;
}

bool film_writer_close(FilmWriter *writer, Diag *diag) {
    int status = 0; /* and stays so in a host that ignores SIGCHLD; the log then tells */
    char log[600] = "";
    close(writer->input);
    while (waitpid(writer->child, &status, 0) < 0 && errno == EINTR) continue;
    ssize_t length = pread(writer->log, log, sizeof log - 1, 0);
    while (length > 0 && log[length - 1] == '\n') log[--length] = '\0';
    /* ffmpeg 5 exits with 0 even if it could not write the file's end, but it does say so. */
    bool ok = !status && !writer->was_cut_off && !strstr(log, "Error");
    close(writer->log);
    free(writer);
    return ok || diag_fail(diag, "ffmpeg could not make the film%s%s", *log ? ": " : "", log);
}
