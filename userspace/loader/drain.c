// SPDX-License-Identifier: GPL-2.0-only
#include "loader/drain.h"

#include <time.h>

#include "audit/convert.h"
#include "loader/prune.h"
#include "loader/state.h"
#include "loader/watch.h"
#include "util/alloc.h"
#include "util/clock.h"

/* A read and a write cost as much as dozens of records, so let some gather. */
#define GATHER_MS 10
#define RETRY_MS  500

/* Naming a rule takes far longer than the rest, so a batch of denials may need several turns. */
#define TURN_NS 20000000

/* One turn's lines for one label. */
struct lines {
	struct pinfold_label *label;
	struct pinfold_buffer text;
	uint64_t seq; /* of the last one */
};

static void lines_clear(struct lines *lines)
{
	pinfold_buffer_clear(&lines->text);
}

#define __lines __cleanup(lines_clear)

/*
 * Every record comes by here once, in order, on its way to the log, even if its
 * write has to be tried again. Whatever is called must not free the label.
 */
static void observe(struct pinfold_label *label, const struct pinfold_entry *entry)
{
	pinfold_watch_feed(label, entry);
	pinfold_journal_feed(&label->journal, label->owner, entry);
}

static void add_entry(struct lines *lines, const struct pinfold_entry *entry)
{
	struct pinfold_label *label = lines->label;

	pinfold_entry_write(entry, &lines->text);
	lines->seq = entry->seq;
	if (entry->seq >= label->next_unseen) {
		label->next_unseen = entry->seq + 1;
		observe(label, entry);
	}
}

/* A record that the daemon writes itself. Takes over @fields. */
static void add_own(struct lines *lines, unsigned int op, uint64_t seq, uint64_t time,
		    json_t *fields)
{
	struct pinfold_buffer scratch __buffer = {};
	struct pinfold_entry entry;

	pinfold_entry_from_json(&entry, fields, &scratch);
	entry.label = lines->label->name;
	entry.uid = lines->label->owner;
	entry.op = op;
	entry.seq = seq;
	entry.time = time;
	add_entry(lines, &entry);
	json_decref(fields);
}

static void add_start(struct lines *lines)
{
	struct pinfold_label *label = lines->label;
	json_t *fields = json_copy(label->about);

	json_object_update_new(fields,
			       json_pack("{si si ss}", "pid", label->command.pid, "ppid",
					 label->supervisor.pid, "cgroup", label->cgroup.path));
	add_own(lines, PINFOLD_OP_START, 0, label->started, fields);
}

/* A gap has the number of the last event that it stands for. */
static void add_gap_up_to(struct lines *lines, uint64_t seq, uint64_t time)
{
	if (seq > lines->seq)
		add_own(lines, PINFOLD_OP_GAP, seq, time ?: pinfold_clock_wall_ns(),
			json_pack("{sI}", "count", (json_int_t)(seq - lines->seq)));
}

/* Returns the generation of its last record. */
static uint32_t add_batch(struct lines *lines, struct pinfold_batch batch)
{
	struct pinfold_label *label = lines->label;
	struct pinfold_converter converter __converter = { .label = label->name,
							   .secrets = &label->secrets };
	struct pinfold_entry entry;
	struct pinfold_event event;
	uint64_t began = pinfold_clock_wall_ns();
	uint32_t generation = 0;

	pinfold_buffer_reserve(&lines->text, 2 * batch.size);
	while (pinfold_batch_next(&batch, &event)) {
		const struct pinfold_rulebook *book = NULL;

		generation = event.record.generation;
		if (pinfold_event_has_rule(&event))
			book = pinfold_state_rulebook(label, generation);
		add_gap_up_to(lines, event.record.seq - 1, event.record.time);
		pinfold_convert_event(&converter, &event, book, &entry);
		add_entry(lines, &entry);
		if (book && pinfold_clock_wall_ns() - began > TURN_NS)
			return generation;
	}
	add_gap_up_to(lines, batch.seq, 0);
	return generation;
}

static int open_log(struct pinfold_label *label, struct pinfold_error *err)
{
	struct pinfold_writer *writer = &label->writer;
	int rotated;

	if (pinfold_writer_open(writer, err))
		return -1;
	rotated = writer->ended ? 0 : pinfold_writer_rotate(writer, &label->daemon->rotation, err);
	if (rotated > 0)
		pinfold_prune_rotated(label);
	return rotated < 0 ? -1 : 0;
}

/*
 * Stores a batch, or its start, and returns its size. The kernel forgets
 * records only when told that they are in the file, as the next turn does.
 */
