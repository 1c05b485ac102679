/* One status for every failure, and the message that goes with it. */
#ifndef PS_BASE_ERROR_H
#define PS_BASE_ERROR_H

#define PS_PRINTF(format_index, first_index) __attribute__((format(printf, format_index, first_index)))

/* The values are the program's exit codes. */
typedef enum {
    PS_OK = 0,
    PS_FAILED = 1,
    PS_USAGE = 2,
    PS_BAD_INPUT = 3,
    PS_REFUSED = 4,
    PS_NOTHING = 5,
    PS_LATER = 75
} ps_status;

enum { PS_MESSAGE_BYTES = 2048 };

/* Functions that can fail take one of these last, and fill it only when they do. */
typedef struct {
    ps_status status;
    int cause; /* For a caller that treats one failure apart from others of its status; else 0. */
    char message[PS_MESSAGE_BYTES];
} ps_error;

void ps_error_set(ps_error *error, ps_status status, const char *format, ...) PS_PRINTF(3, 4);

/* Both keep the status and the cause. The first puts a place, such as "file:line", and a colon before the
 * message. */
void ps_error_locate(ps_error *error, const char *format, ...) PS_PRINTF(2, 3);
void ps_error_append(ps_error *error, const char *format, ...) PS_PRINTF(2, 3);

/* Sets PS_FAILED, with "cannot <action> <path>: <errno's text>". */
void ps_error_system(ps_error *error, const char *action, const char *path);

/* Macros, so that static analysis sees which status comes back. */
#define ps_fail(error, status, ...) (ps_error_set((error), (status), __VA_ARGS__), (ps_status)(status))
#define ps_fail_for(error, status, why, ...) \
    (ps_error_set((error), (status), __VA_ARGS__), (error)->cause = (why), (ps_status)(status))
#define ps_fail_system(error, action, path) (ps_error_system((error), (action), (path)), (ps_status)PS_FAILED)

/* Returns from the caller unless `call` succeeds. For functions that own nothing at that point. */
#define PS_TRY(call)               \
    do {                           \
        ps_status tried_ = (call); \
        if (tried_ != PS_OK)       \
            return tried_;         \
    } while (0)

/* The same for a function that owns something: sets its `status`, and goes to its one clean-up label, `done`.
 */
#define PS_CHECK(call)       \
    do {                     \
        status = (call);     \
        if (status != PS_OK) \
            goto done;       \
    } while (0)

/* Ends the process with exit 1. The store is transactional, so nothing is left half done. */
_Noreturn void ps_die(const char *format, ...) PS_PRINTF(1, 2);

/* Checked in release builds too: a broken invariant must never reach a plan. */
#define PS_ASSERT(condition) \
    ((condition) ? (void)0 : ps_die("internal error: `%s` does not hold in %s", #condition, __func__))

#endif
