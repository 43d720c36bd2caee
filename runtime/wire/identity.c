#include "runtime/wire/identity.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/random.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/error.h"

int plait_identity_random(void *out, size_t count)
{
    if (TEMP_FAILURE_RETRY(getrandom(out, count, 0)) != (ssize_t)count)
        return plait_fail(PLAIT_ERR_OTHER, "getrandom failed: %s", strerror(errno));
    return PLAIT_OK;
}

/* FNV-1a. A negative count, from a failed read, adds nothing. */
static uint64_t mix(uint64_t hash, const char *bytes, ssize_t count)
{
    for (ssize_t i = 0; i < count; i++)
        hash = (hash ^ (unsigned char)bytes[i]) * UINT64_C(0x100000001b3);
    return hash;
}

uint64_t plait_identity_host(void)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    char text[64];
    int boot = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);
    if (boot < 0) {
        struct utsname host;
        uname(&host);
        return mix(hash, host.nodename, (ssize_t)strlen(host.nodename));
    }
    hash = mix(hash, text, read(boot, text, sizeof text));
    close(boot);
    return mix(hash, text, readlink("/proc/self/ns/net", text, sizeof text));
}
