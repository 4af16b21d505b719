// SPDX-License-Identifier: GPL-2.0-only
#include "control/request.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

#include "util/alloc.h"
#include "util/json.h"

/* Jansson needs some hundred bytes for each value, however short its text. */
#define VALUES_MAX (16 * PINFOLD_OBJECTS_MAX)

enum field {
	LABEL = 1 << 0,
	STEM = 1 << 1,
	CGROUP = 1 << 2,
	ID = 1 << 3,
	CHILD = 1 << 4,
	TABLE = 1 << 5,
	OBJECTS = 1 << 6,
	SECRETS = 1 << 7,
	ABOUT = 1 << 8,
	LAUNCH = LABEL | STEM | OBJECTS | SECRETS,
};

static const struct {
	const char *name;
	unsigned int required;
	unsigned int optional;
} kinds[] = {
	[PINFOLD_REQUEST_START] = { "start", TABLE | ABOUT | CHILD, LAUNCH },
	[PINFOLD_REQUEST_LOAD] = { "load", TABLE | ABOUT | CGROUP, LAUNCH },
	[PINFOLD_REQUEST_UPDATE] = { "update", 0, LABEL | TABLE | OBJECTS | ABOUT },
	[PINFOLD_REQUEST_FINISH] = { "finish", LABEL | ID, 0 },
	[PINFOLD_REQUEST_UNLOAD] = { "unload", LABEL, 0 },
	[PINFOLD_REQUEST_FREEZE] = { "freeze", 0, LABEL },
	[PINFOLD_REQUEST_THAW] = { "thaw", 0, LABEL },
	[PINFOLD_REQUEST_KILL] = { "kill", 0, LABEL },
	[PINFOLD_REQUEST_CUT] = { "cut", 0, LABEL },
	[PINFOLD_REQUEST_STOP] = { "stop", LABEL, 0 },
	[PINFOLD_REQUEST_RESUME] = { "resume", LABEL, 0 },
	[PINFOLD_REQUEST_SYNC] = { "sync", 0, LABEL },
	[PINFOLD_REQUEST_STATUS] = { "status", 0, 0 },
	[PINFOLD_REQUEST_FIND] = { "find", 0, LABEL },
};

const char *pinfold_request_name(enum pinfold_request_kind kind)
{
	return kinds[kind].name;
}

int pinfold_label_name_check(const char *name, struct pinfold_error *err)
{
	size_t length = 0;

	while ((isascii(name[length]) && isalnum(name[length])) ||
	       (length && name[length] && strchr("._@-", name[length])))
		length++;
	if (length && !name[length] && length <= PINFOLD_LABEL_NAME_MAX)
		return 0;
	return pinfold_error_code(
		err, EINVAL,
		"'%.80s' can't name a label: use up to %d letters, digits and ._@-, beginning with a letter or digit",
		name, PINFOLD_LABEL_NAME_MAX);
}

static int refuse(struct pinfold_error *err, const char *why)
{
	return pinfold_error_code(err, EINVAL, "malformed request: %s", why);
}

/* An upper bound, found before anything is allocated. */
static size_t count_values(const char *text)
{
	bool quoted = false;
	size_t count = 0;

	for (; *text; text++) {
		if (*text == '\\' && text[1])
			text++;
		else if (*text == '"')
			quoted = !quoted;
		else if (!quoted && (*text == ',' || *text == '[' || *text == '{'))
			count++;
	}
	return count;
}

/* Takes the next of the strings that lie between the JSON and the table. */
static const char *take_string(const char **at, const char *end)
{
	const char *string = *at, *nul = memchr(string, '\0', end - string);

	if (!nul)
		return NULL;
	*at = nul + 1;
	return string;
}

static int parse_objects(struct pinfold_request *request, json_t *objects, const int *fds,
			 size_t fd_count, const char **at, const char *end,
			 struct pinfold_error *err)
{
	json_t *item;
	size_t i;

	if ((objects && !json_is_array(objects)) || json_array_size(objects) != fd_count)
		return refuse(err, "each object needs one descriptor");
	if (fd_count > PINFOLD_OBJECTS_MAX)
		return refuse(err, "too many objects");
	request->objects = pinfold_alloc(fd_count, sizeof(*request->objects));
	json_array_foreach(objects, i, item) {
		json_int_t kind, rights;
		const char *path = take_string(at, end);

		if (json_unpack(item, "[II!]", &kind, &rights) || kind < PINFOLD_OBJECT_ANCHOR ||
		    kind > PINFOLD_OBJECT_STREAM || rights & ~PINFOLD_RIGHT_ALL || !path ||
		    strlen(path) >= PINFOLD_PATH_MAX)
			return refuse(err, "an object needs a kind, rights and a path");
		request->objects[i] = (struct pinfold_object){ .kind = kind,
							       .fd = fds[i],
							       .path = *path ? (char *)path : NULL,
							       .rights = rights };
	}
	request->contents.objects = request->objects;
	request->contents.object_count = fd_count;
	return 0;
}

