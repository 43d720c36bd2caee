/* What a port reads: its name, the words that prove its key, stray callers, and an introduction.
 * test: engine env=PLAIT_btl=shm flags=-pthread */
#include <pthread.h>
#include <unistd.h>

#include "base/error.h"
#include "base/lock.h"
#include "check.h"
#include "dynamic/port_socket.h"
#include "dynamic/world.h"
#include "p2p/guest.h"

enum { STRAYS = 150, OTHER_JOB = 0 };

static void mutate(void *bytes, size_t size)
{
    static const char likely[] = ",:.-/ \n0123456789abcdefg";
    for (int64_t count = 1 + check_below(3); count > 0; count--)
        ((unsigned char *)bytes)[check_below((int64_t)size)] =
            (unsigned char)(check_below(2) ? likely[check_below(sizeof likely)] : check_below(256));
}

static void make_name(struct plait_port_name *name, char text[PLAIT_PORT_NAME_ROOM])
{
    static const char *const addresses[] = {"10.1.0.2", "255.255.255.255", "fd00::1",
                                            "2001:db8:aaaa:bbbb:cccc:dddd:eeee:ffff"};
    memset(name, 0, sizeof *name);
    name->host = check_random();
    for (size_t i = 0; i < sizeof name->key; i++)
        name->key[i] = (uint8_t)check_random();
    for (int64_t count = check_below(PLAIT_INTERFACE_LIMIT + 1); name->count < count;) {
        CHECK(plait_address_parse(addresses[check_below(4)], &name->tcp[name->count].address));
        name->tcp[name->count++].number = 1 + (int)check_below(65535);
    }
    while (!plait_port_name_write(name, text))
        name->count--;
}

static void fuzz_names(void)
{
    int refused = 0;
    for (int round = 0; round < 20000; round++) {
        struct plait_port_name name, read;
        char text[PLAIT_PORT_NAME_ROOM], again[PLAIT_PORT_NAME_ROOM];
        make_name(&name, text);
        CHECK_EQUAL(plait_port_name_read(text, &read), PLAIT_OK);
        CHECK(read.host == name.host && memcmp(read.key, name.key, sizeof name.key) == 0);
        CHECK(plait_port_name_write(&read, again));
        CHECK_TEXT(again, text);

        mutate(text, strlen(text));
        char *exact = strdup(text); /* so that a sanitizer sees a read past its end */
        int error = plait_port_name_read(exact, &read);
        free(exact);
        CHECK(error == PLAIT_OK || error == PLAIT_ERR_PORT);
        refused += error != PLAIT_OK;
        for (int i = 0; i < read.count && !error; i++)
            CHECK(read.tcp[i].number > 0 && read.tcp[i].number < 65536);
    }
    CHECK(refused > 10000);
}

static void check_words(void)
{
    struct plait_port_name name, other;
    char text[PLAIT_PORT_NAME_ROOM];
    make_name(&name, text);
    make_name(&other, text);
    struct plait_port_word last = {0}, elsewhere = {0};
    for (int step = 1; step <= 3; step++) {
        struct plait_port_word next = last;
        CHECK(plait_port_word_advance(&next, &name));
        CHECK(plait_port_word_follows(&next, &last, &name));
        CHECK(!plait_port_word_follows(&next, &last, &other));
        CHECK(!plait_port_word_follows(&next, &next, &name));
        CHECK(step == 1 || !plait_port_word_follows(&next, &elsewhere, &name));
        for (size_t bit = 0; bit < 8 * sizeof next; bit++) {
            struct plait_port_word changed = next;
            ((unsigned char *)&changed)[bit / 8] ^= (unsigned char)(1 << bit % 8);
            CHECK(!plait_port_word_follows(&changed, &last, &name));
        }
        last = next;
        CHECK(plait_port_word_advance(&elsewhere, &name));
    }
}

