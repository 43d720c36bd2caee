/* Asking the runtime about other jobs; runtime/wire/errand.h has the questions. */
#ifndef PLAIT_RUNTIME_CLIENT_ERRAND_H
#define PLAIT_RUNTIME_CLIENT_ERRAND_H

#include <stdio.h>

#include "runtime/wire/errand.h"
#include "runtime/wire/message.h"

struct plait_errand {
    enum plait_errand_kind kind;
    FILE *words;
    char *bytes;
    size_t size;
    int socket;    /* readable when an outcome has come */
    void *outcome; /* holds the words of the last */
};

/* Whether there is a pool to ask, without starting one for nothing. */
bool plait_errand_has_listener(void);

/* End it after a failure too. A lack of memory shows when it is sent. */
void plait_errand_begin(struct plait_errand *errand, enum plait_errand_kind kind);
void plait_errand_word(struct plait_errand *errand, const char *word);
void plait_errand_number(struct plait_errand *errand, int number);
void plait_errand_end(struct plait_errand *errand);

/* To the launcher, or to a socket that the caller has. */
int plait_errand_send(struct plait_errand *errand);
int plait_errand_write(struct plait_errand *errand, int socket);

/* Waits for the next outcome. It needs no lock. */
int plait_errand_await(struct plait_errand *errand, struct plait_reader *words);

#endif