static ssize_t take_turn(struct pinfold_label *label, struct pinfold_error *err)
{
	struct pinfold_writer *writer = &label->writer;
	struct lines lines __lines = { .label = label };
	struct pinfold_batch batch;
	uint32_t generation;

	if (open_log(label, err))
		return -1;
	if (writer->ended)
		return 0;
	if (pinfold_kernel_read(label->daemon->kernel, label->id, writer->seq, &batch, err))
		return -1;
	lines.seq = writer->seq;
	if (!writer->begun)
		add_start(&lines);
	generation = add_batch(&lines, batch);
	if (lines.text.length && pinfold_writer_append(writer, &lines.text, lines.seq, err))
		return -1;
	pinfold_state_trim(label, generation);
	return batch.size;
}

/* One batch a turn, so that a noisy label holds up neither the others nor a request. */
static void on_turn(evutil_socket_t fd __maybe_unused, short what __maybe_unused, void *data)
{
	struct pinfold_label *label = data;
	struct pinfold_error err;
	ssize_t size = take_turn(label, &err);

	if (size < 0 && !label->stalled) {
		pinfold_warn("%s: %s; records wait in the kernel", label->key, err.text);
		pinfold_prune_soon(label->daemon);
	}
	label->stalled = size < 0;
	if (size < 0)
		pinfold_timer_set(label->draining, RETRY_MS);
	else if (size)
		pinfold_timer_set(label->draining, size > PINFOLD_BATCH_MAX / 2 ? 0 : GATHER_MS);
}

static void schedule(struct pinfold_label *label)
{
	if (label && label->draining && !evtimer_pending(label->draining, NULL))
		pinfold_timer_set(label->draining, 0);
}

void pinfold_drain_start(struct pinfold_label *label)
{
	label->draining = pinfold_must(evtimer_new(label->daemon->base, on_turn, label));
	on_turn(-1, EV_TIMEOUT, label);
}

int pinfold_drain_up_to(struct pinfold_label *label, uint64_t seq, struct pinfold_error *err)
{
	if (label->writer.fd < 0 || !label->writer.begun || label->writer.seq < seq) {
		/* Only a turn that finds nothing makes the kernel send the next WAKE. */
		schedule(label);
		if (take_turn(label, err) < 0)
			return -1;
	}
	return label->writer.seq >= seq;
}

int pinfold_drain_finish(struct pinfold_label *label, struct pinfold_error *err)
{
	struct lines lines __lines = { .label = label };
	ssize_t size = take_turn(label, err);

	/* Most runs end with a few records waiting, and only another turn shows that they were all. */
	if (size > 0)
		size = take_turn(label, err);
	if (size) {
		schedule(label);
		return size < 0 ? -1 : 0;
	}
	pinfold_prune_soon(label->daemon);
	if (label->writer.ended)
		return 1;
	add_own(&lines, PINFOLD_OP_END, label->writer.seq + 1, pinfold_clock_wall_ns(),
		json_object());
	if (pinfold_writer_append(&label->writer, &lines.text, lines.seq, err))
		return -1;
	label->writer.ended = true;
	return 1;
}

static void wake(uint64_t id, void *data)
{
	struct pinfold_daemon *daemon = data;

	if (id != PINFOLD_WAKE_ALL) {
		schedule(pinfold_label_by_id(daemon, id));
		return;
	}
	pinfold_label_for_each(label, daemon)
		schedule(label);
}

static void on_wakes(evutil_socket_t fd __maybe_unused, short what __maybe_unused, void *data)
{
	struct pinfold_daemon *daemon = data;

	pinfold_kernel_wakes(daemon->kernel, wake, daemon);
}

void pinfold_drain_disconnect(struct pinfold_daemon *daemon)
{
	pinfold_event_drop(&daemon->wakes);
	pinfold_kernel_close(pinfold_take(daemon->kernel));
}

int pinfold_drain_connect(struct pinfold_daemon *daemon, struct pinfold_error *err)
{
	int fd;

	if (!TAILQ_EMPTY(&daemon->labels))
		return 0;
	pinfold_drain_disconnect(daemon);
	daemon->kernel = pinfold_kernel_open(err);
	fd = daemon->kernel ? pinfold_kernel_subscribe(daemon->kernel, err) : -1;
	if (fd < 0)
		return -1;
	daemon->wakes =
		pinfold_must(event_new(daemon->base, fd, EV_READ | EV_PERSIST, on_wakes, daemon));
	return event_add(daemon->wakes, NULL) ? pinfold_error_errno(err, "can't wait for records") :
						0;
}
