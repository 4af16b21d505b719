// SPDX-License-Identifier: GPL-2.0-or-later
#include "audit/entry.h"

#include <stddef.h>
#include <time.h>

#include "kernel/record.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/json.h"
#include "util/text.h"

#define TIME_FORMAT   "%Y-%m-%dT%H:%M:%S"

/* Fields that a line leaves out when they are empty. */
static const struct {
	const char *name;
	size_t offset;
} optional[] = {
	{ "rule", offsetof(struct pinfold_entry, rule) },
	{ "source", offsetof(struct pinfold_entry, source) },
	{ "link", offsetof(struct pinfold_entry, link) },
	{ "proto", offsetof(struct pinfold_entry, proto) },
	{ "reason", offsetof(struct pinfold_entry, reason) },
};

static const struct {
	const char *name;
	unsigned int flag;
} flags[] = {
	{ "quiet", PINFOLD_RECORD_QUIET },
	{ "dir", PINFOLD_RECORD_DIRECTORY },
	{ "at_source", PINFOLD_RECORD_AT_SOURCE },
	{ "truncated", PINFOLD_RECORD_TRUNCATED },
	{ "watched", PINFOLD_RECORD_WATCHED },
	{ "socket_stdio", PINFOLD_RECORD_SOCKET_STDIO },
	{ "answered", PINFOLD_RECORD_ANSWERED },
	{ "held", PINFOLD_RECORD_HELD },
	{ "own", PINFOLD_RECORD_OWN },
	{ "timed_out", PINFOLD_RECORD_TIMED_OUT },
};

static const char *const fixed[] = {
	"v", "time", "label", "seq", "pid", "ppid", "uid", "exe", "op", "target", "verdict", "argv",
};

static const char **optional_field(const struct pinfold_entry *entry, size_t i)
{
	return (const char **)((const char *)entry + optional[i].offset);
}

uint64_t pinfold_entry_parse_time(const char *text)
{
	struct tm parts = {};
	const char *fraction = strptime(text, TIME_FORMAT, &parts);

	if (!fraction)
		return 0;
	return timegm(&parts) * PINFOLD_NS_PER_SECOND +
	       (*fraction == '.' ? strtoull(fraction + 1, NULL, 10) * 1000 : 0);
}

void pinfold_entry_from_json(struct pinfold_entry *entry, json_t *record,
			     struct pinfold_buffer *scratch)
{
	const char *op = pinfold_json_string(record, "op");
	const char *verdict = pinfold_json_string(record, "verdict");
	json_t *argument;
	size_t i;

	*entry = (struct pinfold_entry){
		.label = pinfold_json_string(record, "label"),
		.seq = pinfold_json_integer(record, "seq"),
		.time = pinfold_entry_parse_time(pinfold_json_string(record, "time")),
		.pid = pinfold_json_integer(record, "pid"),
		.ppid = pinfold_json_integer(record, "ppid"),
		.uid = pinfold_json_integer(record, "uid"),
		.exe = pinfold_json_string(record, "exe"),
		.op = pinfold_op_parse(op, strlen(op)),
		.unknown_op = op,
		.target = pinfold_json_string(record, "target"),
		.json = record,
	};
	for (i = PINFOLD_VERDICT_DENY; i <= PINFOLD_VERDICT_WOULD_DENY; i++)
		if (!strcmp(verdict, pinfold_verdict_name(i)))
			entry->verdict = i;
	for (i = 0; i < ARRAY_SIZE(optional); i++)
		*optional_field(entry, i) = pinfold_json_string(record, optional[i].name);
	for (i = 0; i < ARRAY_SIZE(flags); i++)
		if (json_is_true(json_object_get(record, flags[i].name)))
			entry->flags |= flags[i].flag;

	scratch->length = 0;
	json_array_foreach(json_object_get(record, "argv"), i, argument)
		pinfold_buffer_add_word(scratch, json_string_value(argument) ?: "");
	entry->argv = pinfold_buffer_text(scratch);
	entry->argv_size = scratch->length;
}

const char *pinfold_entry_op_name(const struct pinfold_entry *entry)
{
	return entry->op == PINFOLD_OP_UNKNOWN && entry->unknown_op ? entry->unknown_op :
								      pinfold_op_name(entry->op);
}

bool pinfold_entry_peer(const struct pinfold_entry *entry, struct pinfold_host *host,
			uint16_t *port)
{
	const char *colon = strrchr(entry->target, ':');
	char *name __free = NULL;
	unsigned long number;
	char *end;

	if (!colon || strchr("/@", *entry->target) ||
	    !pinfold_op_is(entry->op, PINFOLD_CLASS_CONNECTION))
		return false;
	number = strtoul(colon + 1, &end, 10);
	if (end == colon + 1 || *end || number > UINT16_MAX)
		return false;
	*port = number;
	name = pinfold_strndup(entry->target, colon - entry->target);
	return !pinfold_host_parse(host, name);
}

