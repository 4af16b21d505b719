// SPDX-License-Identifier: GPL-2.0-or-later
#include "audit/convert.h"

#include <netinet/in.h>

#include "audit/mask.h"
#include "util/alloc.h"
#include "util/text.h"

void pinfold_converter_clear(struct pinfold_converter *converter)
{
	pinfold_buffer_clear(&converter->argv);
	pinfold_buffer_clear(&converter->path);
	free(pinfold_take(converter->last.path));
	json_decref(pinfold_take(converter->json));
}

/* Returns the strings in @list masked, as many as fit. */
static json_t *mask_list(json_t *list, const struct pinfold_strv *secrets, bool *cut)
{
	struct pinfold_buffer words __buffer = {}, masked __buffer = {};
	json_t *result = json_array(), *item;
	bool over = false;
	size_t i;

	json_array_foreach(list, i, item) {
		pinfold_buffer_add_word(&words, json_string_value(item) ?: "");
		over = words.length > PINFOLD_TEXT_MAX;
		if (over) {
			words.length = PINFOLD_TEXT_MAX;
			words.data[words.length - 1] = '\0';
			break;
		}
	}
	pinfold_mask_words(&masked, words.data, words.length, secrets, over);
	for (i = 0; i < masked.length; i += strlen(masked.data + i) + 1)
		json_array_append_new(result, pinfold_text_json(masked.data + i));
	*cut |= over;
	return result;
}

void pinfold_convert_mask(json_t *fields, const struct pinfold_strv *secrets)
{
	static const char *const strings[] = { "target", "reason", "path" };
	json_t *argv = json_object_get(fields, "argv");
	bool cut = false;

	if (argv)
		json_object_set_new(fields, "argv", mask_list(argv, secrets, &cut));
	for (size_t i = 0; i < ARRAY_SIZE(strings); i++) {
		json_auto_t *list = json_pack("[O*]", json_object_get(fields, strings[i]));
		json_auto_t *masked = mask_list(list, secrets, &cut);

		if (json_array_size(masked))
			json_object_set(fields, strings[i], json_array_get(masked, 0));
	}
	if (cut)
		json_object_set_new(fields, "truncated", json_true());
}

/* A second object may follow the first, and fills in the fields that it lacks. */
static json_t *parse_note(const char *text, size_t size)
{
	json_error_t end;
	json_t *note = json_loadb(text, size, JSON_REJECT_DUPLICATES | JSON_DISABLE_EOF_CHECK,
				  &end);

	if (note && (size_t)end.position < size) {
		json_auto_t *more = json_loadb(text + end.position, size - end.position, 0, NULL);

		json_object_update_missing(note, more);
	}
	return note;
}

static void convert_note(struct pinfold_converter *converter, const struct pinfold_event *event,
			 struct pinfold_entry *entry)
{
	json_t *note = parse_note(event->text, event->record.text_len);
	const char *op = json_string_value(json_object_get(note, "op"));
	struct pinfold_entry sender = *entry;

	converter->json = note;
	if (!op || pinfold_op_is(pinfold_op_parse(op, strlen(op)), PINFOLD_CLASS_FRAMING)) {
		entry->reason = "not a JSON object with an op of its own";
		return;
	}
	pinfold_convert_mask(note, converter->secrets);
	pinfold_entry_from_json(entry, note, &converter->argv);
	entry->label = sender.label;
	entry->seq = sender.seq;
	entry->time = sender.time;
	if (!json_object_get(note, "verdict"))
		entry->verdict = sender.verdict;
	if (!json_object_get(note, "uid"))
		entry->uid = sender.uid;
	if (!json_object_get(note, "pid")) {
		entry->pid = sender.pid;
		entry->ppid = sender.ppid;
		entry->exe = *entry->exe ? entry->exe : sender.exe;
	}
}

