// SPDX-License-Identifier: GPL-2.0-or-later
#include "recorder/drain.h"

#include "audit/convert.h"
#include "recorder/link.h"
#include "recorder/rulebooks.h"
#include "util/clock.h"
#include "util/json.h"

/* Naming a rule takes far longer than the rest, so a batch of denials may need several turns. */
#define TURN_MS 20

/* A call that began under one policy may be recorded after the next few have come. */
#define GENERATIONS_KEPT 4

/* One turn's lines. */
struct lines {
	struct pinfold_recording *recording;
	struct pinfold_buffer text;
	uint64_t seq; /* of the last one */
	uint32_t generation; /* likewise */
};

static void lines_clear(struct lines *lines)
{
	pinfold_buffer_clear(&lines->text);
}

static void add_entry(struct lines *lines, const struct pinfold_entry *entry)
{
	pinfold_entry_write(entry, &lines->text);
	lines->seq = entry->seq;
	pinfold_recording_observe(lines->recording, entry);
}

/* A record that the recorder writes itself. Takes over @fields. */
static void add_own(struct lines *lines, unsigned int op, uint64_t seq, uint64_t time,
		    json_t *fields)
{
	struct pinfold_buffer scratch __buffer = {};
	struct pinfold_entry entry;

	pinfold_entry_from_json(&entry, fields, &scratch);
	entry.label = lines->recording->label_name;
	entry.uid = lines->recording->writer.owner;
	entry.op = op;
	entry.seq = seq;
	entry.time = time;
	add_entry(lines, &entry);
	json_decref(fields);
}

static void add_start(struct lines *lines)
{
	json_t *fields = json_copy(lines->recording->about) ?: json_object();
	const json_t *state = lines->recording->state;

	json_object_set(fields, "pid", json_object_get(state, "command"));
	json_object_set(fields, "ppid", json_object_get(state, "supervisor"));
	json_object_set(fields, "cgroup", json_object_get(state, "cgroup"));
	add_own(lines, PINFOLD_OP_START, 0, pinfold_json_integer(state, "started"), fields);
}

/* A gap has the number of the last event that it stands for. */
static void add_gap_up_to(struct lines *lines, uint64_t seq, uint64_t time)
{
	if (seq > lines->seq)
		add_own(lines, PINFOLD_OP_GAP, seq, time ?: pinfold_clock_wall_ns(),
			json_pack("{sI}", "count", (json_int_t)(seq - lines->seq)));
}

static void add_batch(struct lines *lines, struct pinfold_batch batch)
{
	struct pinfold_recording *recording = lines->recording;
	struct pinfold_converter converter __converter = { .label = recording->label_name,
							   .secrets = &recording->secrets };
	uint64_t began = pinfold_clock_ms();
	struct pinfold_entry entry;
	struct pinfold_event event;

	pinfold_buffer_reserve(&lines->text, 2 * batch.size);
	while (pinfold_batch_next(&batch, &event)) {
		const struct pinfold_rulebook *book = NULL;

		lines->generation = event.record.generation;
		if (pinfold_event_has_rule(&event))
			book = pinfold_rulebooks_get(recording->label_id, lines->generation);
		add_gap_up_to(lines, event.record.seq - 1, event.record.time);
		pinfold_convert_event(&converter, &event, book, &entry);
		add_entry(lines, &entry);
		if (book && pinfold_clock_ms() - began > TURN_MS)
			return;
	}
	add_gap_up_to(lines, batch.seq, 0);
}

static int tell_loader(const struct pinfold_recording *recording, const char *name, int64_t number,
		       struct pinfold_message *reply, struct pinfold_error *err)
{
	const struct pinfold_link_request request = { .name = name,
						      .label_id = recording->label_id,
						      .number = number };

	return pinfold_link_call(request, reply, err);
}

static int store(struct lines *lines, struct pinfold_error *err)
{
	struct pinfold_recording *recording = lines->recording;

	if (lines->text.length &&
	    pinfold_writer_append(&recording->writer, &lines->text, lines->seq, err))
		return -1;
	if (lines->generation <= recording->generation || lines->generation <= GENERATIONS_KEPT)
		return 0;
	recording->generation = lines->generation;
	return tell_loader(recording, "trim", lines->generation - GENERATIONS_KEPT, NULL, err);
}

enum pinfold_drain_outcome pinfold_drain_turn(struct pinfold_recording *recording,
					      struct pinfold_error *err)
{
	struct pinfold_writer *writer = &recording->writer;
	struct lines lines __cleanup(lines_clear) = { .recording = recording, .seq = writer->seq };
	struct pinfold_message reply __rpc_message = {};
	bool begun = writer->begun, closing;

	if (tell_loader(recording, "read", begun ? (int64_t)writer->seq : -1, &reply, err))
		return PINFOLD_DRAIN_FAILED;
	closing = json_is_true(json_object_get(reply.header, "closing"));
	if (!begun)
		add_start(&lines);
	/* An earlier recorder may have written "end", and been killed before it said so. */
	if (!writer->ended)
		add_batch(&lines,
			  (struct pinfold_batch){ reply.data, reply.size,
						  pinfold_json_integer(reply.header, "seq") });
	if (closing && !reply.size && !writer->ended)
		add_own(&lines, PINFOLD_OP_END, lines.seq + 1, pinfold_clock_wall_ns(),
			json_object());
	if (store(&lines, err))
		return PINFOLD_DRAIN_FAILED;
	if (closing && (!reply.size || writer->ended))
		return tell_loader(recording, "end", 0, NULL, err) ?: PINFOLD_DRAIN_ENDED;
	if (!begun || closing || reply.size > PINFOLD_BATCH_MAX / 2)
		return PINFOLD_DRAIN_AGAIN;
	return lines.text.length ? PINFOLD_DRAIN_SOON : PINFOLD_DRAIN_IDLE;
}
