#include "query/monitor/shown_text.h"

#include "common/keywords.h"
#include "fmgr.h"
#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "parser/scanner.h"
#include "utils/builtins.h"

#include "compiler/tooling.h"

/* scanner.h promises these numbers. The header that names them is not installed. */
enum
{
	SQL_NAME = 258,
	SQL_STRING = 261,
	SQL_UNICODE_STRING = 262,
};

bool
statement_mentions_kql(const char *statement, int length)
{
	for (int i = 0; i + 2 < length; i++)
		if ((statement[i] | 0x20) == 'k' && pg_strncasecmp(statement + i, "kql", 3) == 0)
			return true;
	return false;
}

static bool
is_command(const char *kql)
{
	while (kql += strspn(kql, " \t\r\n"), strncmp(kql, "//", 2) == 0)
		kql += strcspn(kql, "\r\n");
	return *kql == '.';
}

static const char *
cut(char *text)
{
	text[pg_mbcliplen(text, (int) strlen(text), MAX_SHOWN_BYTES)] = '\0';
	return text;
}

/* For what stands between an SQL statement's strings, where a comment may hold old KQL. */
static bool
append_masked(StringInfo out, const char *text, int length)
{
	char *copy = pnstrdup(text, length);
	bool has_secrets = kql_mask_secrets(copy);

	appendStringInfoString(out, copy);
	return has_secrets;
}

/* PostgreSQL's lexer finds the strings, since SQL has many ways to quote a KQL quote. */
ShownText
shown_text_of(const char *statement, int length)
{
	char *sql = pnstrdup(statement, length);
	core_yy_extra_type lexer_state;
	core_yyscan_t lexer = scanner_init(sql, &lexer_state, &ScanKeywords, ScanKeywordTokens);
	bool hides_all = strstr(sql, KQL_SECRETS_COMMENT) != NULL;
	ShownText shown = {.has_secrets = hides_all};
	const char *name = "";     /* the last token, if it is a name */
	const char *function = ""; /* the name before the last token, if that is a parenthesis */
	StringInfoData out;
	core_YYSTYPE value;
	int copied = 0;
	int start = 0;

	lexer_state.escape_string_warning = false;
	initStringInfo(&out);
	for (int token; start < MAX_SHOWN_BYTES && (token = core_yylex(&value, &start, lexer)) != 0;)
	{
		if (token == SQL_STRING || token == SQL_UNICODE_STRING)
		{
			/* The lexer has put a NUL after the token. */
			int end = start + (int) strlen(lexer_state.scanbuf + start);
			bool has_secrets = kql_mask_secrets(value.str);

			if (strcmp(function, "kql") == 0)
				return (ShownText){cut(value.str), true, is_command(value.str), has_secrets};
			shown.has_secrets |= append_masked(&out, sql + copied, start - copied) | has_secrets;
			if (hides_all)
				appendStringInfoString(&out, "'***'");
			else if (has_secrets)
				appendStringInfoString(&out, quote_literal_cstr(value.str));
			else
				appendBinaryStringInfo(&out, sql + start, end - start);
			copied = end;
		}
		function = token == '(' ? name : "";
		name = token == SQL_NAME ? value.str : "";
		shown.runs_kql |= strcmp(function, "kql_rows") == 0;
	}

	int end = start < MAX_SHOWN_BYTES ? length : Max(start, copied);

	shown.has_secrets |= append_masked(&out, sql + copied, end - copied);
	shown.text = cut(out.data);
	return shown;
}

PG_FUNCTION_INFO_V1(logs_am_mask_secrets);

Datum
logs_am_mask_secrets(PG_FUNCTION_ARGS)
{
	char *kql = text_to_cstring(PG_GETARG_TEXT_PP(0));

	kql_mask_secrets(kql);
	PG_RETURN_TEXT_P(cstring_to_text(kql));
}