static const char *capability_name(unsigned int number)
{
	static const char *const names[] = { "CHOWN",
					     "DAC_OVERRIDE",
					     "DAC_READ_SEARCH",
					     "FOWNER",
					     "FSETID",
					     "KILL",
					     "SETGID",
					     "SETUID",
					     "SETPCAP",
					     "LINUX_IMMUTABLE",
					     "NET_BIND_SERVICE",
					     "NET_BROADCAST",
					     "NET_ADMIN",
					     "NET_RAW",
					     "IPC_LOCK",
					     "IPC_OWNER",
					     "SYS_MODULE",
					     "SYS_RAWIO",
					     "SYS_CHROOT",
					     "SYS_PTRACE",
					     "SYS_PACCT",
					     "SYS_ADMIN",
					     "SYS_BOOT",
					     "SYS_NICE",
					     "SYS_RESOURCE",
					     "SYS_TIME",
					     "SYS_TTY_CONFIG",
					     "MKNOD",
					     "LEASE",
					     "AUDIT_WRITE",
					     "AUDIT_CONTROL",
					     "SETFCAP",
					     "MAC_OVERRIDE",
					     "MAC_ADMIN",
					     "SYSLOG",
					     "WAKE_ALARM",
					     "BLOCK_SUSPEND",
					     "AUDIT_READ",
					     "PERFMON",
					     "BPF",
					     "CHECKPOINT_RESTORE" };

	return number < ARRAY_SIZE(names) ? names[number] : "UNKNOWN";
}

static __printf(2, 3) const
	char *name_target(struct pinfold_converter *converter, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(converter->target, sizeof(converter->target), format, args);
	va_end(args);
	return converter->target;
}

/* For what has no path. */
static const char *other_target(struct pinfold_converter *converter,
				const struct pinfold_event *event)
{
	const struct pinfold_record *record = &event->record;

	switch (record->op) {
	case PINFOLD_OP_CONNECT:
	case PINFOLD_OP_ACCEPT:
		return record->protocol ? pinfold_record_endpoint(record, converter->target) : "";
	case PINFOLD_OP_SOCKET:
		return name_target(converter, "family:%u,type:%u,protocol:%u", record->detail >> 16,
				   record->detail & 0xffff, record->port);
	case PINFOLD_OP_SIGNAL:
	case PINFOLD_OP_TRACE:
	case PINFOLD_OP_LIMIT:
		return name_target(converter, "pid:%u", record->peer);
	case PINFOLD_OP_CAPABILITY:
		return name_target(converter, "CAP_%s", capability_name(record->detail));
	case PINFOLD_OP_MOUNT:
		return event->text;
	case PINFOLD_OP_KEY:
	case PINFOLD_OP_IPC:
		return name_target(converter, "id:%d", (int)record->detail);
	case PINFOLD_OP_CONTROL:
		return name_target(converter, "command:%u", record->detail);
	default:
		return "";
	}
}

static const char *protocol_name(unsigned int protocol)
{
	switch (protocol) {
	case 0:
		return "";
	case IPPROTO_TCP:
		return "tcp";
	case IPPROTO_UDP:
		return "udp";
	case IPPROTO_ICMP:
	case IPPROTO_ICMPV6:
		return "icmp";
	default:
		return "other";
	}
}

static void convert_detail(struct pinfold_converter *converter, const struct pinfold_record *record)
{
	const char *key = record->op == PINFOLD_OP_IOCTL  ? "ioctl" :
			  record->op == PINFOLD_OP_SIGNAL ? "signal" :
			  record->op == PINFOLD_OP_ACCEPT ? "local_port" :
							    NULL;

	if (key)
		converter->json = json_pack("{sI}", key, (json_int_t)record->detail);
}

static void convert_text(struct pinfold_converter *converter, const struct pinfold_event *event,
			 struct pinfold_entry *entry)
{
	const struct pinfold_record *record = &event->record;
	size_t size = record->text_len + !!event->text[record->text_len - 1];

	if (record->flags & PINFOLD_RECORD_ALIAS) {
		converter->json = converter->json ?: json_object();
		json_object_set_new(converter->json, "alias", pinfold_text_json(event->text));
	} else if (record->flags & PINFOLD_RECORD_ANSWERED) {
		entry->reason = event->text;
	} else if (record->op == PINFOLD_OP_SYMLINK) {
		entry->link = event->text;
	} else if (record->op == PINFOLD_OP_EXEC) {
		converter->argv.length = 0;
		pinfold_mask_words(&converter->argv, event->text, size, converter->secrets,
				   record->flags & PINFOLD_RECORD_TRUNCATED);
		entry->argv = converter->argv.data;
		entry->argv_size = converter->argv.length;
	}
}

