/* The store of MPICH's Hydra and of srun --mpi=pmi2. Both speak version 1 of the wire protocol, in
 * which each line of the client is answered by one line. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <netdb.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "runtime/client/pmi_text.h"
#include "runtime/client/store.h"

enum {
    REQUEST_LIMIT = 1024,    /* what the servers read of a line */
    REPLY_LIMIT = 16 * 1024, /* a mapping can be long */
    NAME_LIMIT = 256,
    PART_LIMIT = 256, /* bytes, so that a part and the store's name fit in a request */
    CONNECT_SECONDS = 20,
};

static int connection = -1, own_rank;
static char store_name[NAME_LIMIT + 1];
static size_t part_size;

/* The last reply, and after its end whatever has come of the next. */
static char reply[REPLY_LIMIT];
static size_t reply_size, received;

static int number_in(const char *variable)
{
    const char *text = getenv(variable);
    char *end = NULL;
    long value = text && *text ? strtol(text, &end, 10) : -1;
    return value < 0 || value > INT_MAX || *end ? -1 : (int)value;
}

int plait_store_pmi_socket(void)
{
    int descriptor = number_in("PMI_FD");
    struct stat file;
    return descriptor >= 0 && fstat(descriptor, &file) == 0 && S_ISSOCK(file.st_mode) ? descriptor
                                                                                      : -1;
}

static int report_hang_up(void)
{
    return plait_fail(PLAIT_ERR_OTHER, "the launcher has closed its PMI connection; it has ended, "
                                       "or this task has run an MPI program already");
}

static int report_reply(const char *wanted)
{
    return plait_fail(PLAIT_ERR_OTHER, "the launcher's PMI server said \"%.100s\" where %s was due",
                      reply, wanted);
}

static int receive_line(const char *awaited)
{
    received -= reply_size;
    memmove(reply, reply + reply_size, received);
    reply_size = 0;
    int64_t deadline = plait_store_deadline();
    char *end;
    while (!(end = memchr(reply, '\n', received))) {
        if (received == sizeof reply)
            return plait_fail(PLAIT_ERR_OTHER,
                              "the launcher's PMI server sent a line of more than %d bytes",
                              REPLY_LIMIT);
        struct pollfd wish = {.fd = connection, .events = POLLIN};
        if (TEMP_FAILURE_RETRY(poll(&wish, 1, plait_store_milliseconds(deadline))) == 0)
            return plait_store_give_up(awaited);
        ssize_t count = recv(connection, reply + received, sizeof reply - received, MSG_DONTWAIT);
        if (count > 0)
            received += (size_t)count;
        else if (count == 0 || errno != EAGAIN)
            return report_hang_up();
    }
    *end = '\0';
    reply_size = (size_t)(end - reply) + 1;
    return PLAIT_OK;
}

/* Takes a reply, which must be that command and report no failure. */
static int expect(const char *command)
{
    bool is_fence = strcmp(command, "barrier_out") == 0;
    int error = receive_line(is_fence ? PLAIT_STORE_ALL_RANKS : "the launcher's PMI server");
    if (error)
        return error;
    char got[32];
    int code = 0;
    plait_pmi_read_number(reply, "rc", &code);
    if (!plait_pmi_read_field(reply, "cmd", got, sizeof got) || strcmp(got, command) != 0 || code)
        return report_reply(command);
    return PLAIT_OK;
}

/* Sends a line, and takes the reply `answer` unless that is NULL. */
PLAIT_PRINTF(2, 3) static int ask(const char *answer, const char *format, ...)
{
    char line[REQUEST_LIMIT];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    if (length >= REQUEST_LIMIT)
        return plait_fail(PLAIT_ERR_INTERN, "a PMI request of %d bytes is too long", length);
    if (TEMP_FAILURE_RETRY(send(connection, line, (size_t)length, MSG_NOSIGNAL)) != length)
        return report_hang_up();
    return answer ? expect(answer) : PLAIT_OK;
}

static int take_number(int error, const char *name, int *out)
{
    return error || plait_pmi_read_number(reply, name, out) ? error : report_reply(name);
}

static int connect_to(const struct addrinfo *address)
{
    int made = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (made < 0)
        return errno;
    struct timeval limit = {.tv_sec = CONNECT_SECONDS};
    setsockopt(made, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
    if (TEMP_FAILURE_RETRY(connect(made, address->ai_addr, address->ai_addrlen)) == 0) {
        connection = made;
        return 0;
    }
    int cause = errno == EINPROGRESS ? ETIMEDOUT : errno;
    close(made);
    return cause;
}

static int call_port(const char *text)
{
    const char *colon = strrchr(text, ':');
    if (!colon)
        return plait_fail(PLAIT_ERR_OTHER, "PMI_PORT is \"%s\"; it must be HOST:PORT", text);
    char host[NI_MAXHOST];
    snprintf(host, sizeof host, "%.*s", (int)(colon - text), text);
    struct addrinfo wish = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV}, *list;
    int unknown = getaddrinfo(host, colon + 1, &wish, &list), cause = 0;
    if (!unknown) {
        for (const struct addrinfo *each = list; each && connection < 0; each = each->ai_next)
            cause = connect_to(each);
        freeaddrinfo(list);
    }
    if (connection < 0)
        return plait_fail(PLAIT_ERR_OTHER, "cannot reach the launcher at PMI_PORT=%s: %s", text,
                          unknown ? gai_strerror(unknown) : strerror(cause));
    return PLAIT_OK;
}

