/* Mutated frames and contacts: whatever is accepted encodes back to the same.
 * test: engine */
#include "check.h"
#include "runtime/wire/contact.h"

static void fill(void *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ((unsigned char *)bytes)[i] = (unsigned char)(1 + check_below(255));
}

/* Decodes from a block of just that size, so that a sanitizer sees a read beyond it. */
static enum plait_decoded decode(const unsigned char *bytes, size_t count,
                                 struct plait_frame *frame)
{
    unsigned char *exact = malloc(count + !count), again[PLAIT_WIRE_LIMIT];
    CHECK(exact);
    memcpy(exact, bytes, count);
    size_t size;
    enum plait_decoded result = plait_frame_decode(exact, count, frame, &size);
    free(exact);
    CHECK(size <= PLAIT_WIRE_LIMIT);
    if (result == PLAIT_DECODED_PART)
        CHECK(size > count);
    if (result == PLAIT_DECODED_FRAME) {
        CHECK(size <= count && memchr(frame->text, 0, sizeof frame->text));
        CHECK_EQUAL(plait_frame_encode(frame, again), size);
        CHECK(memcmp(again, bytes, size) == 0);
    }
    return result;
}

static void fuzz_frames(void)
{
    int seen[PLAIT_DECODED_GARBAGE + 1] = {0};
    for (int round = 0; round < 30000; round++) {
        struct plait_frame sent, got;
        fill(&sent, sizeof sent);
        sent.type = (enum plait_frame_type)check_below(PLAIT_FRAME_TYPES);
        sent.card_size = check_below(PLAIT_WIRE_CARD + 1);
        sent.text[check_below(2) ? sizeof sent.text - 1 : (size_t)check_below(20)] = 0;
        unsigned char bytes[PLAIT_WIRE_LIMIT] = {0};
        int64_t size = (int64_t)plait_frame_encode(&sent, bytes);
        CHECK_EQUAL(decode(bytes, check_below(size), &got), PLAIT_DECODED_PART);
        CHECK_EQUAL(decode(bytes, size, &got), PLAIT_DECODED_FRAME);
        CHECK_EQUAL(got.type, sent.type);
        if (sent.type == PLAIT_FRAME_ABORT) {
            CHECK_EQUAL(got.status, sent.status);
            CHECK_TEXT(got.text, sent.text);
        }
        for (int64_t edits = 1 + check_below(3); edits > 0; edits--)
            bytes[check_below(check_below(2) ? size : 18)] = check_below(check_below(2) ? 8 : 256);
        seen[decode(bytes, check_below(2) ? size : check_below(PLAIT_WIRE_LIMIT), &got)]++;
    }
    for (int result = 0; result <= PLAIT_DECODED_GARBAGE; result++)
        CHECK(seen[result] > 100);
}

static void fuzz_contacts(void)
{
    int accepted = 0;
    for (int round = 0; round < 30000; round++) {
        struct plait_contact sent, got;
        fill(&sent, sizeof sent);
        sent.rank = (int)check_below(INT64_C(1) << check_below(32));
        char text[PLAIT_CONTACT_TEXT] = "", again[PLAIT_CONTACT_TEXT];
        plait_contact_format(&sent, text);
        CHECK(plait_contact_parse(text, &got));
        CHECK(got.address == sent.address && got.rank == sent.rank);
        CHECK(plait_secret_equal(sent.secret, got.secret));
        got.secret[check_below(PLAIT_WIRE_SECRET)] ^= 1 << check_below(8);
        CHECK(!plait_secret_equal(sent.secret, got.secret));

        static const char edits[] = "09afg:- ";
        text[check_below(sizeof text - 1)] = edits[check_below(sizeof edits)];
        if (!plait_contact_parse(text, &got))
            continue;
        accepted++;
        plait_contact_format(&got, again);
        const char *rank = strrchr(text, ':') + 1;
        CHECK(strncmp(again, text, rank - text) == 0);
        CHECK_EQUAL(got.rank, strtoll(rank, NULL, 10));
    }
    CHECK(accepted > 100);
}

int main(void)
{
    check_seed(1);
    fuzz_frames();
    fuzz_contacts();
    return 0;
}
