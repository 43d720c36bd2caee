#include "runtime/pool/board.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "runtime/wire/errand.h"

struct name {
    struct plait_list list;
    struct plait_publisher publisher;
    char *service, *port;
};

static void withdraw(struct name *name)
{
    plait_list_remove(&name->list);
    free(name->service);
    free(name->port);
    free(name);
}

static struct name *find(struct plait_list *board, const char *service)
{
    plait_list_each (link, board) {
        struct name *name = plait_container_of(link, struct name, list);
        if (strcmp(name->service, service) == 0)
            return name;
    }
    return NULL;
}

int plait_board_serve(struct plait_list *board, void *owner, const struct plait_message *errand,
                      struct plait_writer *out, struct plait_publisher *recalled)
{
    struct plait_reader reader = plait_message_read(errand);
    const char *service = plait_reader_word(&reader), *port = plait_reader_word(&reader);
    struct name *name = find(board, service);
    if (errand->number == PLAIT_ERRAND_LOOKUP) {
        if (!name)
            return plait_fail(PLAIT_ERR_NAME, "it is not published");
        plait_writer_word(out, name->port);
    } else if (errand->number != PLAIT_ERRAND_PUBLISH) {
        if (!name || strcmp(name->port, port) != 0)
            return plait_fail(PLAIT_ERR_SERVICE, "it is not published");
        if (errand->number == PLAIT_ERRAND_RECALL)
            *recalled = name->publisher;
        withdraw(name);
    } else {
        if (name)
            return plait_fail(PLAIT_ERR_SERVICE, "it is published already");
        name = plait_must(malloc(sizeof *name));
        *name = (struct name){.publisher = {owner, errand->job},
                              .service = plait_must(strdup(service)),
                              .port = plait_must(strdup(port))};
        plait_list_append(board, &name->list);
    }
    return PLAIT_OK;
}

void plait_board_drop(struct plait_list *board, const void *owner)
{
    plait_list_each (link, board) {
        struct name *name = plait_container_of(link, struct name, list);
        if (name->publisher.owner == owner)
            withdraw(name);
    }
}
