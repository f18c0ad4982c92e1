#include "core/base/arena.h"
#include "tests/support/unit.h"

static void count_release(void *count) {
    ++*(int *)count;
}

static void a_scope_frees_what_it_made(void **state) {
    ew_task *t = *state;
    int released = 0;
    ew_buffer older = {0};
    t->budget->limit = 100 << 20; /* not so roomy that sizes are rounded up */
    assert_ok(ew_buffer_add(t, &older, "kept", 5));
    ew_scope scope = ew_scope_open(t);
    assert_int_equal((uintptr_t)must_alloc(t, 3, 1) % 64, 0);
    must_alloc(t, 3 << 20, 1);
    assert_ok(ew_defer(t, count_release, &released));
    assert_ok(ew_buffer_reserve(t, &older, 2 << 20));
    assert_ok(ew_buffer_fit(t, &older));
    ew_scope_close(t, scope);
    assert_int_equal(released, 1);
    assert_string_equal(older.data, "kept");
    assert_in_range(t->budget->used, 5, 100);
    assert_in_range(t->peak, 5 << 20, 6 << 20);
}

static void large_blocks_keep_their_bytes_as_they_grow_and_shrink(void **state) {
    ew_task *t = *state;
    const size_t sizes[] = {1 << 20, (2 << 20) - 64, 2 << 20, 9000001, 3 << 20, 100, 5 << 20};
    for (int roomy = 0; roomy < 2; roomy++) {
        t->budget->limit = roomy ? (size_t)4 << 30 : 100 << 20;
        char *bytes = memcpy(must_alloc(t, 1500000, 1), "kept", 5);
        for (size_t i = 0; i < EW_COUNT(sizes); i++) {
            assert_string_equal(bytes = ew_resize(t, bytes, sizes[i], 1), "kept");
            bytes[sizes[i] - 1] = 1;
            assert_in_range(t->budget->used, sizes[i], sizes[i] + 64 + (roomy ? 2 << 20 : 0));
        }
        ew_free(t, bytes);
        assert_int_equal(t->budget->used, 0);
    }
}

static void refusals_tell_never_from_not_now(void **state) {
    ew_task *t = *state, other;
    t->budget->limit = 10 << 20;
    ew_task_open(&other, t->budget, NULL);
    must_alloc(&other, 6 << 20, 1);
    assert_refused(ew_charge(t, 11 << 20), EW_TOO_LARGE, "10485760");
    assert_refused(ew_alloc(t, SIZE_MAX / 2, 4) ? EW_OK : ew_failure(t), EW_TOO_LARGE, "memory");
    assert_refused(ew_charge(t, 6 << 20), EW_BUSY, "again");
    ew_task_close(&other);
    assert_ok(ew_charge(t, 6 << 20));
}

typedef struct {
    ew_task *holder, *newcomer;
    int calls;
} contest;

/* While the job waits, the holder frees its memory, and a newcomer asks for it first. */
static bool free_and_compete(void *context, size_t wanted, size_t lacking) {
    contest *c = context;
    if (++c->calls == 2) {
        ew_scope_close(c->holder, 0);
        assert_int_equal(ew_charge(c->newcomer, 100 << 10), EW_OK);
        assert_int_equal(ew_charge(c->newcomer, 6 << 20), EW_BUSY);
    }
    return true;
}

static void newcomers_leave_a_waiting_job_its_memory(void **state) {
    ew_task *t = *state, holder, newcomer;
    t->budget->limit = 10 << 20;
    ew_task_open(&holder, t->budget, NULL);
    ew_task_open(&newcomer, t->budget, NULL);
    assert_ok(ew_charge(&holder, 6 << 20));
    t->patience = 1000;
    t->may_wait = free_and_compete;
    t->may_wait_context = &(contest){&holder, &newcomer};
    assert_ok(ew_charge(t, 6 << 20));
    assert_int_equal(t->budget->awaited, 0);
    ew_task_close(&holder);
    ew_task_close(&newcomer);
}

static void an_arena_allocates_only_in_its_first_round(void **state) {
    ew_task *t = *state;
    ew_arena arena = {0};
    uint64_t blocks = 0;
    for (size_t round = 0; round < 4; round++) {
        char *first = ew_arena_take(t, &arena, 1000 + round, 1), *second = ew_arena_take(t, &arena, 5000, 1);
        assert_int_equal((uintptr_t)first % 64 + (uintptr_t)second % 64, 0);
        memset(first, 1, 1000 + round);
        memset(second, 2, 5000);
        assert_null(memchr(first, 2, 1000 + round));
        ew_arena_reset(&arena);
        assert_true(round == 0 || t->blocks_made == blocks);
        blocks = t->blocks_made;
    }
}

UNIT_TESTS(UNIT_TEST(an_arena_allocates_only_in_its_first_round), UNIT_TEST(a_scope_frees_what_it_made),
           UNIT_TEST(large_blocks_keep_their_bytes_as_they_grow_and_shrink),
           UNIT_TEST(refusals_tell_never_from_not_now), UNIT_TEST(newcomers_leave_a_waiting_job_its_memory))
