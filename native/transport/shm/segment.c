#include "transport/shm/segment.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/error.h"
#include "base/lock.h"

struct head {
    alignas(PLAIT_SHM_APART) _Atomic uint64_t carved; /* bytes given out so far */
};

static struct {
    int file, bells[PLAIT_STRAND_LIMIT];
    unsigned bell_count;
    int self, ranks;
    size_t knock_words, inbox_size, fixed_size, page;
    struct head *head;
} segment;

static size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

struct plait_shm_inbox *plait_shm_inbox(int local_rank, unsigned strand)
{
    size_t index = (size_t)strand * (size_t)segment.ranks + (size_t)local_rank;
    char *first = (char *)(segment.head + 1);
    return (struct plait_shm_inbox *)(void *)(first + index * segment.inbox_size);
}

static _Atomic uint64_t *link_offset(int from, int to, unsigned strand)
{
    return &plait_shm_inbox(to, strand)->knocks[segment.knock_words + (size_t)from];
}

static int refuse(const char *action, size_t size)
{
    return plait_fail(PLAIT_ERR_NO_MEM,
                      "cannot %s %zu bytes of shared memory: %s; raise the limits of `ulimit -v` "
                      "and `ulimit -f`, or lower btl_shm_ring_size",
                      action, size, strerror(errno));
}

/* Unlike ftruncate this never shrinks the file, so ranks need not take turns. */
int plait_shm_extend(int file, size_t size)
{
    /* Passing the limit would raise SIGXFSZ. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur) {
        errno = EFBIG;
        return refuse("allocate", size);
    }
    while (fallocate(file, 0, (off_t)size - 1, 1) != 0)
        if (errno != EINTR)
            return refuse("allocate", size);
    return PLAIT_OK;
}

static void *map(size_t offset, size_t size)
{
    void *address =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, segment.file, (off_t)offset);
    if (address != MAP_FAILED)
        return address;
    refuse("map", size);
    return NULL;
}

/* A datagram socket, rather than an eventfd, so that no descriptor passes between ranks. */
int plait_shm_inbox_open(const struct plait_transport_host *host, unsigned strand)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    socklen_t length = sizeof address;
    int bell = socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (bell >= 0) {
        segment.bells[strand] = bell;
        segment.bell_count = strand + 1;
    }
    /* Binding to no name makes the kernel choose an abstract one, of six bytes. */
    if (bell < 0 || bind(bell, (struct sockaddr *)&address, sizeof address.sun_family) != 0 ||
        getsockname(bell, (struct sockaddr *)&address, &length) != 0)
        return plait_fail(PLAIT_ERR_OTHER, "cannot open a socket to wake this rank: %s",
                          strerror(errno));
    struct plait_shm_inbox *inbox = plait_shm_inbox(segment.self, strand);
    inbox->rank = host->self.name.rank;
    inbox->bell_length = (uint8_t)(length - sizeof address.sun_family);
    memcpy(inbox->bell, address.sun_path, sizeof inbox->bell);
    return host->watch_in(bell, strand);
}

int plait_shm_segment_map(int file, int local_size)
{
    if (segment.head)
        return PLAIT_OK;
    size_t ranks = (size_t)local_size;
    segment.file = file;
    segment.ranks = local_size;
    segment.page = (size_t)sysconf(_SC_PAGESIZE);
    segment.knock_words = round_up(ranks, 64) / 64;
    segment.inbox_size = round_up(offsetof(struct plait_shm_inbox, knocks) +
                                      (segment.knock_words + ranks) * sizeof(uint64_t),
                                  PLAIT_SHM_APART);
    segment.fixed_size = round_up(
        sizeof(struct head) + PLAIT_STRAND_LIMIT * ranks * segment.inbox_size, segment.page);

    int error = plait_shm_extend(segment.file, segment.fixed_size);
    if (error)
        return error;
    segment.head = map(0, segment.fixed_size);
    return segment.head ? PLAIT_OK : PLAIT_ERR_NO_MEM;
}