/* The name that the kernel's matcher judged. */
static const char *judged_path(struct pinfold_converter *converter,
			       const struct pinfold_event *event)
{
	unsigned int flags = event->record.flags;
	const char *path = flags & PINFOLD_RECORD_ALIAS	    ? event->text :
			   flags & PINFOLD_RECORD_AT_SOURCE ? event->source :
							      event->target;

	if (!*path)
		return NULL;
	if (!(flags & PINFOLD_RECORD_DIRECTORY) || pinfold_text_ends(path, "/"))
		return path;
	converter->path.length = 0;
	pinfold_buffer_printf(&converter->path, "%s/", path);
	return pinfold_buffer_text(&converter->path);
}

bool pinfold_event_has_rule(const struct pinfold_event *event)
{
	return event->record.op != PINFOLD_OP_NOTE &&
	       (event->record.cause || event->record.flags & PINFOLD_RECORD_WATCHED);
}

/* A flood of denials is mostly one denial, tried again and again. */
static struct pinfold_explanation explain(struct pinfold_converter *converter,
					  const struct pinfold_record *record,
					  const struct pinfold_rulebook *book, const char *path)
{
	struct pinfold_last_denial *last = &converter->last;

	if (!path)
		return pinfold_rulebook_explain(book, record->op, record->cause, NULL);
	if (!last->path || last->op != record->op || last->cause != record->cause ||
	    strcmp(last->path, path)) {
		free(last->path);
		last->path = pinfold_strdup(path);
		last->op = record->op;
		last->cause = record->cause;
		last->why = pinfold_rulebook_explain(book, record->op, record->cause, path);
	}
	return last->why;
}

static void name_rule(struct pinfold_converter *converter, const struct pinfold_event *event,
		      const struct pinfold_rulebook *book, struct pinfold_entry *entry)
{
	const struct pinfold_record *record = &event->record;
	const char *path = judged_path(converter, event);

	if (record->cause) {
		struct pinfold_explanation why = explain(converter, record, book, path);

		entry->rule = why.rule;
		entry->flags |= why.quiet ? PINFOLD_RECORD_QUIET : 0;
	} else if (book && path) {
		const struct pinfold_rule *rule =
			pinfold_rulebook_find(book, PINFOLD_RULE_WATCH, path) ?:
				pinfold_rulebook_find(book, PINFOLD_RULE_WATCH, event->source);

		entry->rule = rule ? rule->name : "";
	}
}

void pinfold_convert_event(struct pinfold_converter *converter, const struct pinfold_event *event,
			   const struct pinfold_rulebook *book, struct pinfold_entry *entry)
{
	const struct pinfold_record *record = &event->record;

	json_decref(pinfold_take(converter->json));
	if (converter->last.generation != record->generation)
		free(pinfold_take(converter->last.path));
	converter->last.generation = record->generation;
	pinfold_entry_init(entry, pinfold_op_from_kernel(record->op));
	entry->label = converter->label;
	entry->seq = record->seq;
	entry->time = record->time;
	entry->pid = record->pid;
	entry->ppid = record->ppid;
	entry->uid = record->uid;
	entry->exe = event->exe;
	entry->verdict = record->verdict;
	if (record->op == PINFOLD_OP_NOTE) {
		convert_note(converter, event, entry);
		return;
	}
	entry->flags = record->flags;
	entry->target = *event->target ? event->target : other_target(converter, event);
	entry->source = event->source;
	entry->proto = protocol_name(record->protocol);
	convert_detail(converter, record);
	if (record->text_len)
		convert_text(converter, event, entry);
	if (pinfold_event_has_rule(event))
		name_rule(converter, event, book, entry);
	if (record->flags & PINFOLD_RECORD_TIMED_OUT)
		entry->reason = record->cause == PINFOLD_CAUSE_GUARD ?
					"the check timed out; try again" :
					"the request for approval timed out";
	if (record->flags & PINFOLD_RECORD_UNASKED && record->cause == PINFOLD_CAUSE_GUARD)
		entry->reason =
			"it couldn't be checked: that takes a live pinfold run, and a call that can wait";
	if (record->flags & PINFOLD_RECORD_UNASKED && record->cause == PINFOLD_CAUSE_UNKEPT)
		entry->reason =
			"it can't be kept for undo: that takes a live pinfold run, a path under 4096 bytes, and no io_uring; or list the path under files.disposable in the policy";
	entry->json = converter->json;
}
