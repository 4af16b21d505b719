// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/ocsf.h"

#include "audit/entry.h"
#include "detect/detection.h"
#include "util/alloc.h"

#define SCHEMA_VERSION "1.3.0"

enum class {
	BASE = 0,
	FILE_SYSTEM = 1001,
	PROCESS = 1007,
	FINDING = 2004,
	NETWORK = 4001
};
enum {
	UNKNOWN = 0,
	OTHER = 99
};
enum {
	SEVERITY_INFORMATIONAL = 1,
	SEVERITY_LOW,
	SEVERITY_MEDIUM
};
enum {
	ACTION_ALLOWED = 1,
	ACTION_DENIED
};
enum {
	DISPOSITION_ALLOWED = 1,
	DISPOSITION_BLOCKED,
	DISPOSITION_DETECTED = 15
};
enum {
	FILE_TYPE_FOLDER = 2,
	FILE_TYPE_LINK = 7
};
enum {
	ANALYTIC_RULE = 1
};

/* Any other op is a base event. */
static const struct activity {
	unsigned int op;
	enum class class;
	int id;
	const char *name;
} activities[] = {
	{ PINFOLD_OP_CREATE, FILE_SYSTEM, 1, "Create" },
	{ PINFOLD_OP_MKDIR, FILE_SYSTEM, 1, "Create" },
	{ PINFOLD_OP_SYMLINK, FILE_SYSTEM, 1, "Create" },
	{ PINFOLD_OP_LINK, FILE_SYSTEM, 1, "Create" },
	{ PINFOLD_OP_READ, FILE_SYSTEM, 2, "Read" },
	{ PINFOLD_OP_WRITE, FILE_SYSTEM, 3, "Update" },
	{ PINFOLD_OP_DELETE, FILE_SYSTEM, 4, "Delete" },
	{ PINFOLD_OP_RENAME, FILE_SYSTEM, 5, "Rename" },
	{ PINFOLD_OP_SETATTR, FILE_SYSTEM, 6, "Set Attributes" },
	{ PINFOLD_OP_MAP, FILE_SYSTEM, OTHER, "map" },
	{ PINFOLD_OP_IOCTL, FILE_SYSTEM, OTHER, "ioctl" },
	{ PINFOLD_OP_EXEC, PROCESS, 1, "Launch" },
	{ PINFOLD_OP_TRACE, PROCESS, 3, "Open" },
	{ PINFOLD_OP_SIGNAL, PROCESS, OTHER, "signal" },
	{ PINFOLD_OP_LIMIT, PROCESS, OTHER, "limit" },
	{ PINFOLD_OP_ALERT, FINDING, 1, "Create" },
	{ PINFOLD_OP_CONNECT, NETWORK, 1, "Open" },
	{ PINFOLD_OP_ACCEPT, NETWORK, 1, "Open" },
};

static void set(json_t *object, const char *key, json_t *value)
{
	json_object_set_new(object, key, pinfold_must(value));
}

static json_t *file_of(const char *path, int type)
{
	return json_pack("{ss, ss, si}", "name", *basename(path) ? basename(path) : path, "path",
			 path, "type_id", type);
}

static json_t *process_of(const struct pinfold_entry *entry, const char *program)
{
	json_t *process = json_pack("{sI, s{sI}}", "pid", (json_int_t)entry->pid, "parent_process",
				    "pid", (json_int_t)entry->ppid);

	if (*program) {
		set(process, "name", json_string(basename(program)));
		set(process, "file", file_of(program, UNKNOWN));
	}
	return process;
}

static json_t *actor_of(const struct pinfold_entry *entry)
{
	return json_pack("{so, s{so}}", "process", process_of(entry, entry->exe), "user", "uid",
			 json_sprintf("%u", entry->uid));
}

static json_t *uid_of(const struct pinfold_entry *entry, json_int_t seq)
{
	return json_sprintf("%s/%" JSON_INTEGER_FORMAT, entry->label, seq);
}

static void add_files(json_t *event, const struct pinfold_entry *entry)
{
	int type = entry->flags & PINFOLD_RECORD_DIRECTORY || entry->op == PINFOLD_OP_MKDIR ?
			   FILE_TYPE_FOLDER :
		   entry->op == PINFOLD_OP_SYMLINK ? FILE_TYPE_LINK :
						     UNKNOWN;
	bool moves = entry->op == PINFOLD_OP_RENAME;

	set(event, "file", file_of(moves ? entry->source : entry->target, type));
	if (moves)
		set(event, "file_result", file_of(entry->target, type));
}