static int check_secrets(json_t *secrets, struct pinfold_error *err)
{
	json_t *item;
	size_t i;

	if (secrets && (!json_is_array(secrets) || json_array_size(secrets) > PINFOLD_SECRETS_MAX))
		return refuse(err, "too many secrets");
	json_array_foreach(secrets, i, item)
		if (!json_is_string(item))
			return refuse(err, "a secret is a string");
	return 0;
}

static int check_fields(struct pinfold_request *request, const char *name,
			struct pinfold_error *err)
{
	unsigned int given = (request->label ? LABEL : 0) | (request->stem ? STEM : 0) |
			     (request->cgroup ? CGROUP : 0) | (request->id ? ID : 0) |
			     (request->child ? CHILD : 0) | (request->contents.table ? TABLE : 0) |
			     (request->contents.object_count ? OBJECTS : 0) |
			     (request->secrets ? SECRETS : 0) | (request->about ? ABOUT : 0);

	if (request->about ? !json_is_object(request->about) : given & TABLE)
		return refuse(err, "a policy needs an object that describes it");
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (strcmp(kinds[i].name, name))
			continue;
		if (kinds[i].required & ~given || given & ~(kinds[i].required | kinds[i].optional))
			return refuse(err, "its fields don't suit its kind");
		request->kind = i;
		return 0;
	}
	return refuse(err, "unknown kind");
}

static int parse_json(struct pinfold_request *request, const char *text, struct pinfold_error *err)
{
	json_error_t error;

	if (!text || strlen(text) > PINFOLD_REQUEST_JSON_MAX || count_values(text) > VALUES_MAX)
		return refuse(err, "its JSON is too long, or has no end");
	request->root = json_loads(text, JSON_REJECT_DUPLICATES, &error);
	if (!request->root)
		return refuse(err, error.text);
	if (pinfold_json_integer(request->root, "v") != PINFOLD_CONTROL_VERSION)
		return pinfold_error_code(
			err, EPROTO,
			"pinfold and pinfoldd are different versions: sudo systemctl restart pinfoldd");
	return 0;
}

int pinfold_request_parse(struct pinfold_request *request, const char *data, size_t size,
			  const int *fds, size_t fd_count, struct pinfold_error *err)
{
	json_int_t version, id = 0, child = 0, memory = 0, pids = 0;
	const char *end = data + size, *name;
	json_t *objects = NULL;
	json_error_t error;

	*request = (struct pinfold_request){};
	if (parse_json(request, take_string(&data, end), err))
		return -1;
	if (json_unpack_ex(request->root, &error, JSON_STRICT,
			   "{sI ss s?s s?s s?s s?I s?I s?I s?I s?o s?o s?o}", "v", &version,
			   "request", &name, "label", &request->label, "stem", &request->stem,
			   "cgroup", &request->cgroup, "id", &id, "child", &child, "memory",
			   &memory, "pids", &pids, "objects", &objects, "secrets",
			   &request->secrets, "about", &request->about))
		return refuse(err, error.text);
	if (id < 0 || child < 0 || child > INT_MAX || memory < 0 || pids < 0)
		return refuse(err, "a number is out of range");
	request->id = id;
	request->child = child;
	request->limits = (struct pinfold_cgroup_limits){ .memory = memory, .pids = pids };

	if (parse_objects(request, objects, fds, fd_count, &data, end, err) ||
	    check_secrets(request->secrets, err))
		return -1;
	if (data < end) {
		request->rulebook = take_string(&data, end);
		if (!request->rulebook || strlen(request->rulebook) > PINFOLD_REQUEST_JSON_MAX ||
		    count_values(request->rulebook) > VALUES_MAX)
			return refuse(err, "its rulebook is too long, or has no end");
		request->contents.table = data;
		request->contents.table_size = end - data;
	}
	return check_fields(request, name, err);
}

void pinfold_request_clear(struct pinfold_request *request)
{
	json_decref(request->root);
	free(request->objects);
	*request = (struct pinfold_request){};
}
