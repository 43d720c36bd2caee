/* test: ranks=1,4
 * Random sends, receives, probes and cancels, with wildcards, match as they do in two naive queues.
 *
 * All ranks play the same script, and rank 0 receives. When the sender changes, or rank 0 is about
 * to act, it first waits for a mark that follows the messages sent so far. That fixes the order of
 * arrival, which the library follows even between different senders. */
#include "common.h"

enum { STEPS = 400, COMMS = 3, LONGEST = 70000 };

struct envelope {
    int comm, source, tag;
};

static struct message {
    struct envelope envelope;
    int bytes;
    bool waiting;
    MPI_Request request;
} messages[2 * STEPS];

static struct receive {
    struct envelope envelope;
    enum { POSTED, MATCHED, CANCELLED } state;
    int message;
    unsigned char *data;
    MPI_Request request;
} receives[2 * STEPS];

static int message_count, receive_count, unmarked_sender = -1, tag_count;
static MPI_Comm comms[COMMS];
static unsigned char source[LONGEST + 2 * STEPS]; /* message i starts at byte i */

static bool matches(struct envelope wanted, struct envelope sent)
{
    return wanted.comm == sent.comm &&
           (wanted.source == MPI_ANY_SOURCE || wanted.source == sent.source) &&
           (wanted.tag == MPI_ANY_TAG || wanted.tag == sent.tag);
}

static int first_waiting(struct envelope wanted)
{
    for (int i = 0; i < message_count; i++)
        if (messages[i].waiting && matches(wanted, messages[i].envelope))
            return i;
    return -1;
}

static struct envelope draw_envelope(int wildcard_percent)
{
    struct envelope envelope;
    envelope.comm = (int)check_below(COMMS);
    envelope.source = check_below(100) < wildcard_percent ? MPI_ANY_SOURCE : (int)check_below(size);
    envelope.tag =
        check_below(100) < wildcard_percent ? MPI_ANY_TAG : 4096 * (int)check_below(tag_count);
    return envelope;
}

static void settle(void)
{
    if (unmarked_sender < 0)
        return;
    MPI_Sendrecv(NULL, 0, MPI_BYTE, rank == unmarked_sender ? 0 : MPI_PROC_NULL, 0, NULL, 0,
                 MPI_BYTE, rank == 0 ? unmarked_sender : MPI_PROC_NULL, 0, WORLD,
                 MPI_STATUS_IGNORE);
    unmarked_sender = -1;
}

static void send_message(struct envelope envelope)
{
    if (unmarked_sender != envelope.source) {
        settle();
        MPI_Sendrecv(NULL, 0, MPI_BYTE, rank == 0 ? envelope.source : MPI_PROC_NULL, 1, NULL, 0,
                     MPI_BYTE, rank == envelope.source ? 0 : MPI_PROC_NULL, 1, WORLD,
                     MPI_STATUS_IGNORE);
        unmarked_sender = envelope.source;
    }
    int index = message_count++;
    struct message *message = &messages[index];
    int bytes = 8 + (int)check_below(check_below(16) ? 60 : LONGEST - 8);
    *message = (struct message){envelope, bytes, true, MPI_REQUEST_NULL};
    bool synchronous = check_below(8) == 0;
    if (rank == envelope.source)
        (synchronous ? MPI_Issend : MPI_Isend)(source + index, bytes, MPI_BYTE, 0, envelope.tag,
                                               comms[envelope.comm], &message->request);

    for (struct receive *receive = receives; receive < receives + receive_count; receive++) {
        if (receive->state == POSTED && matches(receive->envelope, envelope)) {
            receive->state = MATCHED;
            receive->message = index;
            message->waiting = false;
            return;
        }
    }
}

static void post_receive(struct envelope wanted)
{
    settle();
    struct receive *receive = &receives[receive_count++];
    int found = first_waiting(wanted);
    *receive =
        (struct receive){wanted, found < 0 ? POSTED : MATCHED, found, NULL, MPI_REQUEST_NULL};
    if (found >= 0)
        messages[found].waiting = false;
    bool by_probe = check_below(4) == 0 && found >= 0;
    if (rank != 0)
        return;

    int flag;
    MPI_Status status;
    MPI_Comm comm = comms[wanted.comm];
    MPI_Iprobe(wanted.source, wanted.tag, comm, &flag, &status);
    CHECK_EQUAL(flag, found >= 0);
    if (found >= 0)
        CHECK_STATUS(status, messages[found].envelope.source, messages[found].envelope.tag,
                     messages[found].bytes);

    receive->data = malloc(LONGEST);
    if (by_probe) {
        MPI_Message message;
        MPI_Mprobe(wanted.source, wanted.tag, comm, &message, MPI_STATUS_IGNORE);
        MPI_Imrecv(receive->data, LONGEST, MPI_BYTE, &message, &receive->request);
    } else {
        MPI_Irecv(receive->data, LONGEST, MPI_BYTE, wanted.source, wanted.tag, comm,
                  &receive->request);
    }
}

static void cancel_receive(struct receive *receive)
{
    if (receive->state != POSTED)
        return;
    settle();
    receive->state = CANCELLED;
    if (rank == 0)
        MPI_Cancel(&receive->request);
}

static void verify(void)
{
    for (int i = 0; i < receive_count; i++)
        cancel_receive(&receives[i]);
    for (int i = 0; i < message_count; i++)
        if (messages[i].waiting)
            post_receive(messages[i].envelope);
    settle();

    for (struct receive *receive = receives; rank == 0 && receive < receives + receive_count;
         receive++) {
        MPI_Status status;
        MPI_Wait(&receive->request, &status);
        CHECK_EQUAL(was_cancelled(&status), receive->state == CANCELLED);
        if (receive->state == MATCHED) {
            const struct message *message = &messages[receive->message];
            CHECK_STATUS(status, message->envelope.source, message->envelope.tag, message->bytes);
            CHECK(memcmp(receive->data, source + receive->message, (size_t)message->bytes) == 0);
        }
        free(receive->data);
    }
    for (int i = 0; i < message_count; i++)
        MPI_Wait(&messages[i].request, MPI_STATUS_IGNORE);
}

/* Scripts differ in which queue grows first, in their share of wildcards, and in their tags. */
static void play(int seed)
{
    static const int send_percents[] = {0, 50, 100}, wildcard_percents[] = {0, 5, 40, 80};
    check_seed((uint64_t)seed);
    message_count = receive_count = 0;
    tag_count = seed / 12 % 2 ? 40 : 3;
    for (int step = 0; step < STEPS; step++) {
        int send_percent = send_percents[seed % 3];
        if (step >= STEPS / 2)
            send_percent = 100 - send_percent;
        if (check_below(100) < send_percent) {
            struct envelope envelope = draw_envelope(0);
            if (unmarked_sender >= 0 && check_below(4))
                envelope.source = unmarked_sender;
            send_message(envelope);
        } else if (receive_count > 0 && check_below(10) == 0) {
            cancel_receive(&receives[check_below(receive_count)]);
        } else {
            post_receive(draw_envelope(wildcard_percents[seed / 3 % 4]));
        }
    }
    verify();
}

int main(void)
{
    start();
    fill(source, sizeof source, 0);
    for (int i = 0; i < COMMS; i++)
        MPI_Comm_dup(WORLD, &comms[i]);
    for (int seed = 0; seed < 24; seed++)
        play(seed);
    for (int i = 0; i < COMMS; i++)
        MPI_Comm_free(&comms[i]);
    MPI_Finalize();
    return 0;
}
