// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/text.h"

#include <limits.h>
#include <locale.h>
#include <pthread.h>
#include <wchar.h>

#include "util/alloc.h"

static locale_t utf8;

static void load_utf8(void)
{
	utf8 = pinfold_must(newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL));
}

/* Returns the length of the character that @text begins with, or 0 if it isn't UTF-8. */
static size_t decode(const char *text, wchar_t *character)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	mbstate_t state = {};
	locale_t previous;
	size_t length;

	*character = (unsigned char)*text;
	if (*character < 0x80)
		return 1;
	pthread_once(&once, load_utf8);
	previous = uselocale(utf8);
	length = mbrtowc(character, text, strnlen(text, 4), &state);
	uselocale(previous);
	return length <= 4 && *character <= 0x10ffff ? length : 0;
}

static bool is_visible(wchar_t c)
{
	static const wchar_t hidden[][2] = {
		{ 0x00, 0x1f },	    { 0x7f, 0x9f },	{ 0x61c, 0x61c },
		{ 0x200b, 0x200f }, { 0x2028, 0x202e }, { 0x2060, 0x206f },
		{ 0xfeff, 0xfeff }, { 0xfffe, 0xffff }, { 0xe0000, 0xe007f },
	};

	for (size_t i = 0; i < ARRAY_SIZE(hidden); i++)
		if (c >= hidden[i][0] && c <= hidden[i][1])
			return false;
	return true;
}

/* Copies @text, with a backslash before each of @special. */
static char *escape(const char *text, bool visible_only, const char *special)
{
	struct pinfold_buffer out = {};

	while (*text) {
		wchar_t character;
		size_t length = decode(text, &character);

		if (!length || (visible_only && !is_visible(character))) {
			pinfold_buffer_printf(&out, "\\x%02x", (unsigned char)*text++);
			continue;
		}
		if (strchr(special, *text))
			pinfold_buffer_puts(&out, "\\");
		pinfold_buffer_add(&out, text, length);
		text += length;
	}
	return pinfold_buffer_take(&out);
}

char *pinfold_text_escape(const char *text)
{
	return escape(text, true, "");
}

char *pinfold_text_quote(const char *text)
{
	char *escaped __free = NULL, *shown __free = NULL;

	if (*text && *text != '=' && pinfold_text_consists_of(text, PINFOLD_ALNUM "%+,-./:=@_"))
		return pinfold_strdup(text);
	shown = pinfold_text_escape(text);
	if (!strcmp(shown, text) && !strchr(text, '\''))
		return pinfold_format("'%s'", text);
	if (!strcmp(shown, text) && !strpbrk(text, "\"$`\\!"))
		return pinfold_format("\"%s\"", text);
	escaped = escape(text, true, "\\'");
	return pinfold_format("$'%s'", escaped);
}

json_t *pinfold_text_json(const char *text)
{
	char *valid __free = escape(text, false, "");

	return pinfold_must(json_string(valid));
}

void pinfold_text_add_json(struct pinfold_buffer *out, const char *text)
{
	static const bool plain[UCHAR_MAX + 1] = {
		[' ' ... '"' - 1] = true,
		['"' + 1 ... '\\' - 1] = true,
		['\\' + 1 ... '~'] = true,
	};
	char *dumped __free = NULL;
	json_auto_t *string = NULL;
	const unsigned char *end = (const unsigned char *)text;

	while (plain[*end])
		end++;
	if (!*end) {
		pinfold_buffer_puts(out, "\"");
		pinfold_buffer_add(out, text, (const char *)end - text);
		pinfold_buffer_puts(out, "\"");
		return;
	}
	string = pinfold_text_json(text);
	dumped = pinfold_must(json_dumps(string, JSON_ENCODE_ANY));
	pinfold_buffer_puts(out, dumped);
}

uint64_t pinfold_text_hash(const char *text, size_t length)
{
	uint64_t sum = 0xcbf29ce484222325;

	while (length--)
		sum = (sum ^ (unsigned char)*text++) * 0x100000001b3;
	return sum;
}

char *pinfold_text_size(uint64_t bytes)
{
	static const char *const units[] = { "bytes", "KiB", "MiB", "GiB", "TiB" };
	double size = bytes;
	size_t unit = 0;

	for (; size >= 1000 && unit < ARRAY_SIZE(units) - 1; unit++)
		size /= 1024;
	return pinfold_format("%.3g %s", size, units[unit]);
}
