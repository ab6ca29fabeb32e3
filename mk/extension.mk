# The PGXS build. The top Makefile runs it in build/pgNN.
root := ../..
include $(root)/mk/libraries.mk

folders := $(wildcard $(addprefix $(root)/,src kql2sql/compiler kql2sql/builtins))
sources := $(sort $(patsubst $(root)/%,%,$(shell find $(folders) -name '*.c')))

MODULE_big = logs_am
OBJS = $(sources:.c=.o)
EXTENSION = logs_am
# It overrides `make bench DATA=`, which is not meant for PGXS.
override DATA = $(patsubst $(root)/%,%,$(wildcard $(root)/sql/upgrade/*.sql))
DATA_built = logs_am--$(LOGS_AM_VERSION).sql
REGRESS ?= $(sort $(basename $(notdir $(wildcard $(root)/sql/*.sql))))
REGRESS_OPTS = --inputdir=$(root) --load-extension=logs_am --encoding=UTF8
ISOLATION ?= $(sort $(basename $(notdir $(wildcard $(root)/test/isolation/specs/*.spec))))
ISOLATION_OPTS = --inputdir=$(root)/test/isolation --load-extension=logs_am

PG_CPPFLAGS = -I$(root)/src -I$(root)/kql2sql $(LIBRARY_DEFINES)
PG_CFLAGS = -std=gnu11 -MMD -MP -Wno-declaration-after-statement -fno-semantic-interposition -ftree-vectorize \
	$(if $(WERROR),-Werror)
SHLIB_LINK = $(CORE_LIBRARIES) -Wl,--version-script=$(root)/mk/exports.map

VPATH = $(root)
override with_llvm = no
PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)

# conda-forge's server names a compiler that need not be here, a warning that gcc 12 lacks, and a
# header that glibc has dropped.
ifneq ($(findstring -conda-,$(CC)),)
CC := $(or $(shell command -v $(CC)),cc)
override CFLAGS := $(filter-out -Wmissing-variable-declarations,$(CFLAGS)) -idirafter .
$(file >xlocale.h,#include <locale.h>)
endif

$(shell mkdir -p $(sort $(dir $(OBJS))))

$(DATA_built): $(sort $(wildcard $(root)/sql/extension/*.sql))
	cat $^ > $@

-include $(OBJS:.o=.d)
