#include "runtime/daemon/notice.h"

#include <stdlib.h>
#include <string.h>

#include "base/param.h"
#include "runtime/process/timer.h"
#include "runtime/process/words.h"

enum {
    GATHER_MS = 500,     /* for other ranks to say the same */
    NOTICE_LIMIT = 1024, /* different lines that are remembered */
};

struct plait_notice {
    char *sender, *text;
    int repeats; /* that have not been told of */
    bool printed;
};

static void print(struct plait_notices *notices, struct plait_notice *notice)
{
    const char *plural = notice->repeats == 1 ? "" : "s";
    char *line = notice->printed
                     ? plait_format("[%d more rank%s] %s", notice->repeats, plural, notice->text)
                 : notice->repeats ? plait_format("[%s and %d more rank%s] %s", notice->sender,
                                                  notice->repeats, plural, notice->text)
                                   : plait_format("[%s] %s", notice->sender, notice->text);
    plait_output_say(notices->output, line);
    free(line);
    notice->printed = true;
    notice->repeats = 0;
}

static void print_new(evutil_socket_t descriptor, short what, void *state)
{
    (void)descriptor, (void)what;
    struct plait_notices *notices = state;
    for (size_t i = 0; i < notices->count; i++)
        if (!notices->members[i].printed)
            print(notices, &notices->members[i]);
}

void plait_notices_add(struct plait_notices *notices, const char *host, int rank, const char *text)
{
    for (size_t i = 0; i < notices->count; i++) {
        if (strcmp(notices->members[i].text, text) == 0) {
            notices->members[i].repeats++;
            return;
        }
    }
    if (notices->count == NOTICE_LIMIT)
        plait_notices_finish(notices);
    notices->members =
        plait_must(reallocarray(notices->members, notices->count + 1, sizeof *notices->members));
    notices->members[notices->count++] = (struct plait_notice){
        .sender = plait_format("%s:%d", host, rank), .text = plait_must(strdup(text))};
    if (!notices->timer)
        notices->timer = plait_must(evtimer_new(notices->loop, print_new, notices));
    if (!plait_param_number(PLAIT_PARAM_orte_base_help_aggregate))
        plait_notices_finish(notices);
    else if (!evtimer_pending(notices->timer, NULL))
        plait_timer_set(notices->timer, GATHER_MS);
}

void plait_notices_finish(struct plait_notices *notices)
{
    for (size_t i = 0; i < notices->count; i++) {
        struct plait_notice *notice = &notices->members[i];
        if (!notice->printed || notice->repeats)
            print(notices, notice);
        free(notice->sender);
        free(notice->text);
    }
    free(notices->members);
    if (notices->timer)
        event_free(notices->timer);
    *notices = (struct plait_notices){.loop = notices->loop, .output = notices->output};
}
