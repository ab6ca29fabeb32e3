#include "pg/compat.h"

#include "catalog/pg_collation.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"

#include "core/text/symbol.h"
#include "exec/expr/shortcuts.h"
#include "exec/vector/batch.h"
#include "runtime/call.h"

bool
holds_for_texts(PGFunction test, Oid collation, const char *left, const char *right)
{
	return DatumGetBool(DirectFunctionCall2Coll(test, collation, CStringGetTextDatum(left),
												CStringGetTextDatum(right)));
}

bool
collation_folds_ascii_as_usual(Oid collation)
{
	return holds_for_texts(texticlike, collation, "Ii", "iI");
}

static bool
has_ascii_arguments(FunctionCallInfo call)
{
	for (int i = 0; i < call->nargs; i++)
		if (!span_is_ascii(cell_bytes(call->args[i].value)))
			return false;
	return true;
}

static bool
count_bytes(void *state, FunctionCallInfo call, Datum *result)
{
	*result = Int32GetDatum((int32) cell_bytes(call->args[0].value).size);
	return has_ascii_arguments(call);
}

static bool
call_without_locale(void *state, FunctionCallInfo call, Datum *result)
{
	Oid collation = call->fncollation;

	if (!has_ascii_arguments(call))
		return false;
	call->fncollation = C_COLLATION_OID;
	*result = FunctionCallInvoke(call);
	call->fncollation = collation;
	return true;
}

/* From byte `start` on, as far as the text goes. False unless all up to there is ASCII. */
static bool
cut_ascii(Datum text, int64 start, int64 length, Datum *result)
{
	ByteSpan bytes = cell_bytes(text);

	if (start < 0 || length < 0)
		return false;
	bytes.size = Min(bytes.size, (size_t) (start + length));
	if (!span_is_ascii(bytes))
		return false;
	start = Min(start, (int64) bytes.size);
	*result = varlena_result(span_of(bytes.data + start, bytes.size - start));
	return true;
}

static bool
cut_left(void *state, FunctionCallInfo call, Datum *result)
{
	return cut_ascii(call->args[0].value, 0, DatumGetInt32(call->args[1].value), result);
}

static bool
cut_right(void *state, FunctionCallInfo call, Datum *result)
{
	int64 size = (int64) cell_bytes(call->args[0].value).size;
	int64 length = DatumGetInt32(call->args[1].value);

	return cut_ascii(call->args[0].value, Max(size - length, 0), length, result);
}

static bool
cut_middle(void *state, FunctionCallInfo call, Datum *result)
{
	return cut_ascii(call->args[0].value, (int64) DatumGetInt32(call->args[1].value) - 1,
					 call->nargs > 2 ? DatumGetInt32(call->args[2].value) : PG_INT32_MAX, result);
}

static bool
is_usual(Oid collation)
{
	return collation_is_bytewise_equal(collation) && collation_folds_ascii_as_usual(collation);
}

Shortcut
find_shortcut(const FunctionUse *use)
{
	switch (use->function)
	{
		case F_LENGTH_TEXT:
		case F_CHAR_LENGTH_TEXT:
		case F_CHARACTER_LENGTH_TEXT:
			return (Shortcut){count_bytes, .is_trivial = true};
		case F_LEFT:
			return (Shortcut){cut_left, .is_trivial = true};
		case F_RIGHT:
			return (Shortcut){cut_right, .is_trivial = true};
		case F_SUBSTR_TEXT_INT4:
		case F_SUBSTR_TEXT_INT4_INT4:
		case F_SUBSTRING_TEXT_INT4:
		case F_SUBSTRING_TEXT_INT4_INT4:
			return (Shortcut){cut_middle, .is_trivial = true};
		case F_LOWER_TEXT:
		case F_UPPER_TEXT:
		case F_TEXTICLIKE:
		case F_TEXTICNLIKE:
			return (Shortcut){is_usual(use->collation) ? call_without_locale : NULL};
		case F_TEXTREGEXEQ:
		case F_TEXTREGEXNE:
		case F_TEXTICREGEXEQ:
		case F_TEXTICREGEXNE:
		case F_SUBSTRING_TEXT_TEXT:
		case F_REGEXP_REPLACE_TEXT_TEXT_TEXT:
		case F_REGEXP_REPLACE_TEXT_TEXT_TEXT_TEXT:
			return is_usual(use->collation) ? find_regex_shortcut(use) : (Shortcut){0};
		default:
			return (Shortcut){0};
	}
}
