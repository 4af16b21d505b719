// SPDX-License-Identifier: GPL-2.0-or-later
#include "http/http.h"

#include <ctype.h>
#include <event2/buffer.h>
#include <string.h>

/* Few enough digits that a length never overflows. */
#define DIGITS_MAX 15

bool pinfold_http_is_token(char c)
{
	return c > ' ' && c < 0x7f && !strchr("\"(),/:;<=>?@[\\]{}", c);
}

static struct pinfold_span take(struct pinfold_span *from, size_t length)
{
	struct pinfold_span taken = { from->at, length };

	from->at += length;
	from->length -= length;
	return taken;
}

static bool skip(struct pinfold_span *from, const char *prefix)
{
	size_t length = strlen(prefix);

	if (from->length < length || strncasecmp(from->at, prefix, length))
		return false;
	take(from, length);
	return true;
}

static struct pinfold_span take_until(struct pinfold_span *from, const char *stops)
{
	size_t n = 0;

	while (n < from->length && !strchr(stops, from->at[n]))
		n++;
	return take(from, n);
}

static struct pinfold_span take_token(struct pinfold_span *from)
{
	size_t n = 0;

	while (n < from->length && pinfold_http_is_token(from->at[n]))
		n++;
	return take(from, n);
}

static bool take_number(struct pinfold_span *from, unsigned int base, uint64_t *number)
{
	size_t n;

	*number = 0;
	for (n = 0; n < from->length && n < DIGITS_MAX; n++) {
		unsigned char c = from->at[n];

		if (base == 16 ? !isxdigit(c) : !isdigit(c))
			break;
		*number = *number * base + (isdigit(c) ? c - '0' : tolower(c) - 'a' + 10);
	}
	return take(from, n).length;
}

/* Only CRLF ends a line, and a line holds no other control character than a tab. */
static int take_line(struct pinfold_span *from, struct pinfold_span *line)
{
	for (size_t n = 0; n < from->length; n++) {
		unsigned char c = from->at[n];

		if (c >= ' ' || c == '\t')
			continue;
		if (c == '\r' && n + 1 == from->length)
			break;
		if (c != '\r' || from->at[n + 1] != '\n')
			return PINFOLD_PARSE_BAD;
		*line = take(from, n);
		take(from, 2);
		return n + 2;
	}
	return PINFOLD_PARSE_MORE;
}

static bool split_field(struct pinfold_http_field *field)
{
	struct pinfold_span *value = &field->value;

	*value = field->line;
	field->name = take_token(value);
	if (!field->name.length || !skip(value, ":"))
		return false;
	while (value->length && isblank((unsigned char)value->at[0]))
		take(value, 1);
	while (value->length && isblank((unsigned char)value->at[value->length - 1]))
		value->length--;
	return true;
}

bool pinfold_http_next_field(struct pinfold_span *fields, struct pinfold_http_field *field)
{
	return take_line(fields, &field->line) > 0 && split_field(field);
}

/* Reads up to the empty line. @fields ends before it. */
static int take_fields(struct pinfold_span *from, struct pinfold_span *fields)
{
	fields->at = from->at;
	for (;;) {
		struct pinfold_http_field field;
		int ret = take_line(from, &field.line);

		if (ret <= 0)
			return ret;
		if (!field.line.length) {
			fields->length = field.line.at - fields->at;
			return fields->length + 2;
		}
		if (!split_field(&field))
			return PINFOLD_PARSE_BAD;
	}
}

static bool read_target(struct pinfold_span target, struct pinfold_http_request *request)
{
	if (request->connect) {
		request->authority = target;
		return target.length;
	}
	if (skip(&target, "http://") || skip(&target, "ws://")) {
		request->authority = take_until(&target, "/?");
		request->path = target;
		return request->authority.length;
	}
	request->path = target;
	return pinfold_span_is(target, "*") || skip(&target, "/");
}

static bool read_request_line(struct pinfold_span line, struct pinfold_http_request *request)
{
	request->method = take_token(&line);
	request->connect = pinfold_span_is(request->method, "CONNECT");
	if (!request->method.length || !skip(&line, " ") ||
	    !read_target(take_until(&line, " \t"), request) || !skip(&line, " "))
		return false;
	request->version = line;
	return pinfold_span_is(line, "HTTP/1.1") || pinfold_span_is(line, "HTTP/1.0");
}

bool pinfold_http_read_framing(struct pinfold_span fields, bool *framed, bool *chunked,
			       uint64_t *length)
{
	struct pinfold_http_field field;
	unsigned int framings = 0;

	*chunked = false;
	while (pinfold_http_next_field(&fields, &field)) {
		if (pinfold_span_is(field.name, "Content-Length")) {
			framings++;
			if (!take_number(&field.value, 10, length) || field.value.length)
				return false;
		} else if (pinfold_span_is(field.name, "Transfer-Encoding")) {
			framings++;
			*chunked = true;
			if (!pinfold_span_is(field.value, "chunked"))
				return false;
		}
	}
	*framed = framings;
	return framings <= 1;
}

