// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel/record.h"

#include <arpa/inet.h>
#include <string.h>

static const char *take_string(char *to, const char *from, size_t length)
{
	memcpy(to, from, length);
	to[length] = '\0';
	return from + length;
}

static bool fits(const struct pinfold_record *record, size_t size)
{
	size_t strings = record->exe_len + record->target_len + record->source_len +
			 record->text_len;

	return record->size <= size && sizeof(*record) + strings <= record->size &&
	       record->exe_len <= PINFOLD_PATH_MAX && record->target_len <= PINFOLD_PATH_MAX &&
	       record->source_len <= PINFOLD_PATH_MAX && record->text_len <= PINFOLD_TEXT_MAX;
}

bool pinfold_batch_next(struct pinfold_batch *batch, struct pinfold_event *event)
{
	struct pinfold_record *record = &event->record;
	const char *at;

	if (batch->size < sizeof(*record))
		return false;
	memcpy(record, batch->data, sizeof(*record));
	if (!fits(record, batch->size))
		return false;
	at = take_string(event->exe, batch->data + sizeof(*record), record->exe_len);
	at = take_string(event->target, at, record->target_len);
	at = take_string(event->source, at, record->source_len);
	take_string(event->text, at, record->text_len);
	batch->data += record->size;
	batch->size -= record->size;
	return true;
}

const char *pinfold_verdict_name(enum pinfold_verdict verdict)
{
	static const char *const names[] = {
		[PINFOLD_VERDICT_ALLOW] = "allow",
		[PINFOLD_VERDICT_DENY] = "deny",
		[PINFOLD_VERDICT_WOULD_DENY] = "would-deny",
	};

	return verdict < ARRAY_SIZE(names) ? names[verdict] : "unknown";
}

char *pinfold_record_endpoint(const struct pinfold_record *record, char text[PINFOLD_ENDPOINT_MAX])
{
	char host[INET6_ADDRSTRLEN];
	struct in6_addr address;

	memcpy(&address, record->address, sizeof(address));
	if (IN6_IS_ADDR_V4MAPPED(&address))
		snprintf(text, PINFOLD_ENDPOINT_MAX, "%s:%u",
			 inet_ntop(AF_INET, &address.s6_addr32[3], host, sizeof(host)),
			 record->port);
	else
		snprintf(text, PINFOLD_ENDPOINT_MAX, "[%s]:%u",
			 inet_ntop(AF_INET6, &address, host, sizeof(host)), record->port);
	return text;
}