static void *dial(void *port)
{
    int socket;
    bool locked = plait_enter();
    CHECK_EQUAL(plait_port_dial(port, 0, &socket), PLAIT_OK);
    plait_leave(locked);
    CHECK_EQUAL(write(socket, "k", 1), 1);
    close(socket);
    return NULL;
}

/* Callers that say nothing, too little or the wrong thing, or that knock and run, come first. */
static void check_strays(void)
{
    char port[PLAIT_PORT_NAME_ROOM], letter = 0;
    struct plait_port_name name;
    struct sockaddr_un address;
    int strays[STRAYS], answered;
    CHECK_EQUAL(plait_port_open_here(port), PLAIT_OK);
    CHECK_EQUAL(plait_port_name_read(port, &name), PLAIT_OK);
    socklen_t length = plait_port_name_to_socket(&name, &address);
    for (int i = 0; i < STRAYS; i++) {
        struct plait_port_word word = {0};
        CHECK(plait_port_word_advance(&word, &name));
        bool runs = i % 5 == 0;
        word.proof += !runs;
        size_t size = runs || i % 5 == 1 ? sizeof word : (size_t)check_below(sizeof word);
        strays[i] = socket(AF_UNIX, SOCK_STREAM, 0);
        CHECK_EQUAL(connect(strays[i], (struct sockaddr *)&address, length), 0);
        CHECK_EQUAL(write(strays[i], &word, size), size);
        if (runs)
            shutdown(strays[i], SHUT_RDWR);
    }
    pthread_t client;
    CHECK_EQUAL(pthread_create(&client, NULL, dial, port), 0);
    CHECK_EQUAL(plait_port_answer(port, 0, NULL, &answered), PLAIT_OK);
    int depth = plait_lock_suspend();
    pthread_join(client, NULL);
    plait_lock_resume(depth);
    CHECK_EQUAL(read(answered, &letter, 1), 1);
    CHECK_EQUAL(letter, 'k');
    close(answered);
    CHECK_EQUAL(plait_port_close(port), PLAIT_OK);
    for (int i = 0; i < STRAYS; i++) {
        CHECK(recv(strays[i], &letter, 1, MSG_DONTWAIT) <= 0); /* it was told nothing */
        close(strays[i]);
    }
}

static int trades, spoiled_trade;

/* Echoes what this process says, in the name of another job, and spoils one message. */
static int echo(struct plait_line *line, const void *ours, size_t our_size, void *theirs,
                size_t their_size)
{
    (void)line;
    if (our_size != their_size)
        return plait_fail(PLAIT_ERR_PROC_ABORTED, "the echo has no more to say");
    memcpy(theirs, ours, our_size);
    if (trades == spoiled_trade)
        mutate(theirs, check_below(2) && our_size > 48 ? 48 : our_size);
    if (trades++ == 1)
        ((struct plait_name *)theirs)->job = OTHER_JOB;
    return PLAIT_OK;
}

/* Each ends in an error, at the latest when the other job turns out not to have called. */
static void fuzz_introductions(void)
{
    int longest = 0;
    for (int round = 0; round < 4000; round++) {
        struct plait_comm *made;
        trades = 0;
        spoiled_trade = round % 8;
        CHECK(plait_introduce(plait_comm_find(PLAIT_COMM_SELF), 0,
                              &(struct plait_line){.trade = echo}, &made) != PLAIT_OK);
        CHECK(!plait_job_is_connected(OTHER_JOB));
        longest = trades > longest ? trades : longest;
    }
    CHECK_EQUAL(longest, 8);
}

int main(void)
{
    int provided;
    check_seed(4);
    fuzz_names();
    check_words();
    CHECK_EQUAL(plait_world_init_thread(NULL, NULL, PLAIT_THREAD_MULTIPLE, &provided), PLAIT_OK);
    bool locked = plait_enter();
    check_strays();
    fuzz_introductions();
    CHECK_EQUAL(plait_world_finalize(), PLAIT_OK);
    plait_leave(locked);
    return 0;
}