static bool read_request_fields(struct pinfold_http_request *request)
{
	struct pinfold_span fields = request->fields;
	struct pinfold_http_field field;
	unsigned int hosts = 0;

	while (pinfold_http_next_field(&fields, &field)) {
		if (pinfold_span_is(field.name, "Host")) {
			hosts++;
			request->host = field.value;
		} else if (pinfold_span_is(field.name, "Upgrade")) {
			request->upgrade = true;
		}
	}
	return hosts <= 1 &&
	       pinfold_http_read_framing(request->fields, &request->framed, &request->chunked,
					 &request->body) &&
	       (!request->chunked || pinfold_span_is(request->version, "HTTP/1.1"));
}

int pinfold_http_parse_request(const char *data, size_t length,
			       struct pinfold_http_request *request)
{
	struct pinfold_span rest = { data, length }, line;
	int ret;

	*request = (struct pinfold_http_request){};
	do {
		ret = take_line(&rest, &line);
		if (ret <= 0)
			return ret;
	} while (!line.length);
	if (!read_request_line(line, request))
		return PINFOLD_PARSE_BAD;
	ret = take_fields(&rest, &request->fields);
	if (ret <= 0)
		return ret;
	return read_request_fields(request) ? rest.at - data : PINFOLD_PARSE_BAD;
}

int pinfold_http_parse_response(const char *data, size_t length,
				struct pinfold_http_response *response)
{
	struct pinfold_span rest = { data, length }, line;
	int ret = take_line(&rest, &line);
	uint64_t status;

	if (ret <= 0)
		return ret;
	response->line = line;
	if (!(skip(&line, "HTTP/1.1 ") || skip(&line, "HTTP/1.0 ")) ||
	    !take_number(&line, 10, &status) || status < 100 || status > 999)
		return PINFOLD_PARSE_BAD;
	response->status = status;
	ret = take_fields(&rest, &response->fields);
	return ret <= 0 ? ret : rest.at - data;
}

int pinfold_http_parse_chunk(const char *data, size_t length, uint64_t *size)
{
	struct pinfold_span rest = { data, length }, line;
	int ret = take_line(&rest, &line);

	if (ret <= 0)
		return ret;
	if (!take_number(&line, 16, size) || (line.length && !skip(&line, ";")))
		return PINFOLD_PARSE_BAD;
	return ret;
}

int pinfold_http_parse_chunk_end(const char *data, size_t length)
{
	return length < 2 ? PINFOLD_PARSE_MORE : memcmp(data, "\r\n", 2) ? PINFOLD_PARSE_BAD : 2;
}

int pinfold_http_parse_trailer(const char *data, size_t length)
{
	struct pinfold_span rest = { data, length }, fields;

	return take_fields(&rest, &fields);
}

static void put(struct evbuffer *out, struct pinfold_span span, const char *after)
{
	evbuffer_add(out, span.at, span.length);
	evbuffer_add(out, after, strlen(after));
}

static void write_fields(struct evbuffer *out, struct pinfold_span fields, const char *connection)
{
	struct pinfold_http_field field;

	while (pinfold_http_next_field(&fields, &field)) {
		if (pinfold_span_is(field.name, "Host") ||
		    pinfold_span_is(field.name, "Connection") ||
		    pinfold_span_is(field.name, "Keep-Alive") ||
		    pinfold_span_is(field.name, "Proxy-Connection") ||
		    pinfold_span_is(field.name, "Proxy-Authorization"))
			continue;
		put(out, field.line, "\r\n");
	}
	evbuffer_add_printf(out, "Connection: %s\r\n\r\n", connection);
}

void pinfold_http_write_request(struct evbuffer *out, const struct pinfold_http_request *request,
				const char *credentials)
{
	bool rooted = request->path.length && request->path.at[0] == '/';

	put(out, request->method, credentials ? " http://" : " ");
	if (credentials)
		put(out, request->authority, "");
	if (!rooted)
		evbuffer_add(out, "/", 1);
	put(out, request->path, " ");
	put(out, request->version, "\r\nHost: ");
	put(out, request->authority, "\r\n");
	evbuffer_add_printf(out, "%s", credentials ?: "");
	write_fields(out, request->fields, request->upgrade ? "upgrade" : "close");
}

void pinfold_http_write_response(struct evbuffer *out, const struct pinfold_http_response *response)
{
	put(out, response->line, "\r\n");
	write_fields(out, response->fields, "close");
}

void pinfold_http_write_error(struct evbuffer *out, int status, const char *text)
{
	evbuffer_add_printf(out,
			    "HTTP/1.1 %d %s\r\n"
			    "Content-Type: text/plain; charset=utf-8\r\n"
			    "Content-Length: %zu\r\n"
			    "Connection: close\r\n\r\n%s\n",
			    status, text, strlen(text) + 1, text);
}
