// zig's libc is written for WASI 0.1, and a component has 0.2. These take the place of the imports that work in
// the sandbox, which keeps an adapter, with its size and its time to start, out of every extension.

#include "glue.h"

#include <wasi/api.h>

#pragma clang diagnostic ignored "-Wmissing-prototypes"

#define IMPORT(name) __imported_wasi_snapshot_preview1_##name
#define MOST_IN_ONE_WRITE 4096

// Or every call would get the same numbers from rand().
__attribute__((constructor)) static void seed(void) { srand((unsigned)wasi_random_random_get_random_u64()); }

int32_t IMPORT(random_get)(uint8_t *buffer, size_t size) {
    for (size_t at = 0; at < size; at += 8) {
        uint64_t random = wasi_random_random_get_random_u64();
        memcpy(buffer + at, &random, size - at < 8 ? size - at : 8);
    }
    return 0;
}

int32_t IMPORT(clock_time_get)(int32_t clock, int64_t precision, uint64_t *nanoseconds) {
    wasi_clocks_wall_clock_datetime_t now;
    wasi_clocks_wall_clock_now(&now);
    bool is_wall = clock == __WASI_CLOCKID_REALTIME;
    *nanoseconds = is_wall ? now.seconds * 1000000000 + now.nanoseconds : wasi_clocks_monotonic_clock_now();
    return 0;
}

// Standard output and standard error both go to the log.
int32_t IMPORT(fd_write)(int32_t file, const __wasi_ciovec_t *pieces, size_t count, size_t *written) {
    static wasi_io_streams_borrow_output_stream_t log;
    static bool is_open;
    if (file != 1 && file != 2) return __WASI_ERRNO_BADF;
    if (!is_open) log.__handle = wasi_cli_stderr_get_stderr().__handle;
    is_open = true;
    for (*written = 0; count--; *written += pieces++->buf_len) {
        for (size_t at = 0; at < pieces->buf_len; at += MOST_IN_ONE_WRITE) {
            size_t left = pieces->buf_len - at;
            wit_list_u8_t part = {(uint8_t *)pieces->buf + at, left < MOST_IN_ONE_WRITE ? left : MOST_IN_ONE_WRITE};
            wasi_io_streams_result_void_stream_error_t ignored;
            wasi_io_streams_method_output_stream_blocking_write_and_flush(log, &part, &ignored);
        }
    }
    return 0;
}

// As a terminal, so that a line is in the log even if a crash follows it.
int32_t IMPORT(fd_fdstat_get)(int32_t file, __wasi_fdstat_t *status) {
    *status = (__wasi_fdstat_t){.fs_filetype = __WASI_FILETYPE_CHARACTER_DEVICE};
    return 0;
}

int32_t IMPORT(fd_seek)(int32_t file, int64_t offset, int32_t whence, uint64_t *at) { return __WASI_ERRNO_SPIPE; }

// zig has its own close(), which names this import in zig's way.
int32_t hw__close(int32_t file) __asm__("fd_close|wasi_snapshot_preview1");
int32_t hw__close(int32_t file) { return 0; }

int32_t IMPORT(environ_sizes_get)(size_t *count, size_t *size) {
    *count = *size = 0;
    return 0;
}

int32_t IMPORT(environ_get)(uint8_t **variables, uint8_t *buffer) { return 0; }

// A call that does not return has failed, whatever the code.
_Noreturn void IMPORT(proc_exit)(int32_t code) { __builtin_trap(); }
