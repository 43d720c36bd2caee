#include "runtime/client/errand.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/error.h"
#include "base/param.h"
#include "runtime/client/backend.h"
#include "runtime/client/keeper.h"

bool plait_errand_has_listener(void)
{
    /* Only a process that mpirun started has both. */
    bool launched = plait_client_backend()->errand && plait_client_shared_memory() >= 0;
    return launched || plait_keeper_is_running() || *plait_param_text(PLAIT_PARAM_dvm);
}

void plait_errand_begin(struct plait_errand *errand, enum plait_errand_kind kind)
{
    *errand = (struct plait_errand){.kind = kind, .socket = -1};
    errand->words = open_memstream(&errand->bytes, &errand->size);
}

void plait_errand_word(struct plait_errand *errand, const char *word)
{
    if (errand->words)
        fwrite(word, 1, strlen(word) + 1, errand->words);
}

void plait_errand_number(struct plait_errand *errand, int number)
{
    char text[16];
    snprintf(text, sizeof text, "%d", number);
    plait_errand_word(errand, text);
}

void plait_errand_end(struct plait_errand *errand)
{
    if (errand->words)
        fclose(errand->words);
    if (errand->socket >= 0)
        close(errand->socket);
    free(errand->bytes);
    free(errand->outcome);
}

static int report_silence(void)
{
    return plait_fail(PLAIT_ERR_OTHER, "mpirun has ended, or has no descriptor free");
}

int plait_errand_write(struct plait_errand *errand, int socket)
{
    if (!errand->words || fflush(errand->words) != 0 || ferror(errand->words))
        return plait_fail(PLAIT_ERR_NO_MEM, "no memory for a request to mpirun");
    if (errand->size > PLAIT_MESSAGE_LIMIT / 2)
        return plait_fail(PLAIT_ERR_ARG, "the arguments take %zu bytes; the limit is %d",
                          errand->size, PLAIT_MESSAGE_LIMIT / 2);
    struct plait_message message = {.type = PLAIT_MESSAGE_ERRAND,
                                    .number = errand->kind,
                                    .data = errand->bytes,
                                    .size = errand->size};
    return plait_message_put(socket, &message) ? PLAIT_OK : report_silence();
}

int plait_errand_send(struct plait_errand *errand)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return plait_fail(PLAIT_ERR_OTHER, "cannot make a socket for a request to mpirun: %s",
                          strerror(errno));
    errand->socket = ends[0];
    const struct plait_backend *backend = plait_client_backend();
    int error = backend->errand ? backend->errand(ends[1]) : PLAIT_BACKEND_ABSENT;
    if (error == PLAIT_BACKEND_ABSENT)
        error = plait_keeper_pass(ends[1]);
    close(ends[1]);
    return error ? error : plait_errand_write(errand, errand->socket);
}

int plait_errand_await(struct plait_errand *errand, struct plait_reader *words)
{
    struct plait_message message;
    free(errand->outcome);
    errand->outcome = plait_message_get(errand->socket, &message);
    if (!errand->outcome)
        return report_silence();
    *words = plait_message_read(&message);
    return message.number ? plait_fail(message.number, "%s", plait_reader_word(words)) : PLAIT_OK;
}