static int reach_server(struct plait_store_job *job)
{
    const char *port = getenv("PMI_PORT");
    connection = plait_store_pmi_socket();
    if (connection >= 0 || !port) {
        fcntl(connection, F_SETFD, FD_CLOEXEC);
        job->rank = number_in("PMI_RANK");
        job->size = number_in("PMI_SIZE");
        return PLAIT_OK;
    }
    int id = number_in("PMI_ID");
    if (id < 0)
        return plait_fail(PLAIT_ERR_OTHER, "PMI_PORT is set, but PMI_ID is no rank; unset PMI_PORT "
                                           "to run without a launcher");
    int error = call_port(port);
    if (!error)
        error = ask("initack", "cmd=initack pmiid=%d\n", id);
    if (!error)
        error = take_number(expect("set"), "size", &job->size);
    if (!error)
        error = take_number(expect("set"), "rank", &job->rank);
    return error ? error : expect("set"); /* whether to print traces */
}

static int read_limits(void)
{
    int longest;
    int error = take_number(ask("maxes", "cmd=get_maxes\n"), "vallen_max", &longest);
    if (error)
        return error;
    if (longest < 4)
        return report_reply("a longer vallen_max");
    part_size = (size_t)(longest - 2) / 2;
    if (part_size > PART_LIMIT)
        part_size = PART_LIMIT;
    return PLAIT_OK;
}

static int pmi_open(struct plait_store_job *job)
{
    int error = reach_server(job);
    if (!error)
        error = ask("response_to_init", "cmd=init pmi_version=1 pmi_subversion=1\n");
    if (!error)
        error = read_limits();
    if (!error)
        error = take_number(ask("appnum", "cmd=get_appnum\n"), "appnum", &job->appnum);
    if (!error)
        error = take_number(ask("universe_size", "cmd=get_universe_size\n"), "size",
                            &job->universe_size);
    if (!error)
        error = ask("my_kvsname", "cmd=get_my_kvsname\n");
    if (!error && !plait_pmi_read_field(reply, "kvsname", store_name, sizeof store_name))
        error = report_reply("kvsname");
    own_rank = job->rank;
    return error;
}

static char *pmi_mapping(void)
{
    if (ask("get_result", "cmd=get kvsname=%s key=PMI_process_mapping\n", store_name))
        return NULL;
    char *text = malloc(reply_size);
    if (text && plait_pmi_read_field(reply, "value", text, reply_size))
        return text;
    free(text);
    return NULL;
}

static int pmi_put(const char *key, const void *value, size_t size)
{
    for (size_t part = 0, done = 0;; part++) {
        char text[2 * PART_LIMIT + 2];
        bool more = size - done > part_size;
        plait_pmi_write_part((const unsigned char *)value + done, more ? part_size : size - done,
                             more, text);
        int error = ask("put_result", "cmd=put kvsname=%s key=%s-%d-%zu value=%s\n", store_name,
                        key, own_rank, part, text);
        if (error || !more)
            return error;
        done += part_size;
    }
}

static int pmi_fence(void)
{
    return ask("barrier_out", "cmd=barrier_in\n");
}

static int pmi_get(int rank, const char *key, void *value, size_t *size)
{
    size_t done = 0;
    bool more = true;
    for (size_t part = 0; more; part++) {
        char text[2 * PART_LIMIT + 2];
        size_t count = *size - done;
        int error =
            ask("get_result", "cmd=get kvsname=%s key=%s-%d-%zu\n", store_name, key, rank, part);
        if (error)
            return error;
        if (!plait_pmi_read_field(reply, "value", text, sizeof text) ||
            !plait_pmi_read_part(text, (unsigned char *)value + done, &count, &more))
            return report_reply("a value that Plait wrote");
        done += count;
    }
    *size = done;
    return PLAIT_OK;
}

static void pmi_close(void)
{
    ask("finalize_ack", "cmd=finalize\n");
    close(connection);
    connection = -1;
}

static void pmi_abort(int status, const char *cause)
{
    (void)cause;
    /* The server hangs up as it acts. Slurm would drop the request if the task ended first. */
    if (ask(NULL, "cmd=abort exitcode=%d\n", status) == PLAIT_OK)
        poll(&(struct pollfd){.fd = connection, .events = POLLRDHUP}, 1, 1000);
}

const struct plait_store plait_store_pmi = {
    .open = pmi_open,
    .mapping = pmi_mapping,
    .put = pmi_put,
    .fence = pmi_fence,
    .get = pmi_get,
    .close = pmi_close,
    .abort = pmi_abort,
};
