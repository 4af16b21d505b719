// SPDX-License-Identifier: GPL-2.0-only
/* Converts each argument from a number to a Roman numeral, or back. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define LARGEST 3999

static const struct symbol {
	long value;
	const char *text;
} symbols[] = {
	{ 1000, "M" }, { 900, "CM" }, { 500, "D" }, { 400, "CD" }, { 100, "C" },
	{ 90, "XC" },  { 50, "L" },   { 40, "XL" }, { 10, "X" },   { 9, "IX" },
	{ 5, "V" },    { 4, "IV" },   { 1, "I" },
};

static const char *numeral(long number)
{
	static char text[sizeof("MMMDCCCLXXXVIII")];
	char *end = text;

	for (const struct symbol *symbol = symbols; number; symbol++)
		for (; number >= symbol->value; number -= symbol->value)
			end = stpcpy(end, symbol->text);
	return text;
}

static int convert(const char *word)
{
	char *end;
	long number = strtol(word, &end, 10);

	if (!*end && number >= 1 && number <= LARGEST)
		return puts(numeral(number)) < 0;

	/* Each number has one spelling, so the search also rejects IIII and VX. */
	for (number = 1; number <= LARGEST; number++)
		if (!strcmp(word, numeral(number)))
			return printf("%ld\n", number) < 0;
	fprintf(stderr, "roman: %s is no numeral, and no number that has one\n", word);
	return 1;
}

int main(int argc, char **argv)
{
	int failed = 0;

	for (int i = 1; i < argc; i++)
		failed |= convert(argv[i]);
	return failed;
}
