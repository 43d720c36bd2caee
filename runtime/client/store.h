/* The key-value store of a launcher that is not Plait's: all that direct launch needs of it. */
#ifndef PLAIT_RUNTIME_CLIENT_STORE_H
#define PLAIT_RUNTIME_CLIENT_STORE_H

#include <stddef.h>
#include <stdint.h>

struct plait_store_job {
    int rank, size;
    int appnum, universe_size; /* negative if the launcher does not say */
};

struct plait_store {
    /* Waits for no other rank. */
    int (*open)(struct plait_store_job *job);

    /* The text that plait_pmi_read_mapping takes, which the caller frees; NULL if there is none. */
    char *(*mapping)(void);

    int (*put)(const char *key, const void *value, size_t size);

    /* Waits for all ranks, and makes what they have put readable. */
    int (*fence)(void);

    /* `*size` is the room in `value`, and becomes the value's size. */
    int (*get)(int rank, const char *key, void *value, size_t *size);

    void (*close)(void);

    /* Asks for the end of the job. Any thread may call it. */
    void (*abort)(int status, const char *cause);
};

/* PMI 1 over PMI_FD or PMI_PORT. PMIx is the module plait_store_pmix. */
extern const struct plait_store plait_store_pmi;

/* The socket that PMI_FD names, or -1 if this process has not inherited one. */
int plait_store_pmi_socket(void);

/* When a wait that begins now is given up, on the clock of plait_clock_now. */
int64_t plait_store_deadline(void);

/* What is left until then, for poll. */
int plait_store_milliseconds(int64_t deadline);

/* The error for a deadline that has passed. */
int plait_store_give_up(const char *awaited);

#define PLAIT_STORE_ALL_RANKS "all ranks of the job to call MPI_Init"

#endif