int plait_shm_segment_open(const struct plait_transport_host *host)
{
    int error = plait_shm_segment_map(host->shared_memory, host->local_size);
    if (error)
        return error;
    segment.self = host->self.local_rank;
    error = plait_shm_inbox_open(host, 0);
    if (error)
        plait_shm_segment_close();
    return error;
}

void plait_shm_segment_close(void)
{
    while (segment.bell_count)
        close(segment.bells[--segment.bell_count]);
    if (segment.head)
        munmap(segment.head, segment.fixed_size);
    segment.head = NULL;
}

bool plait_shm_segment_is_open(void)
{
    return segment.bell_count > 0;
}

bool plait_shm_segment_is_mapped(void)
{
    return segment.head != NULL;
}

int plait_shm_carve(size_t size, size_t *offset)
{
    size_t start = segment.fixed_size + atomic_fetch_add(&segment.head->carved, size);
    int error = plait_shm_extend(segment.file, start + size);
    if (!error)
        *offset = start;
    return error;
}

static size_t link_size(size_t data_size)
{
    return round_up(sizeof(struct plait_shm_link) + data_size, segment.page);
}

int plait_shm_link_create(int to, unsigned strand, size_t data_size, struct plait_shm_link **out)
{
    size_t size = link_size(data_size);
    size_t offset;
    int error = plait_shm_carve(size, &offset);
    if (error)
        return error;
    struct plait_shm_link *link = map(offset, size);
    if (!link)
        return PLAIT_ERR_NO_MEM;
    link->data_size = data_size;
    atomic_store(link_offset(segment.self, to, strand), offset);
    *out = link;
    return PLAIT_OK;
}

int plait_shm_link_attach(int from, unsigned strand, struct plait_shm_link **out)
{
    /* The sender chose the size: the two may have different parameters. */
    size_t offset = atomic_load(link_offset(from, segment.self, strand));
    uint64_t data_size;
    if (pread(segment.file, &data_size, sizeof data_size,
              (off_t)(offset + offsetof(struct plait_shm_link, data_size))) != sizeof data_size)
        return refuse("read", sizeof data_size);
    struct plait_shm_link *link = map(offset, link_size(data_size));
    if (!link)
        return PLAIT_ERR_NO_MEM;
    *out = link;
    return PLAIT_OK;
}

void plait_shm_link_detach(struct plait_shm_link *link)
{
    if (link)
        munmap(link, link_size(link->data_size));
}

void plait_shm_knock(struct plait_shm_inbox *inbox)
{
    atomic_fetch_or(&inbox->knocks[segment.self / 64], UINT64_C(1) << segment.self % 64);
    atomic_store(&inbox->knocked, true);
}

void plait_shm_answer_knocks(unsigned strand, void (*answer)(int local_rank, unsigned strand))
{
    struct plait_shm_inbox *inbox = plait_shm_inbox(segment.self, strand);
    atomic_store(&inbox->knocked, false);
    for (size_t word = 0; word < segment.knock_words; word++) {
        if (!atomic_load(&inbox->knocks[word]))
            continue;
        for (uint64_t bits = atomic_exchange(&inbox->knocks[word], 0); bits; bits &= bits - 1)
            answer((int)word * 64 + __builtin_ctzll(bits), strand);
    }
}

void plait_shm_ring_bell(struct plait_shm_inbox *inbox)
{
    if (!atomic_exchange(&inbox->asleep, false))
        return;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    memcpy(address.sun_path, inbox->bell, sizeof inbox->bell);
    /* A ring that is lost only delays the sleeper, whose sleeps are all timed. */
    sendto(segment.bells[0], "", 1, MSG_NOSIGNAL, (struct sockaddr *)&address,
           (socklen_t)(sizeof address.sun_family + inbox->bell_length));
}

void plait_shm_silence_bell(unsigned strand)
{
    char byte;
    while (recv(segment.bells[strand], &byte, 1, 0) >= 0) {
    }
}
