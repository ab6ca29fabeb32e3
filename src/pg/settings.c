#include "postgres.h"

#include "utils/guc.h"

#include "pg/settings.h"

void
setting_override(const char *name, const char *value)
{
	set_config_option(name, value, PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0, false);
}