static void add_process(json_t *event, const struct pinfold_entry *entry)
{
	const char *number = strchr(entry->target, ':');
	char *command __free = NULL;
	json_t *process;

	if (entry->op != PINFOLD_OP_EXEC) {
		set(event, "process", json_pack("{si}", "pid", number ? atoi(number + 1) : 0));
		return;
	}
	command = pinfold_entry_describe_command(entry);
	process = process_of(entry, entry->target);
	set(process, "cmd_line", json_string(command));
	set(event, "process", process);
}

static void add_endpoints(json_t *event, const struct pinfold_entry *entry, const char *hostname)
{
	bool inbound = entry->op == PINFOLD_OP_ACCEPT;
	json_t *near = json_pack("{ss}", "hostname", hostname), *far;
	struct pinfold_host host;
	uint16_t port;

	if (pinfold_entry_peer(entry, &host, &port))
		far = json_pack("{ss, si}", host.is_address ? "ip" : "hostname", host.name, "port",
				port);
	else
		far = json_pack("{ss}", "name", entry->target);
	set(event, "src_endpoint", inbound ? far : near);
	set(event, "dst_endpoint", inbound ? near : far);
	if (*entry->proto)
		set(event, "connection_info",
		    json_pack("{si, ss}", "direction_id", inbound ? 1 : 2, "protocol_name",
			      entry->proto));
}

static void add_finding(json_t *event, const struct pinfold_entry *entry)
{
	json_t *related = json_array(), *step, *seq;
	size_t i, j;

	json_array_foreach(json_object_get(entry->json, "steps"), i, step)
		json_array_foreach(step, j, seq)
			json_array_append_new(related,
					      json_pack("{so}", "uid",
							uid_of(entry, json_integer_value(seq))));
	set(event, "finding_info",
	    json_pack("{so, ss, ss, s{ss, si}, so}", "uid",
		      json_sprintf("%s/%llu/%s", entry->label, (unsigned long long)entry->seq,
				   entry->target),
		      "title", entry->target, "desc", entry->reason, "analytic", "name",
		      entry->target, "type_id", ANALYTIC_RULE, "related_events", related));
	for (i = 0; pinfold_severity_names[i]; i++)
		if (!strcmp(pinfold_severity_names[i], pinfold_entry_field(entry, "severity")))
			set(event, "severity_id", json_integer(SEVERITY_LOW + i));
}

/* The "host" and "security_control" profiles. */
static void add_profiles(json_t *event, const struct pinfold_entry *entry, const char *hostname)
{
	bool denied = entry->verdict == PINFOLD_VERDICT_DENY;
	bool detected = entry->verdict != PINFOLD_VERDICT_ALLOW || entry->op == PINFOLD_OP_ALERT;

	set(json_object_get(event, "metadata"), "profiles",
	    json_pack("[ss]", "host", "security_control"));
	set(event, "actor", actor_of(entry));
	set(event, "device", json_pack("{ss, si}", "hostname", hostname, "type_id", UNKNOWN));
	set(event, "action_id", json_integer(denied ? ACTION_DENIED : ACTION_ALLOWED));
	set(event, "disposition_id",
	    json_integer(denied	  ? DISPOSITION_BLOCKED :
			 detected ? DISPOSITION_DETECTED :
				    DISPOSITION_ALLOWED));
}

json_t *pinfold_ocsf_event(const struct pinfold_entry *entry, const char *hostname)
{
	struct activity activity = { entry->op, BASE, OTHER, pinfold_entry_op_name(entry) };
	char *message __free = pinfold_entry_summarise(entry);
	json_t *event;

	for (size_t i = 0; i < ARRAY_SIZE(activities); i++)
		if (entry->op == activities[i].op)
			activity = activities[i];
	event = pinfold_must(
		json_pack("{si, si, si, ss, si, sI, si, ss, s{ss, so, ss, sI, s{ss, ss, ss}}, sO}",
			  "class_uid", activity.class, "category_uid", activity.class / 1000,
			  "activity_id", activity.id, "activity_name", activity.name, "type_uid",
			  activity.class * 100 + activity.id, "time",
			  (json_int_t)(entry->time / 1000000), "severity_id",
			  pinfold_entry_is_refusal(entry) ? SEVERITY_LOW : SEVERITY_INFORMATIONAL,
			  "message", message, "metadata", "version", SCHEMA_VERSION, "uid",
			  uid_of(entry, entry->seq), "log_name", entry->label, "sequence",
			  (json_int_t)entry->seq, "product", "name", "Pinfold", "vendor_name",
			  "Pinfold", "version", PINFOLD_VERSION, "unmapped", entry->json));

	switch (activity.class) {
	case BASE:
		return event;
	case FILE_SYSTEM:
		add_files(event, entry);
		break;
	case PROCESS:
		add_process(event, entry);
		break;
	case FINDING:
		add_finding(event, entry);
		break;
	case NETWORK:
		add_endpoints(event, entry, hostname);
		break;
	}
	add_profiles(event, entry, hostname);
	return event;
}
