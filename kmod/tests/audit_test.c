// SPDX-License-Identifier: GPL-2.0-only
#include "fixture.h"

/* With the queue's own header, a record of this size takes up 8 KiB. */
#define RECORD_SIZE 8000
#define RECORD_COST 8192

struct queue {
	struct pinfold_label *label;
	struct pinfold_record *record;
	void *batch;
};

static int make_queue(struct kunit *test)
{
	struct queue *queue = kunit_kzalloc(test, sizeof(*queue), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, queue);
	queue->label = pinfold_test_label(test, "queue");
	queue->record = kunit_kzalloc(test, RECORD_SIZE, GFP_KERNEL);
	queue->batch = kunit_kzalloc(test, PINFOLD_BATCH_MAX, GFP_KERNEL);
	KUNIT_ASSERT_TRUE(test, queue->record && queue->batch);
	queue->record->size = RECORD_SIZE;
	test->priv = queue;
	return 0;
}

/* Returns how many of the records were kept. */
static size_t push(struct queue *queue, size_t count, enum pinfold_verdict verdict, u16 flags)
{
	size_t before = queue->label->audit.bytes;

	queue->record->verdict = verdict;
	queue->record->flags = flags;
	while (count--)
		pinfold_audit_push(&queue->label->audit, queue->record);
	return (queue->label->audit.bytes - before) / RECORD_COST;
}

/* Returns the number of records in the next batch. */
static size_t read_batch(struct queue *queue, u64 *seq)
{
	size_t size;

	guard(mutex)(&queue->label->audit.reader);
	size = pinfold_audit_advance(&queue->label->audit, seq);
	pinfold_audit_copy(&queue->label->audit, queue->batch, size);
	return size / RECORD_SIZE;
}

static u64 seq_at(const struct queue *queue, size_t index)
{
	return ((struct pinfold_record *)(queue->batch + index * RECORD_SIZE))->seq;
}

static void hands_over_in_batches(struct kunit *test)
{
	const size_t full = PINFOLD_BATCH_MAX / RECORD_SIZE;
	struct queue *queue = test->priv;
	u64 seq = 0;

	push(queue, full + 2, PINFOLD_VERDICT_ALLOW, 0);
	KUNIT_ASSERT_EQ(test, read_batch(queue, &seq), full);
	KUNIT_EXPECT_EQ(test, seq, full);
	for (size_t i = 0; i < full; i++)
		KUNIT_EXPECT_EQ(test, seq_at(queue, i), i + 1);

	seq = full - 1;
	KUNIT_ASSERT_EQ(test, read_batch(queue, &seq), 3);
	KUNIT_EXPECT_EQ(test, seq_at(queue, 0), full);
	KUNIT_EXPECT_FALSE(test, queue->label->audit.armed);
	KUNIT_EXPECT_EQ(test, read_batch(queue, &seq), 0);
	KUNIT_EXPECT_TRUE(test, queue->label->audit.armed);
	KUNIT_EXPECT_EQ(test, queue->label->audit.bytes, 0);
}

static void keeps_room_for_what_matters(struct kunit *test)
{
	const size_t routine = PINFOLD_AUDIT_ROUTINE_BYTES / RECORD_COST;
	const size_t rest = PINFOLD_AUDIT_BYTES / RECORD_COST - routine;
	struct queue *queue = test->priv;

	KUNIT_EXPECT_EQ(test, push(queue, routine + 1, PINFOLD_VERDICT_ALLOW, 0), routine);
	KUNIT_EXPECT_EQ(test, push(queue, 1, PINFOLD_VERDICT_DENY, PINFOLD_RECORD_QUIET), 0);
	KUNIT_EXPECT_EQ(test, push(queue, 1, PINFOLD_VERDICT_ALLOW, PINFOLD_RECORD_WATCHED), 1);
	KUNIT_EXPECT_EQ(test, push(queue, 1, PINFOLD_VERDICT_WOULD_DENY, 0), 1);
	KUNIT_EXPECT_EQ(test, push(queue, rest, PINFOLD_VERDICT_DENY, 0), rest - 2);
	KUNIT_EXPECT_EQ(test, queue->label->audit.seq, routine + rest + 4);
}

static void has_room_when_the_quota_is_spent(struct kunit *test)
{
	const size_t half = PINFOLD_AUDIT_SURE_BYTES / RECORD_COST / 2;
	struct pinfold_label *noisy = pinfold_test_label(test, "noisy");
	struct queue *queue = test->priv;
	u64 seq = 0;

	pinfold_quota_overdraw(&noisy->quota, PINFOLD_USER_BYTES_MAX);
	KUNIT_EXPECT_EQ(test, push(queue, half + 3, PINFOLD_VERDICT_ALLOW, 0), half);
	KUNIT_EXPECT_EQ(test, push(queue, half + 3, PINFOLD_VERDICT_DENY, 0), half);
	pinfold_quota_refund(&noisy->quota, PINFOLD_USER_BYTES_MAX);

	/* Each loss shows as a gap in the numbers, the last one in the batch's own. */
	KUNIT_ASSERT_GT(test, read_batch(queue, &seq), half);
	KUNIT_EXPECT_EQ(test, seq_at(queue, half), half + 4);
	read_batch(queue, &seq);
	KUNIT_EXPECT_EQ(test, seq, 2 * (half + 3));
}

static struct kunit_case audit_cases[] = {
	KUNIT_CASE(hands_over_in_batches),
	KUNIT_CASE(keeps_room_for_what_matters),
	KUNIT_CASE(has_room_when_the_quota_is_spent),
	{},
};

static struct kunit_suite audit_suite = {
	.name = "pinfold_audit",
	.init = make_queue,
	.test_cases = audit_cases,
};

kunit_test_suite(audit_suite);