/* The functions below run for every record, so they avoid printf() and Jansson for speed. */
static void add_digits(struct pinfold_buffer *out, uint64_t number, int width)
{
	char digits[20], *end = digits + sizeof(digits), *at = end;

	do {
		*--at = '0' + number % 10;
		number /= 10;
	} while (number || end - at < width);
	pinfold_buffer_add(out, at, end - at);
}

static inline void add_key(struct pinfold_buffer *out, const char *key)
{
	pinfold_buffer_puts(out, ",\"");
	pinfold_buffer_puts(out, key);
	pinfold_buffer_puts(out, "\":");
}

static inline void add_number(struct pinfold_buffer *out, const char *key, uint64_t number)
{
	add_key(out, key);
	add_digits(out, number, 1);
}

static inline void add_string(struct pinfold_buffer *out, const char *key, const char *text)
{
	add_key(out, key);
	pinfold_text_add_json(out, text);
}

static void add_time(struct pinfold_buffer *out, uint64_t time)
{
	static __thread char text[32];
	static __thread time_t known = -1;
	time_t seconds = time / PINFOLD_NS_PER_SECOND;
	struct tm parts;

	if (seconds != known)
		strftime(text, sizeof(text), "\"" TIME_FORMAT ".", gmtime_r(&seconds, &parts));
	known = seconds;
	add_key(out, "time");
	pinfold_buffer_puts(out, text);
	add_digits(out, time % PINFOLD_NS_PER_SECOND / 1000, 6);
	pinfold_buffer_puts(out, "Z\"");
}

static void add_arguments(struct pinfold_buffer *out, const struct pinfold_entry *entry)
{
	add_key(out, "argv");
	pinfold_entry_for_each_arg(argument, entry) {
		pinfold_buffer_puts(out, argument == entry->argv ? "[" : ",");
		pinfold_text_add_json(out, argument);
	}
	pinfold_buffer_puts(out, "]");
}

static void add_others(struct pinfold_buffer *out, json_t *record)
{
	json_auto_t *others = json_copy(record);
	char *text __free = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(fixed); i++)
		json_object_del(others, fixed[i]);
	for (size_t i = 0; i < ARRAY_SIZE(optional); i++)
		json_object_del(others, optional[i].name);
	for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
		json_object_del(others, flags[i].name);
	if (!json_object_size(others))
		return;
	text = pinfold_must(json_dumps(others, JSON_COMPACT | JSON_EMBED));
	pinfold_buffer_printf(out, ",%s", text);
}

void pinfold_entry_write(const struct pinfold_entry *entry, struct pinfold_buffer *out)
{
	pinfold_buffer_puts(out, "{\"v\":1");
	add_time(out, entry->time);
	add_string(out, "label", entry->label);
	add_number(out, "seq", entry->seq);
	add_number(out, "pid", entry->pid);
	add_number(out, "ppid", entry->ppid);
	add_number(out, "uid", entry->uid);
	add_string(out, "exe", entry->exe);
	add_string(out, "op", pinfold_entry_op_name(entry));
	add_string(out, "target", entry->target);
	add_string(out, "verdict", pinfold_verdict_name(entry->verdict));
	for (size_t i = 0; i < ARRAY_SIZE(optional); i++)
		if (**optional_field(entry, i))
			add_string(out, optional[i].name, *optional_field(entry, i));
	for (size_t i = 0; entry->flags && i < ARRAY_SIZE(flags); i++) {
		if (entry->flags & flags[i].flag) {
			add_key(out, flags[i].name);
			pinfold_buffer_puts(out, "true");
		}
	}
	if (entry->argv_size)
		add_arguments(out, entry);
	if (entry->json)
		add_others(out, entry->json);
	pinfold_buffer_puts(out, "}\n");
}

void pinfold_entry_write_gap(const struct pinfold_entry *near, uint64_t seq, uint64_t count,
			     const char *reason, struct pinfold_buffer *out)
{
	json_auto_t *fields = pinfold_must(json_pack("{sI}", "count", (json_int_t)count));
	struct pinfold_entry gap;

	pinfold_entry_init(&gap, PINFOLD_OP_GAP);
	gap.label = near->label;
	gap.time = near->time;
	gap.seq = seq;
	gap.reason = reason;
	gap.json = fields;
	pinfold_entry_write(&gap, out);
}

void pinfold_entry_init(struct pinfold_entry *entry, unsigned int op)
{
	*entry = (struct pinfold_entry){
		.label = "", .exe = "", .op = op, .target = "", .argv = ""
	};
	for (size_t i = 0; i < ARRAY_SIZE(optional); i++)
		*optional_field(entry, i) = "";
}
